libexec_a_SOURCES += \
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

if PROGRAM
cnocrd_SOURCES += src/cli/bench.c src/cli/export_c.c src/cli/run.c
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
