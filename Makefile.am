AM_CPPFLAGS = -include config.h -I$(srcdir)/src -Isrc -I$(srcdir)/include -I$(srcdir)/tests \
	-DPKGDATADIR='"$(pkgdatadir)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	$(PROTOBUF_CFLAGS) $(CORE_DEPS_CFLAGS) $(HTTP_CFLAGS) $(ZERORPC_CFLAGS) $(CMOCKA_CFLAGS)
samples_flag = -DSAMPLES='"$(abs_srcdir)/samples"'
# The program and the shared library are linked from the same objects.
AM_CFLAGS = -std=c11 -pthread -fPIC -fno-semantic-interposition \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla $(WERROR)
ARFLAGS = cr

noinst_LIBRARIES = libbase.a
EXEC_LIBS = $(NN_LIBS) libbase.a $(PROTOBUF_LIBS)
CORE_LIBS = libcore.a $(EXEC_LIBS) $(CORE_DEPS_LIBS)
OCR_LIBS = libdaemon.a $(CORE_LIBS) $(HTTP_LIBS) $(ZERORPC_LIBS)

# What a test program links, unless it says otherwise.
LDADD = $(OCR_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = LICENSE

# The recipe for FILE.inc: the file as a list of byte values.
LIST_BYTES = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	od -An -v -tu1 $(srcdir)/$(@:.inc=) >$@.tmp && $(SED) 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

libbase_a_SOURCES = \
	src/base/buffer.c src/base/buffer.h \
	src/base/cursor.h \
	src/base/error.c src/base/error.h \
	src/base/macros.h \
	src/base/pool.c src/base/pool.h \
	src/base/stop.h \
	src/base/text_list.c src/base/text_list.h \
	src/base/utf8.c src/base/utf8.h

include src/sys/local.mk
include src/nn/local.mk

if CORE
# With the networks and libbase.a, all that reads pictures: no HTTP, zerorpc or systemd.
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES = \
	src/codec/bmp.c \
	src/codec/decode.c src/codec/decode.h \
	src/codec/encode.c src/codec/encode.h \
	src/codec/exif.c src/codec/exif.h \
	src/codec/foreign.c src/codec/foreign.h \
	src/codec/formats.h \
	src/codec/gif.c \
	src/codec/jpeg.c \
	src/codec/png.c \
	src/codec/stb.c \
	src/codec/unfilter.c src/codec/unfilter.h \
	src/codec/webp.c \
	src/crop/column.c src/crop/column.h \
	src/crop/crop.c src/crop/crop.h \
	src/crop/cuts.h \
	src/crop/even.c src/crop/even.h \
	src/crop/warp.c src/crop/warp.h \
	src/image/blobs.c src/image/blobs.h \
	src/image/image.c src/image/image.h \
	src/image/letters.c src/image/letters.h \
	src/image/resize.c src/image/resize.h \
	src/image/run.h \
	src/image/samples.c src/image/samples.h \
	src/image/transparency.c src/image/transparency.h \
	src/ink/blank.c src/ink/blank.h \
	src/ink/extent.c src/ink/extent.h \
	src/ink/extract.c src/ink/extract.h \
	src/ink/grey.c src/ink/grey.h \
	src/ink/histogram.c src/ink/histogram.h \
	src/ink/mask.c src/ink/mask.h \
	src/layout/backdrop.c src/layout/backdrop.h \
	src/layout/bearing.c src/layout/bearing.h \
	src/layout/cells.c src/layout/cells.h \
	src/layout/columns.c src/layout/columns.h \
	src/layout/flow.c src/layout/flow.h \
	src/layout/furigana.c src/layout/furigana.h \
	src/layout/grid.h src/layout/grid_columns.c src/layout/grid_rows.c \
	src/layout/page.c src/layout/page.h \
	src/layout/page_views.c src/layout/page_views.h \
	src/layout/panes.c src/layout/panes.h \
	src/layout/paragraphs.c src/layout/paragraphs.h \
	src/layout/row_index.c src/layout/row_index.h \
	src/layout/row_order.c src/layout/row_order.h \
	src/layout/sheet.h \
	src/layout/wording.c src/layout/wording.h \
	src/locate/dbnet.c src/locate/dbnet.h \
	src/locate/dbnet_boxes.c src/locate/dbnet_boxes.h \
	src/locate/dbnet_scale.c src/locate/dbnet_scale.h \
	src/locate/detect.c \
	src/locate/bands.c src/locate/bands.h \
	src/locate/locators.h \
	src/locate/pyramid.c src/locate/pyramid.h \
	src/locate/runs.c src/locate/runs.h \
	src/locate/scan_input.c src/locate/scan_input.h \
	src/locate/scene.c src/locate/scene.h \
	src/locate/snap.c src/locate/snap.h \
	src/locate/survey.c src/locate/survey.h \
	src/locate/tiles.c src/locate/tiles.h \
	src/locate/upstream.c src/locate/upstream.h \
	src/locate/whole.c \
	src/model/cache.c src/model/cache.h \
	src/model/catalog.c src/model/catalog.h \
	src/model/dictionary.c src/model/dictionary.h \
	src/model/family.c src/model/family.h \
	src/model/frames.c src/model/frames.h \
	src/model/labels.c src/model/labels.h \
	src/model/lattice.c src/model/lattice.h \
	src/model/loader.c src/model/loader.h \
	src/model/lookalike.c src/model/lookalike.h \
	src/model/model.c src/model/model.h \
	src/model/paddle_dictionary.c src/model/paddle_dictionary.h \
	src/model/pairs.c src/model/pairs.h \
	src/model/places.c src/model/places.h \
	src/model/probe.c src/model/probe.h \
	src/model/shared.c src/model/shared.h \
	src/model/spec.c src/model/spec.h \
	src/model/subset.c src/model/subset.h \
	src/ocr/batch.c src/ocr/batch.h \
	src/ocr/bounds.h \
	src/ocr/job.c src/ocr/job.h \
	src/ocr/pipeline.c src/ocr/pipeline.h \
	src/ocr/queue.c src/ocr/queue.h \
	src/ocr/recognise.c src/ocr/recognise.h \
	src/ocr/request.c src/ocr/request.h \
	src/ocr/transcript.c src/ocr/transcript.h \
	src/ocr/warnings.c src/ocr/warnings.h \
	src/ocr/workers.c src/ocr/workers.h \
	src/read/ballot.c src/read/ballot.h \
	src/read/line.c src/read/line.h \
	src/read/reader.h \
	src/read/reading.c src/read/reading.h \
	src/read/readings.c src/read/readings.h \
	src/read/review.c src/read/review.h \
	src/read/sieve.c src/read/sieve.h \
	src/render/document.c src/render/document.h \
	src/render/pitch.c src/render/pitch.h \
	src/render/reply.c src/render/reply.h \
	src/render/spacing.c src/render/spacing.h \
	src/render/tesseract.c src/render/tesseract.h \
	src/text/align.c src/text/align.h \
	src/text/charset.c src/text/charset.h \
	src/text/choices.c src/text/choices.h \
	src/text/ctc.c src/text/ctc.h \
	src/text/decoder.c src/text/decoder.h \
	src/text/direction.c src/text/direction.h \
	src/text/figures.c src/text/figures.h \
	src/text/find.c src/text/find.h \
	src/text/pattern.c src/text/pattern.h \
	src/text/result.h \
	src/text/search.c src/text/search.h \
	src/text/sighting.c src/text/sighting.h \
	src/text/twins.c src/text/twins.h \
	src/text/words.c src/text/words.h \
	src/base/option_types.c \
	src/base/options.c src/base/options.h

modelsdir = $(pkgdatadir)
nobase_dist_models_DATA = \
	models/auto/label_cn.txt models/auto/model.json \
	models/azur_lane/classes.txt models/azur_lane/label_cn.txt \
	models/azur_lane/model.json models/azur_lane/model.onnx \
	models/cnocr/label_cn.txt models/cnocr/model.json \
	models/detector/model.json models/detector/model.onnx \
	models/el/label_cn.txt models/el/model.json \
	models/en/label_cn.txt models/en/model.json \
	models/jp/label_cn.txt models/jp/model.json \
	models/ko/label_cn.txt models/ko/model.json \
	models/ru/label_cn.txt models/ru/model.json \
	models/shared-network/classes.txt models/shared-network/model.onnx \
	models/tw/label_cn.txt models/tw/model.json

include src/library/local.mk
endif

## The program

if PROGRAM
bin_PROGRAMS = cnocrd
cnocrd_LDADD = $(OCR_LIBS)
cnocrd_SOURCES = \
	src/cli/annotate.c src/cli/annotate.h \
	src/cli/bench.c \
	src/cli/command.h \
	src/cli/convert.c \
	src/cli/exporters.c \
	src/cli/main.c \
	src/cli/models.c src/cli/models.h \
	src/cli/read.c \
	src/cli/run.c

noinst_LIBRARIES += libdaemon.a
libdaemon_a_SOURCES = src/cli/args.c src/cli/args.h $(PROGRAM_SYS_SOURCES)
if !HTTP
cnocrd_SOURCES += src/cli/no_serve.c
else
cnocrd_SOURCES += src/cli/serve.c
libdaemon_a_SOURCES += \
	src/daemon/http/base64.c src/daemon/http/base64.h \
	src/daemon/http/call.h \
	src/daemon/http/connections.c src/daemon/http/connections.h \
	src/daemon/http/exchange.c src/daemon/http/exchange.h \
	src/daemon/http/json.c src/daemon/http/json.h \
	src/daemon/http/multipart.c src/daemon/http/multipart.h \
	src/daemon/http/ocr_routes.c src/daemon/http/ocr_routes.h \
	src/daemon/http/openapi.c src/daemon/http/openapi.h \
	src/daemon/http/rapidocr_route.c src/daemon/http/rapidocr_route.h \
	src/daemon/http/routes.c src/daemon/http/routes.h \
	src/daemon/http/server.c src/daemon/http/server.h \
	src/daemon/http/umi_layout.c src/daemon/http/umi_layout.h \
	src/daemon/http/umi_routes.c src/daemon/http/umi_routes.h \
	src/daemon/http/upload.c src/daemon/http/upload.h \
	src/daemon/http/urlencoded.c src/daemon/http/urlencoded.h \
	src/daemon/http/web_page.c src/daemon/http/web_page.h \
	src/daemon/service/address.c src/daemon/service/address.h \
	src/daemon/service/config.c \
	src/daemon/service/listeners.c src/daemon/service/listeners.h \
	src/daemon/service/log.c src/daemon/service/log.h \
	src/daemon/service/metrics.c src/daemon/service/metrics.h \
	src/daemon/service/report.c src/daemon/service/report.h \
	src/daemon/service/service.c src/daemon/service/service.h \
	src/daemon/service/settings.c src/daemon/service/settings.h \
	src/daemon/service/setup.c src/daemon/service/setup.h \
	src/daemon/service/signals.c src/daemon/service/signals.h \
	src/daemon/service/systemd.h \
	$(SERVER_SYS_SOURCES)
if WINDOWS
libdaemon_a_SOURCES += src/daemon/service/no_systemd.c
else
libdaemon_a_SOURCES += src/daemon/service/systemd.c
endif
if !ZERORPC
libdaemon_a_SOURCES += src/daemon/zerorpc/no_router.c
else
libdaemon_a_SOURCES += \
	src/daemon/zerorpc/alphabets.c src/daemon/zerorpc/alphabets.h \
	src/daemon/zerorpc/endpoint.c src/daemon/zerorpc/endpoint.h \
	src/daemon/zerorpc/event.c src/daemon/zerorpc/event.h \
	src/daemon/zerorpc/methods.c src/daemon/zerorpc/methods.h \
	src/daemon/zerorpc/pickle.c src/daemon/zerorpc/pickle.h \
	src/daemon/zerorpc/recognition.c src/daemon/zerorpc/recognition.h \
	src/daemon/zerorpc/router.c src/daemon/zerorpc/router.h \
	src/daemon/zerorpc/rpc_call.c src/daemon/zerorpc/rpc_call.h
endif
endif

# For the wheels. scripts/build-wheel links the same objects once more, without ZeroMQ: the object
# that stands in for zerorpc comes before the archive, whose own are then never taken.
.PHONY: program portable-program
program: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) cnocrd$(EXEEXT)
portable_objects = $(cnocrd_OBJECTS) src/daemon/zerorpc/no_router.o
portable-program: $(portable_objects) libdaemon.a libcore.a $(NN_LIBS) libbase.a
	$(AM_V_CCLD)$(CCLD) -pthread -pie $(LDFLAGS) -o '$(PORTABLE_PROGRAM)' $(portable_objects) $(OCR_LIBS) $(LIBS)
