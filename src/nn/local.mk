## Neural networks: reading, running and exporting graphs. Included by Makefile.am.

noinst_LIBRARIES += libexec.a
NN_LIBS = libexec.a

libexec_a_SOURCES = \
	src/nn/exec/crew.c src/nn/exec/crew.h \
	src/nn/exec/eight_bit.c \
	src/nn/exec/fold.c \
	src/nn/exec/fuse.c \
	src/nn/exec/gates.c \
	src/nn/exec/memory.c \
	src/nn/exec/neighbours.c src/nn/exec/neighbours.h \
	src/nn/exec/network.c src/nn/exec/network.h \
	src/nn/exec/passes.c src/nn/exec/passes.h \
	src/nn/exec/place.c \
	src/nn/exec/plan.c src/nn/exec/plan.h \
	src/nn/exec/reach.c src/nn/exec/reach.h \
	src/nn/exec/residual.c \
	src/nn/exec/runner.c src/nn/exec/runner.h \
	src/nn/exec/scan.c src/nn/exec/scan.h \
	src/nn/exec/steps.c src/nn/exec/steps.h \
	src/nn/exec/strips.c src/nn/exec/strips.h \
	src/nn/exec/task.c \
	src/nn/export/check.c src/nn/export/check.h \
	src/nn/export/emit.c src/nn/export/emit.h \
	src/nn/export/emit_recurrent.c \
	src/nn/export/emit_window.c \
	src/nn/export/sample.c src/nn/export/sample.h \
	src/nn/export/standalone.c src/nn/export/standalone.h \
	src/nn/export/source.c src/nn/export/source.h \
	src/nn/graph/graph.c src/nn/graph/graph.h \
	src/nn/graph/npy.c src/nn/graph/npy.h \
	src/nn/graph/tensor.c src/nn/graph/tensor.h \
	src/nn/kernels/blas.c src/nn/kernels/blas.h \
	src/nn/kernels/bytes.c src/nn/kernels/bytes.h \
	src/nn/kernels/isa.c src/nn/kernels/isa.h \
	src/nn/kernels/kernels.h \
	src/nn/kernels/matrix.c src/nn/kernels/matrix.h \
	src/nn/kernels/winograd_weights.c src/nn/kernels/winograd_weights.h \
	src/nn/kernels/x86.h \
	src/nn/onnx/message.c src/nn/onnx/message.h \
	src/nn/onnx/external.c src/nn/onnx/external.h \
	src/nn/onnx/parse.c src/nn/onnx/read.h \
	src/nn/ops/add_bytes.c src/nn/ops/add_bytes.h \
	src/nn/ops/arguments.c src/nn/ops/arguments.h \
	src/nn/ops/batchnorm.c src/nn/ops/batchnorm.h \
	src/nn/ops/binary.c src/nn/ops/binary.h \
	src/nn/ops/cast.c \
	src/nn/ops/classifier.c src/nn/ops/classifier.h \
	src/nn/ops/class_table.c src/nn/ops/class_table.h \
	src/nn/ops/constant.c \
	src/nn/ops/conv.c src/nn/ops/conv.h \
	src/nn/ops/conv_bytes.c src/nn/ops/conv_bytes.h \
	src/nn/ops/conv_depthwise.c \
	src/nn/ops/conv_direct.c \
	src/nn/ops/conv_winograd.c \
	src/nn/ops/deconv.c \
	src/nn/ops/epilogue.h \
	src/nn/ops/gather.c \
	src/nn/ops/layernorm.c \
	src/nn/ops/likely.h \
	src/nn/ops/lists.c \
	src/nn/ops/logic.c \
	src/nn/ops/manual.c src/nn/ops/manual.h \
	src/nn/ops/op.h \
	src/nn/ops/pad.c \
	src/nn/ops/pooling.c \
	src/nn/ops/product.c src/nn/ops/product.h \
	src/nn/ops/recurrent.c src/nn/ops/recurrent.h \
	src/nn/ops/recurrent_run.c \
	src/nn/ops/reduce.c src/nn/ops/reduce.h \
	src/nn/ops/reshape.c \
	src/nn/ops/upsample.c \
	src/nn/ops/slice.c \
	src/nn/ops/softmax.c src/nn/ops/softmax.h \
	src/nn/ops/table.c src/nn/ops/table.h \
	src/nn/ops/unary.c src/nn/ops/unary.h \
	src/nn/ops/view.c src/nn/ops/view.h \
	src/nn/ops/walk.c src/nn/ops/walk.h \
	src/nn/ops/window.c src/nn/ops/window.h

