#pragma once

/* How many CPUs the process can keep busy: its affinity, capped by its cgroup's quota. */
int cpus_usable(void);
