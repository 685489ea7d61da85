#include "sys/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/native.h"

static int fail_errno(struct error *e)
{
    return fail(e, ERR_SYSTEM, "%s", strerror(errno));
}

static int read_all(int fd, size_t max_bytes, struct buffer *out, struct error *e)
{
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    while (expected <= max_bytes && out->size <= max_bytes) {
        if (!buffer_reserve(out, out->size <= expected ? expected - out->size + 1 : 64 * KIB))
            return fail_no_memory(e);
        ssize_t count = read(fd, out->data + out->size, out->capacity - out->size - 1);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return fail_errno(e);
        out->size += (size_t)MAX(count, 0);
        out->data[out->size] = '\0';
    }
    return fail(e, ERR_TOO_LARGE, "larger than the limit of %zu bytes", max_bytes);
}

int file_read(const char *path, size_t max_bytes, struct buffer *out, struct error *e)
{
    *out = (struct buffer){0};
    int fd = strcmp(path, "-") == 0 ? native_open_input() : native_open(path);
    int status = fd < 0 ? fail_errno(e) : read_all(fd, max_bytes, out, e);
    if (fd >= 0)
        close(fd);
    if (status == 0)
        return 0;
    buffer_free(out);
    return fail_in(e, "%s", path);
}

static int write_new(const char *path, const struct buffer *content, struct error *e)
{
    FILE *file = native_create(path);
    if (!file)
        return fail_errno(e);
    bool written = (content->size == 0 || fwrite(content->data, content->size, 1, file) == 1) &&
                   fflush(file) == 0 && native_sync(file) == 0;
    int status = written ? 0 : fail_errno(e);
    fclose(file);
    return status;
}

int file_write(const char *path, const struct buffer *content, struct error *e)
{
    char draft[PATH_MAX + 32];
    if (content->failed)
        return fail(e, ERR_NO_MEMORY, "%s: out of memory", path);
    snprintf(draft, sizeof draft, "%s.%ld.tmp", path, (long)getpid());
    int status = write_new(draft, content, e);
    if (status == 0 && native_rename(draft, path) < 0)
        status = fail_errno(e);
    if (status == 0)
        return 0;
    native_remove(draft);
    return fail_in(e, "%s", path);
}

int file_make_folder(const char *path, struct error *e)
{
    char part[PATH_MAX];
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof part)
        return fail(e, ERR_SYSTEM, "'%s' is no name for a folder", path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && !path_is_separator(path[end]))
            continue;
        snprintf(part, sizeof part, "%.*s", (int)end, path);
        if (native_make_folder(part) < 0 && errno != EEXIST)
            return fail(e, ERR_SYSTEM, "%s: %s", part, strerror(errno));
    }
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int file_list_folder(const char *path, struct text_list *names, struct pool *pool, struct error *e)
{
    *names = (struct text_list){0};
    struct text_list all = {0};
    if (native_list_folder(path, &all, pool) < 0)
        return errno == ENOMEM ? fail_no_memory(e)
                               : fail(e, ERR_SYSTEM, "%s: %s", path, strerror(errno));
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i], ".") != 0 && strcmp(all.items[i], "..") != 0)
            all.items[count++] = all.items[i];
    if (count > 0)
        qsort(all.items, count, sizeof *all.items, compare_names);
    *names = all;
    names->count = count;
    return 0;
}

struct path path_join(const char *folder, const char *name)
{
    struct path path;
    size_t length = strlen(folder);
    const char *slash = length > 0 && path_is_separator(folder[length - 1]) ? "" : "/";
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, slash, name);
    return path;
}

const char *path_last_part(const char *path)
{
    const char *part = path + strlen(path);
    while (part > path && !path_is_separator(part[-1]))
        part--;
    return part;
}

bool path_has_suffix(const char *path, const char *suffix)
{
    const char *name = path_last_part(path);
    const size_t length = strlen(name), ending = strlen(suffix);
    return length > ending && strcasecmp(name + length - ending, suffix) == 0;
}