CLEANFILES += src/daemon/zerorpc/no_router.o

# Files that are built into the program.
EXTRA_DIST += src/daemon/http/openapi.json src/daemon/http/page.html
BUILT_SOURCES += src/daemon/http/openapi.json.inc src/daemon/http/page.html.inc

src/daemon/http/openapi.json.inc: src/daemon/http/openapi.json
	$(LIST_BYTES)
src/daemon/http/page.html.inc: src/daemon/http/page.html
	$(LIST_BYTES)

## Its tests

check_PROGRAMS += \
	tests/unit/ballot \
	tests/unit/batch \
	tests/unit/bands \
	tests/unit/bodies \
	tests/unit/choices \
	tests/unit/cpus \
	tests/unit/dbnet \
	tests/unit/decoder \
	tests/unit/direction \
	tests/unit/find \
	tests/unit/image_files \
	tests/unit/image_lines \
	tests/unit/labels \
	tests/unit/lattice \
	tests/unit/layout \
	tests/unit/options \
	tests/unit/pairs \
	tests/unit/queue \
	tests/unit/settings \
	tests/unit/twins \
	tests/unit/zerorpc
# It reads a picture, and so proves that the core links without the daemon.
tests_unit_batch_LDADD = $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_batch_CPPFLAGS = $(AM_CPPFLAGS) $(samples_flag)
TESTS += tests/integration/run
EXTRA_DIST += conf systemd tests/integration tests/load tests/systemd
EXTRA_DIST += tests/images tests/unit/cutting.h tests/unit/scripted.h

