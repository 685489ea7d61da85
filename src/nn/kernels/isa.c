#include "nn/kernels/isa.h"

#include "nn/kernels/blas.h"
#if defined(__x86_64__)
#include "nn/kernels/x86.h"
#endif

const char *const isa_names[ISA_COUNT + 1] = {"auto", "avx512",   "avx2", "neon",
                                              "blas", "portable", NULL};

static const struct kernels *simd_kernels(enum isa isa)
{
#if defined(__x86_64__)
    if (isa == ISA_AVX512 && x86_features() & X86_AVX512)
        return &kernels_avx512;
    if (isa == ISA_AVX2 && x86_features() & X86_AVX2)
        return &kernels_avx2;
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        return &kernels_neon;
#endif
    return isa == ISA_PORTABLE ? &kernels_portable : NULL;
}

bool isa_available(enum isa isa)
{
    struct error ignored;
    return isa == ISA_AUTO || (isa == ISA_BLAS ? blas_kernels(&ignored) : simd_kernels(isa));
}

enum isa isa_resolve(enum isa isa)
{
    if (isa != ISA_AUTO)
        return isa;
    isa = ISA_AVX512;
    while (!isa_available(isa))
        isa++;
    return isa;
}

const struct kernels *kernels_get(enum isa isa, struct error *e)
{
    isa = isa_resolve(isa);
    if (isa == ISA_BLAS)
        return blas_kernels(e);
    const struct kernels *kernels = simd_kernels(isa);
    if (!kernels)
        error_format(e, ERR_SYSTEM, "this CPU cannot run %s; its best is %s", isa_names[isa],
                     isa_names[isa_resolve(ISA_AUTO)]);
    return kernels;
}
