#include "nn/ops/add_bytes.h"

#include "nn/ops/binary.h"
#include "nn/ops/walk.h"

enum { ONE = 256 }; /* a factor of 1, so that a byte times it fits in 16 bits */

struct byte_sum {
    uint16_t factors[2];
    uint8_t top;
};

static inline uint8_t add(uint8_t a, uint8_t b, struct byte_sum sum)
{
    const uint8_t left = (uint16_t)(a * sum.factors[0] + ONE / 2) / ONE;
    const uint8_t right = (uint16_t)(b * sum.factors[1] + ONE / 2) / ONE;
    const uint8_t room = sum.top - left;
    return left + MIN(right, room);
}

static void add_loop(void *const data[], const struct loop *loop, const void *context)
{
    enum { VECTOR = 16 }; /* the compiler makes one of a loop with so many rounds */
    const struct byte_sum sum = *(const struct byte_sum *)context;
    const struct loop at = *loop;
    uint8_t *restrict out = data[0];
    const uint8_t *a = data[1], *b = data[2];
    int64_t i = 0;
    if (at.step[0] == 1 && at.step[1] == 1 && at.step[2] == 1) {
        for (uint8_t sums[VECTOR]; i + VECTOR <= at.count; i += VECTOR) {
            for (int k = 0; k < VECTOR; k++)
                sums[k] = add(a[i + k], b[i + k], sum);
            memcpy(out + i, sums, VECTOR);
        }
    }
    for (; i < at.count; i++)
        out[i * at.step[0]] = add(a[i * at.step[1]], b[i * at.step[2]], sum);
}

static void run(const struct task *t)
{
    const struct step_bytes *bytes = t->step->bytes;
    struct byte_sum sum = {.top = (uint8_t)bytes->top};
    for (size_t i = 0; i < 2; i++)
        sum.factors[i] = (uint16_t)(bytes->factors[i] * ONE + 0.5F);
    walk((struct view[]){*t->out, binary_operand(t, 0), binary_operand(t, 1)}, 3, add_loop, &sum);
}

const struct op op_add_bytes = {
    .name = "ByteAdd",
    .min_inputs = 2,
    .max_inputs = 2,
    .formula = "a + b",
    .infer = binary_infer,
    .run = run,
};
