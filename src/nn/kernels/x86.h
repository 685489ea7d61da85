/* What an x86 processor and its system can run. GCC 12's __builtin_cpu_supports answers only for
 * Intel's and AMD's, and so not for Hygon's or Zhaoxin's. */
#pragma once

#include <cpuid.h>
#include <stdatomic.h>

enum { X86_AVX2 = 1, X86_AVX_VNNI = 2, X86_AVX512 = 4, X86_AVX512_VNNI = 8, X86_ASKED = 16 };

static inline unsigned x86_ask(void)
{
    enum { BASIC = 1, EXTENDED = 7, AVX_VNNI = 1 << 4 };
    enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xE6 }; /* the system does, as XCR0 tells */
    const unsigned basic = bit_FMA | bit_POPCNT | bit_OSXSAVE | bit_AVX;
    unsigned a, b, c, d, saves, found = X86_AVX2;
    if (!__get_cpuid(BASIC, &a, &b, &c, &d) || (c & basic) != basic)
        return 0;
    __asm__ volatile("xgetbv" : "=a"(saves), "=d"(d) : "c"(0));
    if ((saves & SAVES_YMM) != SAVES_YMM || !__get_cpuid_count(EXTENDED, 0, &a, &b, &c, &d) ||
        !(b & bit_AVX2) || !(b & bit_BMI))
        return 0;
    if (b & bit_AVX512F && (saves & SAVES_ZMM) == SAVES_ZMM)
        found |= X86_AVX512 | (c & bit_AVX512VNNI ? X86_AVX512_VNNI : 0);
    if (a >= 1 && __get_cpuid_count(EXTENDED, 1, &a, &b, &c, &d) && a & AVX_VNNI)
        found |= X86_AVX_VNNI;
    return found;
}

/* X86_AVX2 stands for FMA, BMI and POPCNT too. In a virtual machine, asking is slow. */
static inline unsigned x86_features(void)
{
    static atomic_uint known;
    if (!known)
        known = x86_ask() | X86_ASKED;
    return known;
}