# These need jansson or libdeflate, which --disable-program does without.
if CORE
libexec_a_SOURCES += \
	src/nn/export/npz.c src/nn/export/npz.h \
	src/nn/export/numpy.c src/nn/export/numpy.h \
	src/nn/mxnet/builder.c src/nn/mxnet/builder.h \
	src/nn/mxnet/checkpoint.c src/nn/mxnet/checkpoint.h \
	src/nn/mxnet/layers.c \
	src/nn/mxnet/operators.h \
	src/nn/mxnet/params.c src/nn/mxnet/params.h \
	src/nn/mxnet/rnn.c \
	src/nn/mxnet/symbol.c src/nn/mxnet/symbol.h \
	src/nn/mxnet/translate.c src/nn/mxnet/translate.h \
	src/nn/mxnet/views.c \
	src/nn/onnx/write.c src/nn/onnx/write.h
check_PROGRAMS += tests/unit/mxnet
BUILT_SOURCES += src/nn/export/operators.py.in.inc
EXTRA_DIST += src/nn/export/operators.py.in
src/nn/export/operators.py.in.inc: src/nn/export/operators.py.in
	$(LIST_BYTES)
endif

nodist_libexec_a_SOURCES = src/nn/onnx/schema.pb-c.c src/nn/onnx/schema.pb-c.h
BUILT_SOURCES += $(nodist_libexec_a_SOURCES)
EXTRA_DIST += src/nn/onnx/schema.proto

src/nn/onnx/schema.pb-c.c: src/nn/onnx/schema.proto
	$(AM_V_GEN)$(MKDIR_P) src/nn/onnx && \
		$(PROTOC_C) -I$(srcdir)/src/nn/onnx --c_out=src/nn/onnx $(srcdir)/src/nn/onnx/schema.proto
src/nn/onnx/schema.pb-c.h: src/nn/onnx/schema.pb-c.c

# One source for the kernels, built once for each instruction set. Only these objects get -m flags.
SIMD_SOURCES = \
	src/nn/kernels/simd/activate.c \
	src/nn/kernels/simd/channels.c \
	src/nn/kernels/simd/curves.h \
	src/nn/kernels/simd/depthwise.c \
	src/nn/kernels/simd/gemm.c src/nn/kernels/simd/gemm.h \
	src/nn/kernels/simd/rows.c \
	src/nn/kernels/simd/sparse.c \
	src/nn/kernels/simd/slots.c \
	src/nn/kernels/simd/tile.h \
	src/nn/kernels/simd/vec.h \
	src/nn/kernels/simd/vec_avx2.h \
	src/nn/kernels/simd/vec_avx512.h \
	src/nn/kernels/simd/vec_neon.h \
	src/nn/kernels/simd/vec_parts.h \
	src/nn/kernels/simd/vec_portable.h \
	src/nn/kernels/simd/winograd.c

noinst_LIBRARIES += libportable.a
libportable_a_SOURCES = $(SIMD_SOURCES)
libportable_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"nn/kernels/simd/vec_portable.h"'
NN_LIBS += libportable.a

# The 8-bit kernels likewise. Their instructions come and go apart from the vectors' width.
DOT_SOURCES = src/nn/kernels/simd/dot.c src/nn/kernels/simd/dot.h

