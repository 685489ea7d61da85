#include "sys/windows/wide.h"

#include <errno.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

/* Before a path of any length: \\?\C:\folder, or \\?\UNC\host\share. */
#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC"

/* What every call takes without that. */
enum { SHORT_PATH = MAX_PATH - 16 };

static bool starts_with(const wchar_t *text, const wchar_t *start)
{
    return wcsncmp(text, start, wcslen(start)) == 0;
}

bool wide_to_utf8(const wchar_t *text, char *out, size_t capacity)
{
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, out, (int)capacity, NULL, NULL) > 0;
}

bool wide_from_path(const char *path, wchar_t out[PATH_MAX])
{
    enum { ROOM = PATH_MAX - sizeof LONG_SHARE_PREFIX };
    wchar_t full[ROOM];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, out, ROOM)) {
        errno = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ;
        return false;
    }
    const DWORD length = GetFullPathNameW(out, ROOM, full, NULL);
    if (length > SHORT_PATH && length < ROOM && !starts_with(full, LONG_PREFIX)) {
        const bool is_share = starts_with(full, L"\\\\");
        wcscat(wcscpy(out, is_share ? LONG_SHARE_PREFIX : LONG_PREFIX), full + is_share);
    }
    return true;
}

bool wide_to_path(const wchar_t *path, char out[PATH_MAX])
{
    const bool is_share = starts_with(path, LONG_SHARE_PREFIX L"\\");
    if (starts_with(path, LONG_PREFIX))
        path += wcslen(is_share ? LONG_SHARE_PREFIX : LONG_PREFIX);
    out[0] = '/';
    if (!wide_to_utf8(path, out + is_share, PATH_MAX - 1))
        return false;
    for (char *slash = out; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return true;
}
