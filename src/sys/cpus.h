#pragma once

#include <stdbool.h>

/* How many CPUs the process can keep busy: its affinity, capped by its cgroup's quota. */
int cpus_usable(void);

#ifdef __aarch64__
/* Whether they have the dot product of bytes, which only the kernel can tell. */
bool cpus_have_neon_dot(void);
#endif
