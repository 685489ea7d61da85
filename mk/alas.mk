libocr_a_SOURCES += \
	src/base/cursor.h \
	src/mxnet/builder.c src/mxnet/builder.h \
	src/mxnet/checkpoint.c src/mxnet/checkpoint.h \
	src/mxnet/layers.c \
	src/mxnet/operators.h \
	src/mxnet/params.c src/mxnet/params.h \
	src/mxnet/rnn.c \
	src/mxnet/symbol.c src/mxnet/symbol.h \
	src/mxnet/translate.c src/mxnet/translate.h \
	src/mxnet/views.c \
	src/onnx/write.c src/onnx/write.h \
	src/zerorpc/alphabets.c src/zerorpc/alphabets.h \
	src/zerorpc/call.c src/zerorpc/call.h \
	src/zerorpc/endpoint.c src/zerorpc/endpoint.h \
	src/zerorpc/event.c src/zerorpc/event.h \
	src/zerorpc/pickle.c src/zerorpc/pickle.h \
	src/zerorpc/reading.c src/zerorpc/reading.h \
	src/zerorpc/server.c src/zerorpc/server.h

cnocrd_SOURCES += src/cli/convert.c
check_PROGRAMS += tests/unit/mxnet tests/unit/zerorpc
