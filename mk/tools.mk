# Helpers of scripts/fuzz and .ci/run, which need the build's own flags.
.PHONY: fuzzer tidy

fuzzer: libocr.a libexec.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o fuzz-$(NAME) $(srcdir)/tests/fuzz/$(NAME).c \
		$(OCR_LIBS) $(LIBS)

# The SIMD kernels have one source for every instruction set; it is checked as AVX2.
tidy: $(BUILT_SOURCES)
	clang-tidy --quiet $(FILES:%=$(srcdir)/%) -- $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_avx2.h"' -mavx2 -mfma
