libocr_a_SOURCES += \
	src/base/options.c src/base/options.h src/base/option_types.c \
	src/ocr/request.c src/ocr/request.h

cnocrd_SOURCES += src/cli/args.c src/cli/args.h