## What is installed beside it

systemdsystemunitdir = $(prefix)/lib/systemd/system
systemdsystemunit_DATA = cnocrd.service systemd/cnocrd.socket
examplesdir = $(docdir)/examples
examples_DATA = conf/cnocrd.conf conf/haproxy.cfg
CLEANFILES += cnocrd.service

cnocrd.service: systemd/cnocrd.service Makefile
	$(AM_V_GEN)$(SED) 's|=/usr/bin/cnocrd|=$(bindir)/cnocrd|' \
		$(srcdir)/systemd/cnocrd.service >$@

# A config file that the operator has edited is neither replaced nor removed.
config_installed_at = $(DESTDIR)$(sysconfdir)/cnocrd.conf
install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(sysconfdir)'
	test -e '$(config_installed_at)' || $(INSTALL_DATA) $(srcdir)/conf/cnocrd.conf '$(config_installed_at)'
.PHONY: uninstall-config
uninstall-config:
	if cmp -s $(srcdir)/conf/cnocrd.conf '$(config_installed_at)'; then rm '$(config_installed_at)'; fi

# The manual keeps its folders, so that its links hold.
manual_pages = $$(cd $(srcdir) && find . docs models -maxdepth 1 -name '*.md' && find docs -name '*.png')
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(docdir)/models'
	for page in $(manual_pages); do \
		$(INSTALL_DATA) $(srcdir)/$$page '$(DESTDIR)$(docdir)'/$$page || exit; done
