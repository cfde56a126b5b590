#include "engine/git/head.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <string.h>
#include <sys/stat.h>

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

static const char *follow(Arena *arena, const char *top, const char *git_dir, const char *ref)
{
    /* Such a HEAD stands for refs that are kept in tables. */
    if (text_equal(ref, "refs/heads/.invalid")) {
        AUTO_ERROR Error unborn = {0};
        GitCall call = {top, .seconds = GIT_SECONDS};
        Bytes id = git_call_text(arena, &call, GIT_WORDS("rev-parse", "--verify", "HEAD"), &unborn);
        return text_trim(arena, text_or_empty(id.data));
    }
    if (!text_starts(ref, "refs/") || strstr(ref, ".."))
        return "";
    const char *common = path_join(arena, git_dir, read_text(arena, git_dir, "commondir"));
    const char *loose = read_text(arena, common, ref), *end = arena_printf(arena, " %s", ref);
    if (*loose)
        return loose;
    for (Bytes rest = bytes_of(read_text(arena, common, "packed-refs")), line;
         line_next(&rest, &line);)
        if (line_ends(line, end))
            return arena_copy(arena, line.data, line.size - strlen(end));
    return "";
}

const char *git_head(Arena *arena, const char *top)
{
    AUTO_ARENA Arena scratch = {0};
    const char *pointer = read_text(&scratch, top, ".git");
    const char *git_dir = path_join(
        &scratch, top, text_starts(pointer, "gitdir: ") ? pointer + strlen("gitdir: ") : ".git");
    const char *id = read_text(&scratch, git_dir, "HEAD");
    if (text_starts(id, "ref: "))
        id = follow(&scratch, top, git_dir, id + strlen("ref: "));
    bool is_id = text_is_made_of(id, "0123456789abcdef") &&
                 (strlen(id) == SHA1_DIGITS || strlen(id) == SHA256_DIGITS);
    return is_id ? arena_strdup(arena, id) : NULL;
}
