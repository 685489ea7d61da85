libocr_a_SOURCES += \
	src/image/blank.c src/image/blank.h \
	src/image/blobs.c src/image/blobs.h \
	src/image/bmp.c \
	src/image/clutter.c src/image/clutter.h \
	src/image/decode.c src/image/decode.h \
	src/image/discover.c src/image/discover.h \
	src/image/encode.c src/image/encode.h \
	src/image/exif.c src/image/exif.h \
	src/image/foreign.c src/image/foreign.h \
	src/image/formats.h \
	src/image/framing.c src/image/framing.h \
	src/image/gif.c \
	src/image/histogram.c src/image/histogram.h \
	src/image/image.c src/image/image.h \
	src/image/jpeg.c \
	src/image/layout.c src/image/layout.h \
	src/image/letters.c src/image/letters.h \
	src/image/levels.c src/image/levels.h \
	src/image/lines.c src/image/lines.h \
	src/image/panels.c src/image/panels.h \
	src/image/png.c \
	src/image/resize.c src/image/resize.h \
	src/image/shades.c src/image/shades.h \
	src/image/stb.c \
	src/image/straighten.c src/image/straighten.h \
	src/image/transparency.c src/image/transparency.h \
	src/image/unfilter.c src/image/unfilter.h \
	src/image/webp.c

check_PROGRAMS += tests/unit/image_files tests/unit/image_lines
EXTRA_DIST += tests/images
