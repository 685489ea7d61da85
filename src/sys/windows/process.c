#include "sys/process.h"

#include <io.h>
#include <windows.h>
/* after windows.h */
#include <ntsecapi.h>

#include "sys/windows/wide.h"

bool process_path(char out[PATH_MAX])
{
    wchar_t wide[PATH_MAX];
    enum {
        FLAGS =
            GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT
    };
    static const wchar_t in_this_module;
    HMODULE module;
    if (!GetModuleHandleExW(FLAGS, &in_this_module, &module))
        return false;
    const DWORD length = GetModuleFileNameW(module, wide, PATH_MAX);
    return length > 0 && length < PATH_MAX && wide_to_path(wide, out);
}

uint64_t process_random_seed(void)
{
    uint64_t seed = GetTickCount64();
    RtlGenRandom(&seed, sizeof seed);
    return seed;
}

/* isatty would say so of NUL too. */
bool process_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

/* The locale that Python or Visual C++ sets is that of another C library. */
void *process_enter_c_locale(void)
{
    return NULL;
}

void process_leave_c_locale(void *previous)
{
    (void)previous;
}

/* These two serve OpenBLAS, which Windows does without. */
void process_set_variable(const char *name, const char *value)
{
    (void)name, (void)value;
}

void *process_load_symbol(const char *library, const char *symbol, const char **why)
{
    (void)library, (void)symbol;
    *why = "it is not used on Windows";
    return NULL;
}
