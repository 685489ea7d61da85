/* The running program: where it is, its terminal, its environment and its shared libraries. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Between the folders in a variable such as CNOCRD_MODELS. */
#ifdef _WIN32
#define PATH_LIST_SEPARATOR ";"
#else
#define PATH_LIST_SEPARATOR ":"
#endif

/* The absolute path of the file that holds this code: the program, or libcnocrd. */
bool process_path(char out[PATH_MAX]);
/* From the system's source of randomness. */
uint64_t process_random_seed(void);
bool process_is_terminal(FILE *stream);
void process_set_variable(const char *name, const char *value);

/* The program around libcnocrd may have set a locale with decimal commas. Between these two calls,
 * this thread has the C locale. Hand the second what the first returned. */
void *process_enter_c_locale(void);
void process_leave_c_locale(void *previous);

/* A symbol of a shared library, which is loaded for good. On NULL, `*why` says why. */
void *process_load_symbol(const char *library, const char *symbol, const char **why);
