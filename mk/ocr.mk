libocr_a_SOURCES += \
	src/base/options.c src/base/options.h src/base/option_types.c \
	src/cli/args.c src/cli/args.h \
	src/http/openapi.c src/http/openapi.h \
	src/http/page.c src/http/page.h \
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
	src/ocr/viterbi.c src/ocr/viterbi.h

# Files that are built into the program, as lists of byte values.
EXTRA_DIST += src/http/openapi.json src/http/page.html
BUILT_SOURCES += src/http/openapi.json.inc src/http/page.html.inc
LIST_BYTES = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	od -An -v -tu1 $(srcdir)/$(@:.inc=) >$@.tmp && $(SED) 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

src/http/openapi.json.inc: src/http/openapi.json
	$(LIST_BYTES)
src/http/page.html.inc: src/http/page.html
	$(LIST_BYTES)

check_PROGRAMS += tests/unit/choices tests/unit/decoder tests/unit/labels tests/unit/options
EXTRA_DIST += tests/unit/scripted.h

cnocrd_SOURCES += src/cli/models.c src/cli/models.h src/cli/read.c
