modelsdir = $(pkgdatadir)
nobase_dist_models_DATA = \
	models/azur_lane/label_cn.txt models/azur_lane/model.onnx \
	models/cnocr/label_cn.txt models/cnocr/model.onnx \
	models/jp/label_cn.txt models/jp/model.onnx \
	models/tw/label_cn.txt models/tw/model.onnx

# All of docs/, in its own folder, so that the README's links hold.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(srcdir)/docs/*.* '$(DESTDIR)$(docdir)/docs'
uninstall-local:
	for page in $(srcdir)/docs/*.*; do rm -f "$(DESTDIR)$(docdir)/docs/$${page##*/}"; done

man_MANS = cnocrd.1 cnocrd.conf.5
CLEANFILES += $(man_MANS)
fill_in_paths = $(SED) -i -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]sysconfdir@|$(sysconfdir)|' \
	-e 's|[@]pkgdatadir@|$(pkgdatadir)|' -e 's|[@]docdir@|$(docdir)|'

cnocrd.1: man/cnocrd.1.in man/generate.sh cnocrd$(EXEEXT)
	$(AM_V_GEN)$(srcdir)/man/generate.sh $(srcdir)/man/$@.in commands ./cnocrd$(EXEEXT) >$@ && \
		$(fill_in_paths) $@
cnocrd.conf.5: man/cnocrd.conf.5.in man/generate.sh conf/cnocrd.conf Makefile
	$(AM_V_GEN)$(srcdir)/man/generate.sh $(srcdir)/man/$@.in settings $(srcdir)/conf/cnocrd.conf >$@ && \
		$(fill_in_paths) $@

EXTRA_DIST += Dockerfile bench debian docs man ruff.toml samples scripts \
	tests/fuzz tests/interop tests/training $(srcdir)/training/*.*
dist-hook:
	find '$(distdir)' -name __pycache__ -prune -exec rm -rf {} +

# Helpers of scripts/fuzz and .ci/run, which need the build's own flags.
.PHONY: fuzzer tidy

fuzzer: libocr.a libexec.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o fuzz-$(NAME) $(srcdir)/tests/fuzz/$(NAME).c \
		$(OCR_LIBS) $(LIBS)

# The SIMD kernels have one source for every instruction set; it is checked as AVX2.
tidy: $(BUILT_SOURCES)
	clang-tidy --quiet $(FILES:%=$(srcdir)/%) -- $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_avx2.h"' -mavx2 -mfma
