/* The instruction sets that kernels are built for. */
#pragma once

#include <stdbool.h>

enum isa { ISA_AUTO, ISA_AVX512, ISA_AVX2, ISA_NEON, ISA_BLAS, ISA_PORTABLE, ISA_COUNT };

/* Indexed by enum isa, and ended by NULL. */
extern const char *const isa_names[ISA_COUNT + 1];

/* Whether this build can use it on this CPU. Asked about ISA_BLAS, it tries to load OpenBLAS. */
bool isa_available(enum isa isa);
/* ISA_AUTO becomes the best available; any other stays. */
enum isa isa_resolve(enum isa isa);
