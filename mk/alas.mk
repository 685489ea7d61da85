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
	src/zerorpc/server.h
