#include "sys/program.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "sys/file.h"
#include "sys/linux/cgroup.h"

char **program_start(int *argc, char **argv)
{
    (void)argc;
    return argv;
}

const char *program_variable(const char *name)
{
    return getenv(name);
}

char *const *program_variables(void)
{
    return environ;
}

double program_memory_limit(void)
{
    return cgroup_own_limit(CGROUP_BYTES);
}

static double resident_bytes(void)
{
    struct buffer pages;
    struct error ignored;
    if (file_read("/proc/self/statm", KIB, &pages, &ignored) < 0)
        return -1;
    double resident = strtod(pages.data + strcspn(pages.data, " "), NULL);
    buffer_free(&pages);
    return resident * (double)sysconf(_SC_PAGESIZE);
}

static int open_files(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return -1;
    int count = -3; /* ".", ".." and the folder itself */
    while (readdir(descriptors))
        count++;
    closedir(descriptors);
    return count;
}

struct program_usage program_usage(void)
{
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return (struct program_usage){(double)cpu.tv_sec + (double)cpu.tv_nsec * 1e-9, resident_bytes(),
                                  open_files()};
}
