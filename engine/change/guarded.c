#include "engine/change/guarded.h"

#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

static bool read_lines(const Changes *changes, Content side, Strings *lines, Error *error)
{
    AUTO_BUF Buf file = {0};
    Bytes bytes = bytes_of(side.place ? "(not a regular file)" : "");
    if (S_ISREG(side.mode) && side.place == CONTENT_IN_GIT)
        bytes = git_call_text(changes->arena, &changes->git,
                              GIT_WORDS("cat-file", "blob", side.blob), error);
    else if (S_ISREG(side.mode))
        bytes = file_read(side.file, INTAKE_LIMIT, &file, error) ? buf_bytes(&file) : (Bytes){0};
    if (bytes.size > INTAKE_LIMIT || (bytes.size && text_valid_size(bytes) < bytes.size))
        return error_set(error, "it is not text, or too long a text to review");
    *lines = text_split(changes->arena, bytes, '\n');
    return bytes.data != NULL;
}

/* Those of `lines` that `other` lacks get the sign, and the rest stay only with `all`. */
static void add_lines(Buf *out, const Strings *lines, const Strings *other, char sign, bool all)
{
    AUTO_ARENA Arena arena = {0};
    Map known = {0};
    VEC_EACH (line, other)
        map_add(&arena, &known, bytes_of(*line));
    VEC_EACH (line, lines)
        if (all || !map_get(&known, bytes_of(*line)))
            buf_printf(out, "%c %s\n", map_get(&known, bytes_of(*line)) ? ' ' : sign, *line);
}

bool guarded_describe(const Changes *changes, const Change *change, Bytes *text, Error *error)
{
    Strings before = {0}, after = {0}, last = {0};
    AUTO_ERROR Error no_commit_yet = {0};
    if (!read_lines(changes, change->before, &before, error) ||
        !read_lines(changes, change->after, &after, error))
        return false;
    (void)git_call_lines(changes->arena, &changes->git,
                         GIT_WORDS("rev-list", "-1", changes->base, "--", change->path), &last,
                         &no_commit_yet);
    AUTO_BUF Buf out = {0};
    buf_printf(&out, "This change %s %s\nIt was last changed by: %s\n\n",
               !change->after.place   ? "removes"
               : change->before.place ? "edits"
                                      : "adds",
               change->path, last.len ? last.items[0] : "no commit");
    add_lines(&out, &before, &after, '-', false);
    add_lines(&out, &after, &before, '+', true);
    *text = arena_bytes(changes->arena, buf_bytes(&out));
    return true;
}
