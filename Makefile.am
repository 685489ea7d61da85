AM_CPPFLAGS = -include config.h -I$(srcdir)/src -Isrc -I$(srcdir)/tests \
	-DPKGDATADIR='"$(pkgdatadir)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	$(PROTOBUF_CFLAGS) $(DEPS_CFLAGS) $(MSGPACK_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla $(WERROR)
ARFLAGS = cr

# libexec.a runs graphs, libocr.a is the rest of the program but its command line.
noinst_LIBRARIES = libexec.a
libexec_a_SOURCES =
EXEC_LIBS = libexec.a $(PROTOBUF_LIBS)
OCR_LIBS = libocr.a $(EXEC_LIBS) $(DEPS_LIBS) $(MSGPACK_LIBS)

# What a test program links, unless it says otherwise.
LDADD = $(OCR_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = LICENSE

if PROGRAM
noinst_LIBRARIES += libocr.a
libocr_a_SOURCES =
bin_PROGRAMS = cnocrd
cnocrd_SOURCES = src/cli/main.c src/cli/command.h
cnocrd_LDADD = $(OCR_LIBS)

include mk/image.mk
include mk/ocr.mk
include mk/daemon.mk
include mk/alas.mk
include mk/tools.mk
endif

include mk/exec.mk
