#include "sys/program.h"

#include <fcntl.h>
#include <io.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

#include <psapi.h>

#include "sys/windows/wide.h"

/* The C library's own splitting of the command line; no header has it. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***variables, int expand, int *new_mode);

static char **variables;
static UINT console_code_page;

static void *or_exit(void *memory)
{
    if (memory)
        return memory;
    fputs("cnocrd: out of memory\n", stderr);
    exit(1);
}

static char **list_in_utf8(wchar_t **wide)
{
    size_t count = 0;
    while (wide[count])
        count++;
    char **list = or_exit(calloc(count + 1, sizeof *list));
    for (size_t i = 0; i < count; i++) {
        const size_t capacity = 3 * wcslen(wide[i]) + 1;
        list[i] = or_exit(malloc(capacity));
        wide_to_utf8(wide[i], list[i], capacity);
    }
    return list;
}

/* The console outlives the program. */
static void restore_console(void)
{
    SetConsoleOutputCP(console_code_page);
}

static BOOL WINAPI restore_console_on_event(DWORD event)
{
    (void)event;
    restore_console();
    return FALSE;
}

/* Wildcards are not expanded: that would happen to a pattern or an alphabet too. */
char **program_start(int *argc, char **argv)
{
    _setmode(_fileno(stdout), O_BINARY);
    _setmode(_fileno(stderr), O_BINARY);
    console_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_console);
        SetConsoleCtrlHandler(restore_console_on_event, TRUE);
    }
    wchar_t **wide_arguments = NULL, **wide_variables = NULL;
    __wgetmainargs(argc, &wide_arguments, &wide_variables, 0, &(int){0});
    argv = list_in_utf8(or_exit(wide_arguments));
    variables = list_in_utf8(or_exit(wide_variables));
    /* Names have no letter case here. */
    for (char **entry = variables; *entry; entry++)
        for (char *c = *entry; *c && *c != '='; c++)
            *c -= *c >= 'a' && *c <= 'z' ? 'a' - 'A' : 0;
    return argv;
}

const char *program_variable(const char *name)
{
    const size_t length = strlen(name);
    for (char *const *entry = program_variables(); *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

char *const *program_variables(void)
{
    return variables ? variables : environ;
}

double program_memory_limit(void)
{
    return INFINITY;
}

static double seconds_of(FILETIME time)
{
    return (time.dwHighDateTime * 0x1p32 + time.dwLowDateTime) * 1e-7;
}

struct program_usage program_usage(void)
{
    FILETIME created, exited, kernel = {0}, user = {0};
    PROCESS_MEMORY_COUNTERS memory = {0};
    GetProcessTimes(GetCurrentProcess(), &created, &exited, &kernel, &user);
    K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
    return (struct program_usage){seconds_of(kernel) + seconds_of(user),
                                  (double)memory.WorkingSetSize, .open_files = -1};
}
