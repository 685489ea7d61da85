#include "sys/cpus.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "sys/linux/cgroup.h"

int cpus_usable(void)
{
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(fmin(cpus, ceil(cgroup_own_limit(CGROUP_CPUS))), 1);
}

#ifdef __aarch64__
#include <sys/auxv.h>

bool cpus_have_neon_dot(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#endif
