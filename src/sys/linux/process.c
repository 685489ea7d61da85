#include "sys/process.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

bool process_path(char out[PATH_MAX])
{
    Dl_info own, program;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr((void *)process_path, &own) && dladdr((void *)getauxval(AT_PHDR), &program) &&
        own.dli_fbase != program.dli_fbase)
        return realpath(own.dli_fname, out);
    ssize_t length = readlink("/proc/self/exe", out, PATH_MAX - 1);
    out[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

/* The C library makes its guards of these two words; their sum tells neither. */
uint64_t process_random_seed(void)
{
    uint64_t words[2];
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    memcpy(words, (const void *)getauxval(AT_RANDOM), sizeof words);
    return words[0] + words[1];
}

bool process_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

void process_set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}

void *process_enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return plain ? uselocale(plain) : NULL;
}

void process_leave_c_locale(void *previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

void *process_load_symbol(const char *library, const char *symbol, const char **why)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *found = handle ? dlsym(handle, symbol) : NULL;
    if (!found)
        *why = dlerror();
    return found;
}
