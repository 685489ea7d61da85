#include "sys/native.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/file.h"

int native_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

int native_open_input(void)
{
    return dup(STDIN_FILENO);
}

FILE *native_create(const char *path)
{
    return fopen(path, "wbxe");
}

int native_sync(FILE *file)
{
    return fsync(fileno(file));
}

int native_rename(const char *from, const char *to)
{
    return rename(from, to);
}

int native_remove(const char *path)
{
    return unlink(path);
}

int native_make_folder(const char *path)
{
    return mkdir(path, 0777);
}

int native_list_folder(const char *path, struct text_list *names, struct pool *pool)
{
    DIR *folder = opendir(path);
    if (!folder)
        return -1;
    bool added = true;
    for (const struct dirent *entry; added && (entry = readdir(folder));)
        added = text_list_add(names, entry->d_name, pool);
    closedir(folder);
    errno = ENOMEM;
    return added ? 0 : -1;
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_resolve(const char *path, char out[PATH_MAX])
{
    return realpath(path, out);
}
