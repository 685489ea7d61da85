#include "sys/linux/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static double cpus_of(const char *folder, bool version_2)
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

static double bytes_of(const char *folder, bool version_2)
{
    double bytes = 0;
    read_numbers(folder, version_2 ? "memory.max" : "memory.limit_in_bytes", &bytes, 1);
    return bytes > 0 ? bytes : INFINITY;
}

static const struct controller {
    const char *folder, *listed_as; /* in version 1 */
    double (*limit_of)(const char *folder, bool version_2);
} by_resource[] = {
    [CGROUP_CPUS] = {"/cpu", ",cpu,", cpus_of}, [CGROUP_BYTES] = {"/memory", ",memory,", bytes_of}};

/* A line is "0::/path" in version 2, and like "4:cpu,cpuacct:/path" in version 1. */
static double quota_of_line(const struct controller *c, const char *line, const char *mount)
{
    char controllers[128], folder[PATH_MAX];
    const char *list = line + strcspn(line, ":\n");
    if (*list++ != ':')
        return INFINITY;
    int list_length = (int)strcspn(list, ":\n");
    snprintf(controllers, sizeof controllers, ",%.*s,", list_length, list);
    bool version_2 = list_length == 0;
    if (list[list_length] != ':' || (!version_2 && !strstr(controllers, c->listed_as)))
        return INFINITY;

    const char *path = list + list_length + 1;
    snprintf(folder, sizeof folder, "%s%s%.*s/", mount, version_2 ? "" : c->folder,
             (int)strcspn(path, "\n"), path);
    double quota = INFINITY;
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        quota = fmin(quota, c->limit_of(folder, version_2));
    }
    return quota;
}

double cgroup_limit(enum cgroup_resource resource, const char *membership, const char *mount)
{
    double quota = INFINITY;
    for (const char *line = membership; *line; line += strspn(line, "\n")) {
        quota = fmin(quota, quota_of_line(&by_resource[resource], line, mount));
        line += strcspn(line, "\n");
    }
    return quota;
}

double cgroup_own_limit(enum cgroup_resource resource)
{
    struct buffer membership;
    struct error ignored;
    if (file_read("/proc/self/cgroup", 64 * KIB, &membership, &ignored) < 0)
        return INFINITY;
    double limit = cgroup_limit(resource, membership.data, "/sys/fs/cgroup");
    buffer_free(&membership);
    return limit;
}
