/* What a program does to its process and asks of it, and a library does not. */
#pragma once

/* Makes the arguments and the variables UTF-8, and the standard streams plain bytes. Returns the
 * arguments. */
char **program_start(int *argc, char **argv);
/* As getenv and environ. */
const char *program_variable(const char *name);
char *const *program_variables(void);

/* In bytes; infinity if none is known. */
double program_memory_limit(void);

/* Negative where it is not known. */
struct program_usage {
    double cpu_seconds, resident_bytes, open_files;
} program_usage(void);
