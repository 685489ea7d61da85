libexec_a_SOURCES += \
	src/base/buffer.c src/base/buffer.h \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/macros.h \
	src/base/pool.c src/base/pool.h \
	src/base/utf8.c src/base/utf8.h \
	src/graph/graph.c src/graph/graph.h \
	src/graph/tensor.c src/graph/tensor.h

nodist_libexec_a_SOURCES = src/onnx/schema.pb-c.c src/onnx/schema.pb-c.h
BUILT_SOURCES += $(nodist_libexec_a_SOURCES)
EXTRA_DIST += src/onnx/schema.proto

src/onnx/schema.pb-c.c: src/onnx/schema.proto
	$(AM_V_GEN)$(MKDIR_P) src/onnx && \
		$(PROTOC_C) -I$(srcdir)/src/onnx --c_out=src/onnx $(srcdir)/src/onnx/schema.proto
src/onnx/schema.pb-c.h: src/onnx/schema.pb-c.c
