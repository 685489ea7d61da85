AC_INIT([cnocrd], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_C_BIGENDIAN([AC_MSG_ERROR([model files are little-endian, and so must the machine be])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# The executor alone needs few libraries, which makes it easy to cross-compile and test.
AC_ARG_ENABLE([program],
    [AS_HELP_STRING([--disable-program], [build only the executor and its tests])])
AC_ARG_ENABLE([daemon],
    [AS_HELP_STRING([--disable-daemon], [build libcnocrd and no program; --enable-daemon=auto
        builds the program with those of its servers whose libraries are there])])
AS_IF([test "$enable_program" = no], [enable_daemon=no])
AM_CONDITIONAL([CORE], [test "$enable_program" != no])
AM_CONDITIONAL([PROGRAM], [test "$enable_daemon" != no])

AC_CHECK_DECL([_WIN32], [windows=yes], [windows=no])
AM_CONDITIONAL([WINDOWS], [test $windows = yes])

AC_SEARCH_LIBS([expf], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_MSG_CHECKING([whether 64-bit atomics need libatomic, as on ARMv6])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[_Atomic double d; _Atomic long long n;]], [[d = d + 1; n++;]])],
    [AC_MSG_RESULT([no])], [AC_MSG_RESULT([yes]); LIBS="$LIBS -latomic"])
PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c])
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing (protobuf-c-compiler)])])
AS_IF([test "$enable_program" != no], [
    PKG_CHECK_MODULES([CORE_DEPS], [jansson libdeflate libjpeg libwebp])
    AC_CHECK_HEADER([stb/stb_image.h], [], [AC_MSG_ERROR([stb_image is missing (libstb-dev)])])
    AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxHash is missing (libxxhash-dev)])])
])
http=no zerorpc=no
AS_IF([test "$enable_daemon" != no], [
    PKG_CHECK_MODULES([HTTP], [libmicrohttpd >= 0.9.75], [http=yes], [:])
    AS_IF([test $http = yes && test $windows = no], [
        PKG_CHECK_MODULES([ZERORPC], [libzmq msgpack-c], [zerorpc=yes],
            [PKG_CHECK_MODULES([ZERORPC], [libzmq msgpack], [zerorpc=yes], [:])])
    ])
    AS_CASE([$enable_daemon:$http:$zerorpc:$windows], [auto:* | *:yes:yes:* | *:yes:no:yes], [],
        [*:no:no:*], [AC_MSG_ERROR([libmicrohttpd 0.9.75 or later is missing (libmicrohttpd-dev)])],
        [AC_MSG_ERROR([libzmq or msgpack is missing (libzmq3-dev, libmsgpack-dev)])])
])
AM_CONDITIONAL([HTTP], [test $http = yes])
AM_CONDITIONAL([ZERORPC], [test $zerorpc = yes])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check will need cmocka])])

# The compiler is asked, not host_cpu: 32-bit Raspberry Pi OS runs on a kernel that says aarch64.
AC_CHECK_DECL([__x86_64__])
AC_CHECK_DECL([__aarch64__])
AM_CONDITIONAL([X86_64], [test "$ac_cv_have_decl___x86_64__" = yes])
AM_CONDITIONAL([AARCH64], [test "$ac_cv_have_decl___aarch64__" = yes])

# A -march or -mcpu in CFLAGS comes after ours, and may rule the instruction out.
AC_SUBST([NEON_DOT_FLAGS], [-march=armv8.2-a+dotprod])
AS_IF([test "$ac_cv_have_decl___aarch64__" = yes], [
    AC_MSG_CHECKING([whether NEON's dot product can be built])
    given_cflags=$CFLAGS
    CFLAGS="$NEON_DOT_FLAGS $CFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <arm_neon.h>
        int32x4_t dot(int32x4_t sums, int8x16_t a) { return vdotq_s32(sums, a, a); }]])],
        [neon_dot=yes; AC_DEFINE([HAVE_NEON_DOT], [1], [Whether the 8-bit kernels for NEON are built.])],
        [neon_dot=no])
    CFLAGS=$given_cflags
    AC_MSG_RESULT([$neon_dot])
])
AM_CONDITIONAL([NEON_DOT], [test "$neon_dot" = yes])

AC_CONFIG_FILES([Makefile cnocrd.pc:src/library/cnocrd.pc.in])
AC_OUTPUT
