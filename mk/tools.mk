modelsdir = $(pkgdatadir)
nobase_dist_models_DATA = \
	models/azur_lane/label_cn.txt models/azur_lane/model.onnx \
	models/cnocr/label_cn.txt models/cnocr/model.onnx \
	models/jp/label_cn.txt models/jp/model.onnx \
	models/tw/label_cn.txt models/tw/model.onnx

# The manual keeps its folders, so that its links hold.
manual_pages = $$(cd $(srcdir) && find . docs models -maxdepth 1 -name '*.md' && find docs -name '*.png')
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(docdir)/models'
	for page in $(manual_pages); do \
		$(INSTALL_DATA) $(srcdir)/$$page '$(DESTDIR)$(docdir)'/$$page || exit; done
uninstall-local:
	for page in $(manual_pages); do rm -f '$(DESTDIR)$(docdir)'/$$page; done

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

EXTRA_DIST += Dockerfile bench debian docs man models mypy.ini ruff.toml samples scripts \
	tests/fuzz tests/interop tests/training $(srcdir)/training/*.*
# A whole folder comes with its namesake in the build tree, and with whatever was run in it.
dist-hook:
	find '$(distdir)' \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \
		-o -name '*.log' -o -name '*.trs' \) -prune -exec rm -rf {} +

# Helpers of scripts/fuzz and .ci/run, which need the build's own flags.
.PHONY: fuzzer tidy

fuzzer: libocr.a libexec.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o fuzz-$(NAME) $(srcdir)/tests/fuzz/$(NAME).c \
		$(OCR_LIBS) $(LIBS)

# The SIMD kernels have one source for every instruction set; it is checked as AVX2.
tidy: $(BUILT_SOURCES)
	clang-tidy --quiet $(FILES:%=$(srcdir)/%) -- $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_avx2.h"' -mavx2 -mfma
