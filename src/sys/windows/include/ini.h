/* Stands in for inih, which has no package for Windows: the one call that the config file needs. */
#pragma once

/* For lines without indentation or comments. Returns the first that is wrong, or 0. */
int ini_parse_stream(char *(*next_line)(char *out, int capacity, void *stream), void *stream,
                     int (*on_setting)(void *user, const char *section, const char *key,
                                       const char *value),
                     void *user);
