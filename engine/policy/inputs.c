#include "engine/policy/inputs.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { NS_PER_SECOND = 1000 * 1000 * 1000 };

static bool read_input(Arena *arena, const Inputs *inputs, const char *path,
                       const Strings *secret_globs, Bytes *content, Error *error)
{
    const char *real = file_real_path(arena, path);
    if (secrets_is_path(path_normal(arena, path), secret_globs) ||
        (real && secrets_is_path(real, secret_globs)))
        return error_set(error,
                         "%s holds credentials, and those never enter the cage; give a file of "
                         "made-up values under another name",
                         path);
    size_t used = inputs->standard_input.size;
    VEC_EACH (file, &inputs->files)
        used += file->content.size;
    AUTO_BUF Buf buf = {0};
    if (file_read(path, INPUTS_LIMIT - used, &buf, error)) {
        *content = arena_bytes(arena, buf_bytes(&buf));
        return true;
    }
    if (errno == EISDIR)
        return error_set(error, "%s is a folder; give each file, or list it under [cage] read",
                         path);
    if (errno == EFBIG)
        return error_set(error,
                         "with %s the inputs pass the limit of %s; give a sample, or list its "
                         "folder under [cage] read in the policy",
                         path, text_size(arena, INPUTS_LIMIT));
    return false;
}

static bool add(Arena *arena, Inputs *inputs, const char *path, InputFile added, Error *error)
{
    if (path_within(added.name, INPUTS_SNIPPET_NAME))
        return error_set(error, "%s would replace the snippet, which is %s in the cage; rename it",
                         path, INPUTS_SNIPPET_NAME);
    VEC_EACH (file, &inputs->files)
        if (path_within(added.name, file->name) || path_within(file->name, added.name))
            return error_set(error,
                             "%s clashes with the input that is %s in the cage; give it once, or "
                             "rename one",
                             path, file->name);
    VEC_PUSH(arena, &inputs->files, added);
    return true;
}

bool inputs_add_bytes(Arena *arena, Inputs *inputs, const char *name, Bytes content, Error *error)
{
    InputFile added = {path_normal(arena, name), content};
    if (!path_within(added.name, ".") || text_equal(added.name, "."))
        return error_set(
            error, "'%s' names no file under the working folder; use a name such as data/a.csv",
            name);
    return add(arena, inputs, name, added, error);
}

/* The first moment of 1970, which reproducible builds give their files, must not read as none. */
static int64_t time_of(const char *path)
{
    struct stat info;
    int64_t ns;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode) ||
        __builtin_mul_overflow(info.st_mtim.tv_sec, NS_PER_SECOND, &ns) ||
        __builtin_add_overflow(ns, info.st_mtim.tv_nsec, &ns))
        return 0;
    return ns ? ns : 1;
}

bool inputs_restore_time(const InputFile *file, const char *path, Error *error)
{
    struct timespec time = {file->modified_ns / NS_PER_SECOND, file->modified_ns % NS_PER_SECOND};
    if (time.tv_nsec < 0)
        time = (struct timespec){time.tv_sec - 1, time.tv_nsec + NS_PER_SECOND};
    return !file->modified_ns ||
           utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) == 0 ||
           error_set(error, "cannot give the input %s its time: %m", file->name);
}

bool inputs_add_file(Arena *arena, Inputs *inputs, const char *path, const Strings *secret_globs,
                     Error *error)
{
    InputFile added = {.name = path_normal(arena, path)};
    if (added.name[0] == '/' || path_climbs(added.name))
        added.name = path_base(added.name);
    added.modified_ns = time_of(path);
    /* The file itself may be a link that is turned elsewhere later. */
    const char *folder = file_real_path(arena, path_folder(arena, path));
    if (folder && added.modified_ns && !text_starts(folder, "/proc/") &&
        !text_equal(folder, "/dev"))
        added.from = path_join(arena, folder, path_base(path));
    return read_input(arena, inputs, path, secret_globs, &added.content, error) &&
           add(arena, inputs, path, added, error);
}

bool inputs_set_stdin(Arena *arena, Inputs *inputs, const char *path, const Strings *secret_globs,
                      Error *error)
{
    return read_input(arena, inputs, path, secret_globs, &inputs->standard_input, error);
}

Inputs inputs_copy(Arena *arena, const Inputs *inputs)
{
    Inputs copy = {0};
    if (inputs->standard_input.data)
        copy.standard_input = arena_bytes(arena, inputs->standard_input);
    VEC_EACH (file, &inputs->files)
        VEC_PUSH(arena, &copy.files,
                 (InputFile){arena_strdup(arena, file->name), arena_bytes(arena, file->content),
                             file->modified_ns, arena_strdup(arena, file->from)});
    VEC_EACH (argument, &inputs->args)
        VEC_PUSH(arena, &copy.args, arena_strdup(arena, *argument));
    return copy;
}

bool inputs_equal(const Inputs *a, const Inputs *b)
{
    bool same = a->args.len == b->args.len && a->files.len == b->files.len &&
                !a->standard_input.data == !b->standard_input.data &&
                bytes_equal(a->standard_input, b->standard_input);
    for (size_t at = 0; same && at < a->args.len; at++)
        same = text_equal(a->args.items[at], b->args.items[at]);
    VEC_EACH (file, &a->files) {
        const InputFile *other = inputs_find(b, file->name);
        same &= other && bytes_equal(file->content, other->content);
    }
    return same;
}

const InputFile *inputs_find(const Inputs *inputs, const char *name)
{
    VEC_EACH (file, &inputs->files)
        if (text_equal(file->name, name))
            return file;
    return NULL;
}
