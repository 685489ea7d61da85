## The operating system. Included by Makefile.am.

libbase_a_SOURCES += \
	src/sys/clock.c src/sys/clock.h \
	src/sys/cpus.h \
	src/sys/file.c src/sys/file.h \
	src/sys/heap.h \
	src/sys/native.h \
	src/sys/pages.h \
	src/sys/process.h \
	src/sys/thread.h src/sys/thread_lock.c

# What only the program needs, and only its servers; the library goes without.
PROGRAM_SYS_SOURCES = src/sys/program.h
SERVER_SYS_SOURCES = \
	src/sys/interrupts.h \
	src/sys/poller.h \
	src/sys/sockets.h \
	src/sys/standard_error.h

if WINDOWS
AM_CPPFLAGS += -include $(srcdir)/src/sys/windows/posix.h
# gcc cannot align the stack past 16 bytes here, yet may spill AVX registers as if it had.
AM_CFLAGS += -Wa,-muse-unaligned-vector-move
libbase_a_SOURCES += \
	src/sys/windows/cpus.c \
	src/sys/windows/heap.c \
	src/sys/windows/native.c \
	src/sys/windows/pages.c \
	src/sys/windows/posix.c src/sys/windows/posix.h \
	src/sys/windows/process.c \
	src/sys/windows/thread.c \
	src/sys/windows/wide.c src/sys/windows/wide.h
PROGRAM_SYS_SOURCES += src/sys/windows/program.c
SERVER_SYS_SOURCES += \
	src/sys/windows/interrupts.c \
	src/sys/windows/poller.c \
	src/sys/windows/sockets.c \
	src/sys/windows/standard_error.c
else
libbase_a_SOURCES += \
	src/sys/linux/cgroup.c src/sys/linux/cgroup.h \
	src/sys/linux/cpus.c \
	src/sys/linux/heap.c \
	src/sys/linux/native.c \
	src/sys/linux/pages.c \
	src/sys/linux/process.c \
	src/sys/linux/thread.c
PROGRAM_SYS_SOURCES += src/sys/linux/program.c
SERVER_SYS_SOURCES += \
	src/sys/linux/interrupts.c \
	src/sys/linux/poller.c \
	src/sys/linux/sockets.c \
	src/sys/linux/standard_error.c
endif
