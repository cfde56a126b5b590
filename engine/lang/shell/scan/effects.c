#include "engine/lang/shell/scan/effects.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_EFFECTS = 10000, MOST_MEMORY = 256 * 1024 * 1024 };

static const char *resolve(Effects *effects, const char *path)
{
    return effects->is_script ? path_normal(&effects->arena, path)
                              : link_resolve(&effects->arena, path);
}

FileEffect *effects_add(Effects *effects, FileEffectKind kind, const char *path)
{
    Arena *arena = &effects->arena;
    FileEffect *file = ARENA_NEW(arena, FileEffect);
    *file = (FileEffect){kind, path_normal(arena, path), resolve(effects, path),
                         .is_early = !effects->runs};
    /* Removing a link leaves what it leads to. */
    if (kind == FILE_REMOVED && !text_ends(path, "/"))
        file->path = path_normal(
            arena, path_join(arena, resolve(effects, path_folder(arena, path)), path_base(path)));
    VEC_PUSH(arena, &effects->files, file);
    if (kind == FILE_TOUCHED)
        return file;
    void **slot = map_put(arena, &effects->latest, bytes_of(file->path));
    const FileEffect *earlier = *slot;
    if (earlier)
        file->copied = earlier->kind == FILE_COPIED ? earlier->after : earlier->copied;
    *slot = file;
    return file;
}

void effects_write(Effects *effects, const char *path, Bytes bytes)
{
    effects_add(effects, FILE_WRITTEN, path)->after = arena_bytes(&effects->arena, bytes);
}

FileEffect *effects_latest(Effects *effects, const char *path)
{
    return map_get(&effects->latest, bytes_of(resolve(effects, path)));
}

Bytes effects_read_disk(Arena *arena, const char *path, size_t limit, const char **why)
{
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error error = {0};
    struct stat status;
    *why = NULL;
    if (stat(path, &status) != 0)
        *why = errno == ENOENT || errno == ENOTDIR ? NULL : arena_strdup(arena, strerror(errno));
    else if (!S_ISREG(status.st_mode))
        *why = "it is not a regular file";
    else if ((uint64_t)status.st_size > limit)
        *why = arena_printf(arena, "it is larger than the limit of %s", text_size(arena, limit));
    else if (!file_read(path, limit, &bytes, &error))
        *why = arena_strdup(arena, error.message);
    else
        return arena_bytes(arena, buf_bytes(&bytes));
    return (Bytes){0};
}

Bytes effects_read(Effects *effects, const char *path, size_t limit, const char **why)
{
    const FileEffect *file = effects_latest(effects, path);
    if (!file && effects->is_script) {
        *why = "it is known only when the script runs";
        return (Bytes){0};
    }
    if (!file)
        return effects_read_disk(&effects->arena, path, limit, why);
    bool known = file->after.data || file->kind == FILE_REMOVED;
    *why = known ? NULL : file->why ? file->why : "an earlier step changes it";
    return file->after;
}

Bytes effects_examples(Arena *arena, Bytes text)
{
    enum { PROMPT = sizeof ">>> " - 1 };
    AUTO_BUF Buf code = {0};
    bool in_example = false;
    for (Bytes line; line_next(&text, &line);) {
        line_take_any(&line, " \t");
        in_example = line_starts(line, ">>>") || (in_example && line_starts(line, "..."));
        line_add(&code, in_example && line.size > PROMPT ? line_skip(line, PROMPT) : bytes_of(""));
    }
    return arena_bytes(arena, buf_bytes(&code));
}

bool effects_in_bounds(const Effects *effects, Error *error)
{
    return (effects->files.len + effects->programs.len <= MOST_EFFECTS &&
            effects->arena.total <= MOST_MEMORY) ||
           error_set(error, "the call does too much to be judged; split it into smaller ones");
}

void effects_free(Effects *effects)
{
    arena_free(&effects->arena);
    *effects = (Effects){0};
}
