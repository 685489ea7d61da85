#pragma once

/* How many CPUs the process can keep busy: its affinity, capped by its cgroup's quota. */
int cpus_usable(void);

/* The tightest quota, in CPUs, on a cgroup or its ancestors; infinity for none. `membership` is
 * the text of /proc/self/cgroup, and `mount` the folder that holds the hierarchies. */
double cpus_quota(const char *membership, const char *mount);
