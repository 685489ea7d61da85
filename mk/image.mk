libocr_a_SOURCES += \
	src/image/bmp.c \
	src/image/decode.c src/image/decode.h \
	src/image/encode.c src/image/encode.h \
	src/image/exif.c src/image/exif.h \
	src/image/foreign.c src/image/foreign.h \
	src/image/formats.h \
	src/image/gif.c \
	src/image/image.c src/image/image.h \
	src/image/jpeg.c \
	src/image/letters.c src/image/letters.h \
	src/image/lines.c src/image/lines.h \
	src/image/png.c \
	src/image/resize.c src/image/resize.h \
	src/image/stb.c \
	src/image/unfilter.c src/image/unfilter.h \
	src/image/webp.c

EXTRA_DIST += bench/stb_decode.c