uninstall-local: uninstall-config
	for page in $(manual_pages); do rm -f '$(DESTDIR)$(docdir)'/$$page; done

if !WINDOWS
man_MANS = cnocrd.1 cnocrd.conf.5
endif
CLEANFILES += $(man_MANS)
fill_in_paths = $(SED) -i -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]sysconfdir@|$(sysconfdir)|' \
	-e 's|[@]pkgdatadir@|$(pkgdatadir)|' -e 's|[@]docdir@|$(docdir)|'

cnocrd.1: man/cnocrd.1.in man/generate.sh cnocrd$(EXEEXT)
	$(AM_V_GEN)$(srcdir)/man/generate.sh $(srcdir)/man/$@.in commands ./cnocrd$(EXEEXT) >$@ && \
		$(fill_in_paths) $@
cnocrd.conf.5: man/cnocrd.conf.5.in man/generate.sh conf/cnocrd.conf Makefile
	$(AM_V_GEN)$(srcdir)/man/generate.sh $(srcdir)/man/$@.in settings $(srcdir)/conf/cnocrd.conf >$@ && \
		$(fill_in_paths) $@

EXTRA_DIST += CHANGELOG.md Dockerfile bench debian docs man models mypy.ini ruff.toml samples scripts \
	tests/fuzz tests/interop tests/training $(srcdir)/training/*.* training/detector \
	training/drawing training/recogniser
# A whole folder comes with its namesake in the build tree, and with whatever was run in it.
dist-hook:
	find '$(distdir)' \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \
		-o -name '*.log' -o -name '*.trs' \) -prune -exec rm -rf {} +

# Helpers of scripts/fuzz and .ci/run, which need the build's own flags.
.PHONY: fuzzer tidy

fuzzer: libdaemon.a libcore.a $(NN_LIBS) libbase.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o fuzz-$(NAME) $(srcdir)/tests/fuzz/$(NAME).c \
		$(OCR_LIBS) $(LIBS)

# The SIMD kernels have one source for every instruction set; it is checked as AVX2.
tidy: $(BUILT_SOURCES)
	clang-tidy --quiet $(FILES:%=$(srcdir)/%) -- $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(AM_CFLAGS) $(samples_flag) -DVEC_HEADER='"nn/kernels/simd/vec_avx2.h"' -mavx2 -mfma
endif
