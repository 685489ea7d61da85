libocr_a_SOURCES += \
	src/base/options.c src/base/options.h src/base/option_types.c \
	src/cli/args.c src/cli/args.h \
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
	src/ocr/recognise.c src/ocr/recognise.h \
	src/ocr/reply.c src/ocr/reply.h \
	src/ocr/request.c src/ocr/request.h \
	src/ocr/result.h \
	src/ocr/viterbi.c src/ocr/viterbi.h

