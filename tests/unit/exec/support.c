#include "unit/exec/support.h"

#include <math.h>
#include <stdlib.h>

extern const struct kernels kernels_like_avx512;

const struct kernels *kernels_at(size_t index)
{
    const struct kernels *list[ISA_COUNT + 2] = {&kernels_portable, &kernels_like_avx512};
    size_t count = 2;
    for (enum isa isa = ISA_AUTO + 1; isa < ISA_PORTABLE; isa++) {
        struct error e;
        list[count] = kernels_get(isa, &e);
        count += list[count] != NULL;
    }
    return index < count ? list[index] : NULL;
}

const struct byte_kernels *byte_kernels_at(size_t index)
{
    const struct byte_kernels *list[ISA_COUNT + 4] = {&bytes_portable};
    size_t count = 1;
    for (size_t i = 0; kernels_at(i); i++) {
        list[count] = byte_kernels_for(kernels_at(i));
        count += list[count] != NULL;
    }
#ifdef __x86_64__
    if (list[count - 1] == &bytes_avx_vnni)
        list[count++] = &bytes_avx2;
#endif
    return index < count ? list[index] : NULL;
}

size_t random_below(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

float *random_floats(struct pool *pool, size_t count)
{
    float *values = pool_alloc(pool, count, sizeof *values);
    if (!values)
        abort();
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_below(20001) / 10000 - 1;
    return values;
}

void assert_near(const struct kernels *k, const float *got, const float *want, size_t count,
                 float tolerance)
{
    size_t i = 0;
    while (i < count && fabsf(got[i] - want[i]) <= tolerance)
        i++;
    if (i < count)
        print_error("%s: element %zu of %zu is %.9g, not %.9g\n", k->name, i, count, got[i],
                    want[i]);
    assert_int_equal(i, count);
}
