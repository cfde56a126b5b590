#include "engine/git/head.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <string.h>
#include <sys/stat.h>

#define SYMBOLIC "ref: "

enum { MOST_BYTES = 8 * 1024 * 1024, SHA1_DIGITS = 40, SHA256_DIGITS = 64, GIT_SECONDS = 2 };

/* "" for all but a regular file that can be read. */
static const char *read_text(Arena *arena, const char *folder, const char *name)
{
    AUTO_BUF Buf text = {0};
    const char *path = file_real_path(arena, path_join(arena, folder, name));
    AUTO_CLOSE int fd = path ? file_open_unnoticed(path) : -1;
    struct stat info;
    bool read = fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
                fd_read_all(fd, MOST_BYTES, &text);
    return read ? text_trim(arena, buf_text(&text)) : "";
}

const char *git_own_folder(Arena *arena, const char *top)
{
    const char *pointer = read_text(arena, top, ".git");
    const char *folder = path_join(
        arena, top, text_starts(pointer, "gitdir: ") ? pointer + strlen("gitdir: ") : ".git");
    const char *real = file_real_path(arena, folder);
    return real ? real : folder;
}

const char *git_common_folder(Arena *arena, const char *git_dir)
{
    return path_normal(arena, path_join(arena, git_dir, read_text(arena, git_dir, "commondir")));
}

/* Only git reads refs that are kept in tables. */
static const char *ask_tables(Arena *arena, const char *git_dir, const char *const *words)
{
    AUTO_ERROR Error unborn = {0};
    GitCall call = {.git_dir = git_dir, .seconds = GIT_SECONDS};
    return text_or_empty(git_call_line(arena, &call, words, &unborn));
}

static const char *read_ref(Arena *arena, const char *git_dir, const char *ref)
{
    bool is_head = text_equal(ref, "HEAD");
    if (!is_head && (!text_starts(ref, "refs/") || strstr(ref, "..")))
        return "";
    const char *folder = is_head ? git_dir : git_common_folder(arena, git_dir);
    if (folder_has(folder, "reftable"))
        return ask_tables(arena, git_dir, GIT_WORDS("rev-parse", "--verify", ref));
    const char *loose = read_text(arena, folder, ref), *end = arena_printf(arena, " %s", ref);
    if (*loose || is_head)
        return loose;
    for (Bytes rest = bytes_of(read_text(arena, folder, "packed-refs")), line;
         line_next(&rest, &line);)
        if (line_ends(line, end))
            return arena_copy(arena, line.data, line.size - strlen(end));
    return "";
}

const char *git_ref(Arena *arena, const char *git_dir, const char *ref)
{
    AUTO_ARENA Arena scratch = {0};
    const char *id = read_ref(&scratch, git_dir, ref);
    if (text_starts(id, SYMBOLIC))
        id = read_ref(&scratch, git_dir, id + strlen(SYMBOLIC));
    bool is_id = text_is_made_of(id, "0123456789abcdef") &&
                 (strlen(id) == SHA1_DIGITS || strlen(id) == SHA256_DIGITS);
    return is_id ? arena_strdup(arena, id) : NULL;
}

const char *git_head(Arena *arena, const char *top)
{
    return git_ref(arena, git_own_folder(arena, top), "HEAD");
}

const char *git_head_ref(Arena *arena, const char *git_dir)
{
    if (folder_has(git_dir, "reftable"))
        return text_or_null(ask_tables(arena, git_dir, GIT_WORDS("symbolic-ref", "HEAD")));
    const char *head = read_text(arena, git_dir, "HEAD");
    return text_starts(head, SYMBOLIC "refs/heads/") && !strstr(head, "..")
               ? head + strlen(SYMBOLIC)
               : NULL;
}
