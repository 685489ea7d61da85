## libcnocrd: the core's objects, which the program links too, behind include/cnocrd.h.
## Included by Makefile.am. It is linked by hand, as libtool would compile everything twice.

include_HEADERS = include/cnocrd.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = cnocrd.pc
EXTRA_DIST += src/library/example.c src/library/exports.map tests/library
EXTRA_DIST += pyproject.toml python tests/python

noinst_LIBRARIES += libpublic.a
libpublic_a_SOURCES = \
	src/library/caller.c src/library/caller.h \
	src/library/outcome.c src/library/outcome.h \
	src/library/reader.c \
	src/library/strided.c src/library/strided.h

if WINDOWS
SHARED_LIBRARY = cnocrd.dll
else
# The number changes only when a program built against the old header would break.
SHARED_LIBRARY = libcnocrd.so.0
SHARED_LIBRARY_FLAGS = -Wl,-soname,$(SHARED_LIBRARY)
endif
CLEANFILES += $(SHARED_LIBRARY)
all-local: $(SHARED_LIBRARY)

$(SHARED_LIBRARY): libpublic.a libcore.a $(NN_LIBS) libbase.a src/library/exports.map
	$(AM_V_CCLD)$(LINK) -shared $(SHARED_LIBRARY_FLAGS) \
		-Wl,--version-script,$(srcdir)/src/library/exports.map \
		$(libpublic_a_OBJECTS) $(CORE_LIBS) $(LIBS)

.PHONY: library
library: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(SHARED_LIBRARY)

install-exec-hook: $(SHARED_LIBRARY)
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	$(INSTALL_DATA) $(SHARED_LIBRARY) '$(DESTDIR)$(libdir)'
	ln -sf $(SHARED_LIBRARY) '$(DESTDIR)$(libdir)/libcnocrd.so'
uninstall-hook:
	rm -f '$(DESTDIR)$(libdir)/$(SHARED_LIBRARY)' '$(DESTDIR)$(libdir)/libcnocrd.so'

installcheck-local:
	CC='$(CC)' PKG_CONFIG_PATH='$(pkgconfigdir)' $(srcdir)/tests/library/check-installed

check_PROGRAMS += tests/unit/library
tests_unit_library_LDADD = $(SHARED_LIBRARY) $(CMOCKA_LIBS)
tests_unit_library_LDFLAGS = -Wl,-rpath,'$(abs_builddir)'
tests_unit_library_CPPFLAGS = $(AM_CPPFLAGS) $(samples_flag)
