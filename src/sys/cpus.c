#include "sys/cpus.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/file.h"

/* Leaves zeros for what is missing or not a number, as "max" is. */
static void read_numbers(const char *folder, const char *name, double *numbers, int count)
{
    char path[PATH_MAX + 32];
    struct buffer text;
    struct error ignored;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (file_read(path, KIB, &text, &ignored) < 0)
        return;
    char *at = text.data;
    for (int i = 0; i < count; i++)
        numbers[i] = strtod(at, &at);
    buffer_free(&text);
}

static double quota_of(const char *folder, bool version_2)
{
    double quota_and_period[2] = {0};
    if (version_2) {
        read_numbers(folder, "cpu.max", quota_and_period, 2);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota_and_period[0], 1);
        read_numbers(folder, "cpu.cfs_period_us", &quota_and_period[1], 1);
    }
    bool limited = quota_and_period[0] > 0 && quota_and_period[1] > 0;
    return limited ? quota_and_period[0] / quota_and_period[1] : INFINITY;
}

/* A line is "0::/path" in version 2, and like "4:cpu,cpuacct:/path" in version 1. */
static double quota_of_line(const char *line, const char *mount)
{
    char controllers[128], folder[PATH_MAX];
    const char *list = line + strcspn(line, ":\n");
    if (*list++ != ':')
        return INFINITY;
    int list_length = (int)strcspn(list, ":\n");
    snprintf(controllers, sizeof controllers, ",%.*s,", list_length, list);
    bool version_2 = list_length == 0;
    if (list[list_length] != ':' || (!version_2 && !strstr(controllers, ",cpu,")))
        return INFINITY;

    const char *path = list + list_length + 1;
    snprintf(folder, sizeof folder, "%s%s%.*s/", mount, version_2 ? "" : "/cpu",
             (int)strcspn(path, "\n"), path);
    double quota = INFINITY;
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        quota = fmin(quota, quota_of(folder, version_2));
    }
    return quota;
}

double cpus_quota(const char *membership, const char *mount)
{
    double quota = INFINITY;
    for (const char *line = membership; *line; line += strspn(line, "\n")) {
        quota = fmin(quota, quota_of_line(line, mount));
        line += strcspn(line, "\n");
    }
    return quota;
}

int cpus_usable(void)
{
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    struct buffer membership;
    struct error ignored;
    if (file_read("/proc/self/cgroup", 64 * KIB, &membership, &ignored) == 0) {
        cpus = fmin(cpus, ceil(cpus_quota(membership.data, "/sys/fs/cgroup")));
        buffer_free(&membership);
    }
    return (int)fmax(cpus, 1);
}
