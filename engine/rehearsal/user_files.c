#include "engine/rehearsal/user_files.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/own_files.h"

enum { MOST_LISTED = 5000, LARGEST_EDITED = 1024 * 1024 };

Bytes user_files_read(Arena *arena, const Policy *policy, const char *path, struct stat *info)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error unread = {0};
    if (lstat(path, info) < 0 || !S_ISREG(info->st_mode) ||
        !text_equal(file_real_path(&scratch, path), path) ||
        secrets_is_path(path, &policy->secret_paths))
        return (Bytes){0};
    OwnFiles own = own_files_make(&scratch, policy);
    if (own_files_holds(&own, path) || !file_read(path, INTAKE_LIMIT, &bytes, &unread))
        return (Bytes){0};
    return arena_bytes(arena, buf_bytes(&bytes));
}

static bool has_file(const void *context, const char *name)
{
    const RehearsalRequest *request = context;
    AUTO_ARENA Arena arena = {0};
    return lstat(path_join(&arena, request->start, name), &(struct stat){0}) == 0;
}

/* A file with two names may be a secret under the other. */
static Bytes read_file(const void *context, Arena *arena, const char *name)
{
    const RehearsalRequest *request = context;
    const char *path = path_normal(arena, path_join(arena, request->start, name));
    struct stat info;
    if (!path_within_any(path, &request->folders) || lstat(path, &info) < 0 ||
        info.st_size > LARGEST_EDITED)
        return (Bytes){0};
    Bytes bytes = user_files_read(arena, request->policy, path, &info);
    return info.st_nlink > 1 ? (Bytes){0} : bytes;
}

/* The nearest first, without what is hidden, installed or built. */
static Strings list_files(const void *context, Arena *arena)
{
    const RehearsalRequest *request = context;
    Strings folders = {0}, files = {0};
    VEC_PUSH(arena, &folders, ".");
    for (size_t at = 0; at < folders.len; at++) {
        const char *path = path_join(arena, request->start, folders.items[at]);
        AUTO_FOLDER DIR *folder = at && folder_has(path, "pyvenv.cfg") ? NULL : opendir(path);
        FOLDER_EACH (entry, folder) {
            if (folders.len + files.len == MOST_LISTED)
                break;
            if (*entry->d_name == '.' || strpbrk(entry->d_name, "\t\n\"") ||
                text_is_among(entry->d_name, "node_modules site-packages __pycache__ build dist"))
                continue;
            VEC_PUSH(arena, entry->d_type == DT_DIR ? &folders : &files,
                     path_normal(arena, path_join(arena, folders.items[at], entry->d_name)));
        }
    }
    strings_sort(&files);
    return files;
}

void user_files_offer(const RehearsalRequest *request, Paste *paste)
{
    static const UserFiles files = {list_files, read_file};
    paste->has_file = has_file;
    paste->files = &files;
    paste->context = request;
}
