/* Limits on CPUs and memory, in a made-up tree of cgroups. */
#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "sys/file.h"
#include "sys/linux/cgroup.h"

static char mount[] = "/tmp/cnocrd-cgroups-XXXXXX";

static void put(const char *folder, const char *name, const char *text)
{
    char path[256];
    struct error e;
    struct buffer content = {.data = (char *)text, .size = strlen(text)};
    snprintf(path, sizeof path, "%s/%s", mount, folder);
    assert_int_equal(file_make_folder(path, &e), 0);
    snprintf(path, sizeof path, "%s/%s/%s", mount, folder, name);
    assert_int_equal(file_write(path, &content, &e), 0);
}

static void the_tightest_ancestor_decides(void **state)
{
    (void)state;
    put("a/b", "cpu.max", "max 100000\n");
    assert_true(isinf(cgroup_limit(CGROUP_CPUS, "0::/a/b\n", mount)));
    put("a", "cpu.max", "150000 100000\n");
    put("", "cpu.max", "400000 100000\n");
    assert_true(cgroup_limit(CGROUP_CPUS, "0::/a/b\n", mount) == 1.5);
    assert_true(cgroup_limit(CGROUP_CPUS, "0::/\n", mount) == 4);
}

static void version_1_counts_only_its_cpu_controller(void **state)
{
    (void)state;
    put("cpu", "cpu.cfs_quota_us", "-1\n");
    put("cpu", "cpu.cfs_period_us", "100000\n");
    put("cpu/a", "cpu.cfs_quota_us", "25000\n");
    put("cpu/a", "cpu.cfs_period_us", "50000\n");
    assert_true(cgroup_limit(CGROUP_CPUS, "5:memory:/b\n4:cpu,cpuacct:/a\n", mount) == 0.5);
    assert_true(isinf(cgroup_limit(CGROUP_CPUS, "5:cpuset:/a\n4:cpu:/\nnonsense", mount)));
}

static void memory_has_its_own_files(void **state)
{
    (void)state;
    put("m/n", "memory.max", "max\n");
    assert_true(isinf(cgroup_limit(CGROUP_BYTES, "0::/m/n\n", mount)));
    put("m", "memory.max", "8589934592\n");
    assert_true(cgroup_limit(CGROUP_BYTES, "0::/m/n\n", mount) == 0x1p33);
    put("memory/b", "memory.limit_in_bytes", "4096\n");
    assert_true(cgroup_limit(CGROUP_BYTES, "5:memory:/b\n4:cpu:/m\n", mount) == 4096);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_ancestor_decides),
        cmocka_unit_test(version_1_counts_only_its_cpu_controller),
        cmocka_unit_test(memory_has_its_own_files),
    };
    if (!mkdtemp(mount))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(mount, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
