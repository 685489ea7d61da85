libocr_a_SOURCES += \
	src/mxnet/checkpoint.h \
	src/zerorpc/server.h
