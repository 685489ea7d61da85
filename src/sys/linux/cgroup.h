/* What Linux's control groups allow a process. */
#pragma once

enum cgroup_resource { CGROUP_CPUS, CGROUP_BYTES };

/* The tightest limit on this process's cgroup or its ancestors; infinity for none. */
double cgroup_own_limit(enum cgroup_resource resource);
/* The same, for the text of a /proc/PID/cgroup and the folder that holds the hierarchies. */
double cgroup_limit(enum cgroup_resource resource, const char *membership, const char *mount);
