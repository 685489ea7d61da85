#include "sys/native.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <wchar.h>
#include <windows.h>

#include "sys/file.h"
#include "sys/windows/wide.h"

static int fail_with_last_error(void)
{
    switch (GetLastError()) {
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        errno = EACCES;
        break;
    case ERROR_DIRECTORY:
        errno = ENOTDIR;
        break;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        errno = ENOENT;
        break;
    default:
        errno = EIO;
    }
    return -1;
}

static bool is_folder(const wchar_t *path)
{
    const DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

int native_open(const char *path)
{
    wchar_t wide[PATH_MAX];
    if (!wide_from_path(path, wide))
        return -1;
    int fd = _wopen(wide, O_RDONLY | O_BINARY | O_NOINHERIT);
    if (fd < 0 && is_folder(wide))
        errno = EISDIR; /* rather than "Permission denied" */
    return fd;
}

int native_open_input(void)
{
    int fd = _dup(0);
    if (fd >= 0)
        _setmode(fd, O_BINARY);
    return fd;
}

FILE *native_create(const char *path)
{
    enum { FLAGS = O_WRONLY | O_CREAT | O_EXCL | O_BINARY | O_NOINHERIT };
    wchar_t wide[PATH_MAX];
    int fd = wide_from_path(path, wide) ? _wopen(wide, FLAGS, S_IREAD | S_IWRITE) : -1;
    FILE *file = fd < 0 ? NULL : _fdopen(fd, "wb");
    if (fd >= 0 && !file)
        _close(fd);
    return file;
}

int native_sync(FILE *file)
{
    return _commit(_fileno(file));
}

int native_rename(const char *from, const char *to)
{
    wchar_t wide_from[PATH_MAX], wide_to[PATH_MAX];
    if (!wide_from_path(from, wide_from) || !wide_from_path(to, wide_to))
        return -1;
    return MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ? 0 : fail_with_last_error();
}

int native_remove(const char *path)
{
    wchar_t wide[PATH_MAX];
    return wide_from_path(path, wide) ? _wunlink(wide) : -1;
}

int native_make_folder(const char *path)
{
    wchar_t wide[PATH_MAX];
    if (!wide_from_path(path, wide))
        return -1;
    const bool is_host = strspn(path, "/\\") == 2 && path_last_part(path) == path + 2;
    if (!is_host && !is_folder(wide))
        return _wmkdir(wide);
    errno = EEXIST; /* of a drive, a share or its host, Windows would say otherwise */
    return -1;
}

int native_list_folder(const char *path, struct text_list *names, struct pool *pool)
{
    wchar_t pattern[PATH_MAX];
    WIN32_FIND_DATAW entry;
    if (!file_exists(path) || !wide_from_path(path_join(path, "*").text, pattern))
        return -1;
    HANDLE search = FindFirstFileW(pattern, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return fail_with_last_error();
    char name[3 * MAX_PATH];
    bool added;
    do
        added =
            wide_to_utf8(entry.cFileName, name, sizeof name) && text_list_add(names, name, pool);
    while (added && FindNextFileW(search, &entry));
    FindClose(search);
    errno = ENOMEM;
    return added ? 0 : -1;
}

bool file_exists(const char *path)
{
    wchar_t wide[PATH_MAX];
    return wide_from_path(path, wide) &&
           (GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES || fail_with_last_error() == 0);
}

bool file_resolve(const char *path, char out[PATH_MAX])
{
    enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };
    wchar_t wide[PATH_MAX];
    if (!wide_from_path(path, wide))
        return false;
    HANDLE file =
        CreateFileW(wide, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const DWORD length = GetFinalPathNameByHandleW(file, wide, PATH_MAX, VOLUME_NAME_DOS);
    CloseHandle(file);
    return length > 0 && length < PATH_MAX && wide_to_path(wide, out);
}