if X86_64
AVX2_FLAGS = -mavx2 -mfma -mbmi -mpopcnt
noinst_LIBRARIES += libavx2.a libavx512.a libvnni256.a libvnni512.a
libavx2_a_SOURCES = $(SIMD_SOURCES) $(DOT_SOURCES)
libavx2_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"nn/kernels/simd/vec_avx2.h"' $(AVX2_FLAGS) -DDOT_AVX2
libavx512_a_SOURCES = $(SIMD_SOURCES)
libavx512_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"nn/kernels/simd/vec_avx512.h"' $(AVX2_FLAGS) -mavx512f
libvnni256_a_SOURCES = $(DOT_SOURCES)
libvnni256_a_CFLAGS = $(libavx2_a_CFLAGS) -mavxvnni -DDOT_AVX_VNNI
libvnni512_a_SOURCES = $(DOT_SOURCES)
libvnni512_a_CFLAGS = $(libavx512_a_CFLAGS) -mavx512vnni -DDOT_AVX512_VNNI
NN_LIBS += libavx2.a libavx512.a libvnni256.a libvnni512.a
endif

if AARCH64
noinst_LIBRARIES += libneon.a
libneon_a_SOURCES = $(SIMD_SOURCES)
libneon_a_CFLAGS = $(AM_CFLAGS) -DVEC_HEADER='"nn/kernels/simd/vec_neon.h"'
NN_LIBS += libneon.a
endif

if NEON_DOT
noinst_LIBRARIES += libneondot.a
libneondot_a_SOURCES = $(DOT_SOURCES)
libneondot_a_CFLAGS = $(libneon_a_CFLAGS) $(NEON_DOT_FLAGS) -DDOT_NEON
NN_LIBS += libneondot.a
endif

# AVX-512's vector and tile sizes in portable C, to test them on any CPU.
check_LIBRARIES = liblike512.a
liblike512_a_SOURCES = $(SIMD_SOURCES) $(DOT_SOURCES)
liblike512_a_CFLAGS = $(libportable_a_CFLAGS) -DLIKE_AVX512 -Wno-psabi -O1
EXEC_TEST_SOURCES = tests/unit/exec/support.c tests/unit/exec/support.h
GRAPH_TEST_SOURCES = tests/unit/exec/building.c tests/unit/exec/building.h
EXEC_TEST_LIBS = $(EXEC_LIBS) liblike512.a $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/exec/kernels_test
tests_unit_exec_kernels_test_SOURCES = tests/unit/exec/kernels_test.c $(EXEC_TEST_SOURCES)
tests_unit_exec_kernels_test_LDADD = $(EXEC_TEST_LIBS)

check_PROGRAMS += tests/unit/exec/network_test
tests_unit_exec_network_test_SOURCES = tests/unit/exec/network_test.c $(GRAPH_TEST_SOURCES) $(EXEC_TEST_SOURCES)
tests_unit_exec_network_test_LDADD = $(EXEC_TEST_LIBS)

check_PROGRAMS += tests/unit/exec/scan_test
tests_unit_exec_scan_test_SOURCES = tests/unit/exec/scan_test.c $(GRAPH_TEST_SOURCES) $(EXEC_TEST_SOURCES)
tests_unit_exec_scan_test_LDADD = $(EXEC_TEST_LIBS)

check_PROGRAMS += tests/unit/exec/bytes_test
tests_unit_exec_bytes_test_SOURCES = tests/unit/exec/bytes_test.c $(EXEC_TEST_SOURCES)
tests_unit_exec_bytes_test_LDADD = $(EXEC_TEST_LIBS)

check_PROGRAMS += tests/unit/exec/classifier_test
tests_unit_exec_classifier_test_SOURCES = tests/unit/exec/classifier_test.c $(GRAPH_TEST_SOURCES) $(EXEC_TEST_SOURCES)
tests_unit_exec_classifier_test_LDADD = $(EXEC_TEST_LIBS)
