AM_CPPFLAGS = -include config.h -I$(srcdir)/src -Isrc -I$(srcdir)/tests \
	-DPKGDATADIR='"$(pkgdatadir)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	$(PROTOBUF_CFLAGS) $(DEPS_CFLAGS) $(MSGPACK_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla $(WERROR)
ARFLAGS = cr

# libexec.a runs graphs, libocr.a is the rest of the program but its command line.
noinst_LIBRARIES = libexec.a
EXEC_LIBS = libexec.a $(PROTOBUF_LIBS)
OCR_LIBS = libocr.a $(EXEC_LIBS) $(DEPS_LIBS) $(MSGPACK_LIBS)

# What a test program links, unless it says otherwise.
LDADD = $(OCR_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = LICENSE

## The executor

libexec_a_SOURCES = \
	src/base/buffer.c src/base/buffer.h \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/macros.h \
	src/base/pool.c src/base/pool.h \
	src/base/utf8.c src/base/utf8.h \
	src/exec/fold.c \
	src/exec/fuse.c \
	src/exec/memory.c \
	src/exec/network.c src/exec/network.h \
	src/exec/passes.c src/exec/passes.h \
	src/exec/place.c \
	src/exec/plan.c src/exec/plan.h \
	src/exec/runner.c src/exec/runner.h \
	src/exec/steps.c src/exec/steps.h \
	src/exec/strips.c src/exec/strips.h \
	src/exec/task.c \
	src/export/check.c src/export/check.h \
	src/export/emit.c src/export/emit.h \
	src/export/emit_recurrent.c \
	src/export/emit_window.c \
	src/export/export.c src/export/export.h \
	src/export/source.c src/export/source.h \
	src/graph/graph.c src/graph/graph.h \
	src/graph/npy.c src/graph/npy.h \
	src/graph/tensor.c src/graph/tensor.h \
	src/kernels/blas.c src/kernels/blas.h \
	src/kernels/isa.c src/kernels/isa.h \
	src/kernels/kernels.h \
	src/kernels/matrix.c src/kernels/matrix.h \
	src/kernels/winograd.c src/kernels/winograd.h \
	src/onnx/message.c src/onnx/message.h \
	src/onnx/read.c src/onnx/read.h \
	src/ops/arguments.c src/ops/arguments.h \
	src/ops/batchnorm.c src/ops/batchnorm.h \
	src/ops/binary.c src/ops/binary.h \
	src/ops/cast.c \
	src/ops/constant.c \
	src/ops/conv.c src/ops/conv.h \
	src/ops/conv_direct.c \
	src/ops/conv_winograd.c \
	src/ops/gather.c \
	src/ops/manual.c src/ops/manual.h \
	src/ops/op.h \
	src/ops/pad.c \
	src/ops/pool.c \
	src/ops/product.c src/ops/product.h \
	src/ops/recurrent.c src/ops/recurrent.h \
	src/ops/recurrent_run.c \
	src/ops/reduce.c src/ops/reduce.h \
	src/ops/reshape.c \
	src/ops/slice.c \
	src/ops/softmax.c src/ops/softmax.h \
	src/ops/table.c src/ops/table.h \
	src/ops/unary.c src/ops/unary.h \
	src/ops/view.c src/ops/view.h \
	src/ops/walk.c src/ops/walk.h \
	src/ops/window.c src/ops/window.h

nodist_libexec_a_SOURCES = src/onnx/schema.pb-c.c src/onnx/schema.pb-c.h
BUILT_SOURCES += $(nodist_libexec_a_SOURCES)
EXTRA_DIST += src/onnx/schema.proto

src/onnx/schema.pb-c.c: src/onnx/schema.proto
	$(AM_V_GEN)$(MKDIR_P) src/onnx && \
		$(PROTOC_C) -I$(srcdir)/src/onnx --c_out=src/onnx $(srcdir)/src/onnx/schema.proto
src/onnx/schema.pb-c.h: src/onnx/schema.pb-c.c

# One source for the kernels, built once for each instruction set. Only these objects get -m flags.
SIMD_SOURCES = \
	src/kernels/simd/channels.c \
	src/kernels/simd/gemm.c src/kernels/simd/gemm.h \
	src/kernels/simd/rows.c \
	src/kernels/simd/sparse.c \
	src/kernels/simd/table.c \
	src/kernels/simd/tile.h \
	src/kernels/simd/vec.h \
	src/kernels/simd/vec_avx2.h \
	src/kernels/simd/vec_avx512.h \
	src/kernels/simd/vec_neon.h \
	src/kernels/simd/vec_parts.h \
	src/kernels/simd/vec_portable.h \
	src/kernels/simd/winograd.c

noinst_LIBRARIES += libportable.a
libportable_a_SOURCES = $(SIMD_SOURCES)
libportable_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_portable.h"'
EXEC_LIBS += libportable.a

if X86_64
AVX2_FLAGS = -mavx2 -mfma -mbmi -mpopcnt
noinst_LIBRARIES += libavx2.a libavx512.a
libavx2_a_SOURCES = $(SIMD_SOURCES)
libavx2_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_avx2.h"' $(AVX2_FLAGS)
libavx512_a_SOURCES = $(SIMD_SOURCES)
libavx512_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_avx512.h"' $(AVX2_FLAGS) -mavx512f
EXEC_LIBS += libavx2.a libavx512.a
endif

if AARCH64
noinst_LIBRARIES += libneon.a
libneon_a_SOURCES = $(SIMD_SOURCES)
libneon_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"kernels/simd/vec_neon.h"'
EXEC_LIBS += libneon.a
endif

# AVX-512's vector and tile sizes in portable C, to test them on any CPU.
check_LIBRARIES = liblike512.a
liblike512_a_SOURCES = $(SIMD_SOURCES)
liblike512_a_CFLAGS = $(libportable_a_CFLAGS) -DLIKE_AVX512 -Wno-psabi -O1
EXEC_TEST_SOURCES = tests/unit/exec/support.c tests/unit/exec/support.h
EXEC_TEST_LIBS = $(EXEC_LIBS) liblike512.a $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/exec/kernels_test
tests_unit_exec_kernels_test_SOURCES = tests/unit/exec/kernels_test.c $(EXEC_TEST_SOURCES)
tests_unit_exec_kernels_test_LDADD = $(EXEC_TEST_LIBS)

check_PROGRAMS += tests/unit/exec/network_test
tests_unit_exec_network_test_SOURCES = tests/unit/exec/network_test.c $(EXEC_TEST_SOURCES)
tests_unit_exec_network_test_LDADD = $(EXEC_TEST_LIBS)

## The program

if PROGRAM
bin_PROGRAMS = cnocrd
cnocrd_LDADD = $(OCR_LIBS)
cnocrd_SOURCES = \
	src/cli/bench.c \
	src/cli/command.h \
	src/cli/convert.c \
	src/cli/export_c.c \
	src/cli/main.c \
	src/cli/models.c src/cli/models.h \
	src/cli/read.c \
	src/cli/run.c \
	src/cli/serve.c

noinst_LIBRARIES += libocr.a
libocr_a_SOURCES = \
	src/base/cpus.c src/base/cpus.h \
	src/base/cursor.h \
	src/base/log.c src/base/log.h \
	src/base/option_types.c \
	src/base/options.c src/base/options.h \
	src/cli/args.c src/cli/args.h \
	src/http/base64.c src/http/base64.h \
	src/http/call.h \
	src/http/connections.c src/http/connections.h \
	src/http/exchange.c src/http/exchange.h \
	src/http/json.c src/http/json.h \
	src/http/multipart.c src/http/multipart.h \
	src/http/openapi.c src/http/openapi.h \
	src/http/page.c src/http/page.h \
	src/http/reading.c src/http/reading.h \
	src/http/request.c src/http/request.h \
	src/http/routes.c src/http/routes.h \
	src/http/server.c src/http/server.h \
	src/image/blank.c src/image/blank.h \
	src/image/blobs.c src/image/blobs.h \
	src/image/bmp.c \
	src/image/clutter.c src/image/clutter.h \
	src/image/decode.c src/image/decode.h \
	src/image/discover.c src/image/discover.h \
	src/image/encode.c src/image/encode.h \
	src/image/exif.c src/image/exif.h \
	src/image/foreign.c src/image/foreign.h \
	src/image/formats.h \
	src/image/framing.c src/image/framing.h \
	src/image/gif.c \
	src/image/histogram.c src/image/histogram.h \
	src/image/image.c src/image/image.h \
	src/image/jpeg.c \
	src/image/layout.c src/image/layout.h \
	src/image/letters.c src/image/letters.h \
	src/image/levels.c src/image/levels.h \
	src/image/lines.c src/image/lines.h \
	src/image/panels.c src/image/panels.h \
	src/image/png.c \
	src/image/resize.c src/image/resize.h \
	src/image/shades.c src/image/shades.h \
	src/image/stb.c \
	src/image/straighten.c src/image/straighten.h \
	src/image/transparency.c src/image/transparency.h \
	src/image/unfilter.c src/image/unfilter.h \
	src/image/webp.c \
	src/mxnet/builder.c src/mxnet/builder.h \
	src/mxnet/checkpoint.c src/mxnet/checkpoint.h \
	src/mxnet/layers.c \
	src/mxnet/operators.h \
	src/mxnet/params.c src/mxnet/params.h \
	src/mxnet/rnn.c \
	src/mxnet/symbol.c src/mxnet/symbol.h \
	src/mxnet/translate.c src/mxnet/translate.h \
	src/mxnet/views.c \
	src/ocr/catalog.c src/ocr/catalog.h \
	src/ocr/charset.c src/ocr/charset.h \
	src/ocr/choices.c src/ocr/choices.h \
	src/ocr/ctc.c src/ocr/ctc.h \
	src/ocr/decoder.c src/ocr/decoder.h \
	src/ocr/evidence.c src/ocr/evidence.h \
	src/ocr/labels.c src/ocr/labels.h \
	src/ocr/lookalike.c src/ocr/lookalike.h \
	src/ocr/model.c src/ocr/model.h \
	src/ocr/pattern.c src/ocr/pattern.h \
	src/ocr/reading.c src/ocr/reading.h \
	src/ocr/recognise.c src/ocr/recognise.h \
	src/ocr/reply.c src/ocr/reply.h \
	src/ocr/request.c src/ocr/request.h \
	src/ocr/result.h \
	src/ocr/viterbi.c src/ocr/viterbi.h \
	src/onnx/write.c src/onnx/write.h \
	src/service/address.c src/service/address.h \
	src/service/config.c \
	src/service/job.h \
	src/service/listeners.c src/service/listeners.h \
	src/service/memory.c src/service/memory.h \
	src/service/metrics.c src/service/metrics.h \
	src/service/queue.c src/service/queue.h \
	src/service/report.h \
	src/service/service.c src/service/service.h \
	src/service/settings.c src/service/settings.h \
	src/service/setup.c src/service/setup.h \
	src/service/systemd.c src/service/systemd.h \
	src/zerorpc/alphabets.c src/zerorpc/alphabets.h \
	src/zerorpc/call.c src/zerorpc/call.h \
	src/zerorpc/endpoint.c src/zerorpc/endpoint.h \
	src/zerorpc/event.c src/zerorpc/event.h \
	src/zerorpc/pickle.c src/zerorpc/pickle.h \
	src/zerorpc/reading.c src/zerorpc/reading.h \
	src/zerorpc/server.c src/zerorpc/server.h

# Files that are built into the program, as lists of byte values.
EXTRA_DIST += src/http/openapi.json src/http/page.html
BUILT_SOURCES += src/http/openapi.json.inc src/http/page.html.inc
LIST_BYTES = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	od -An -v -tu1 $(srcdir)/$(@:.inc=) >$@.tmp && $(SED) 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

src/http/openapi.json.inc: src/http/openapi.json
	$(LIST_BYTES)
src/http/page.html.inc: src/http/page.html
	$(LIST_BYTES)

## Its tests

check_PROGRAMS += \
	tests/unit/bodies \
	tests/unit/choices \
	tests/unit/cpus \
	tests/unit/decoder \
	tests/unit/image_files \
	tests/unit/image_lines \
	tests/unit/labels \
	tests/unit/mxnet \
	tests/unit/options \
	tests/unit/queue \
	tests/unit/settings \
	tests/unit/zerorpc
TESTS += tests/integration/run
EXTRA_DIST += conf systemd tests/integration tests/load tests/systemd
EXTRA_DIST += tests/images tests/unit/scripted.h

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
uninstall-hook:
	if cmp -s $(srcdir)/conf/cnocrd.conf '$(config_installed_at)'; then rm '$(config_installed_at)'; fi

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
endif
