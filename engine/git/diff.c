#include "engine/git/diff.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <limits.h>
#include <stdlib.h>

enum { GIT_SECONDS = 2 };

/* What is left of a text, and how many lines came before that. */
typedef struct {
    Bytes rest;
    long passed;
} Side;

static DiffLine take_line(Side *side, DiffKind kind)
{
    const char *end = memchr(side->rest.data, '\n', side->rest.size);
    Bytes line = {side->rest.data, end ? (size_t)(end - side->rest.data) + 1 : side->rest.size};
    side->rest = (Bytes){line.data + line.size, side->rest.size - line.size};
    return (DiffLine){kind, (int)++side->passed, line};
}

static void add_lines(Arena *arena, Diff *diff, Side *side, DiffKind kind, long count)
{
    for (; count > 0 && side->rest.size; count--)
        VEC_PUSH(arena, diff, take_line(side, kind));
}

/* A line is shown as the same only if it is, whatever git says. */
static void add_same(Arena *arena, Diff *diff, Side *old, Side *new, long until)
{
    while (new->passed < until && old->rest.size &&new->rest.size) {
        DiffLine was = take_line(old, DIFF_REMOVED), is = take_line(new, DIFF_ADDED);
        if (bytes_equal(was.text, is.text))
            is.kind = DIFF_SAME;
        else
            VEC_PUSH(arena, diff, was);
        VEC_PUSH(arena, diff, is);
    }
}

/* The lines of a patch with no context. None if git gives none. */
static Strings ask_git(Arena *arena, Bytes old, Bytes new)
{
    AUTO_ERROR Error unanswered = {0};
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    const char *temp = getenv("TMPDIR");
    char *folder = path_join(arena, temp && *temp == '/' ? temp : "/tmp", "cagecheck-diff-XXXXXX");
    if (!mkdtemp(folder))
        return (Strings){0};
    if (file_create(path_join(arena, folder, "old"), old, 0600, &unanswered) &&
        file_create(path_join(arena, folder, "new"), new, 0600, &unanswered))
        (void)git_call(&(GitCall){folder, "/dev/null", .seconds = GIT_SECONDS},
                       GIT_WORDS("diff", "--no-index", "--text", "-U0", "old", "new"), bytes_of(""),
                       GIT_LIST_LIMIT, &answer, &unanswered);
    subtree_erase(folder);
    return text_split(arena, buf_bytes(&answer.out), '\n');
}

/* START or START,COUNT. Gives the count, and in `before` the lines that precede the range. */
static long read_range(char **text, long *before)
{
    long start = labs(strtol(*text, text, 10));
    long count = **text == ',' ? strtol(*text + 1, text, 10) : 1;
    *before = start - (count > 0);
    return count;
}

Diff diff_lines(Arena *arena, Bytes old, Bytes new)
{
    AUTO_ARENA Arena scratch = {0};
    Strings patch = bytes_equal(old, new) ? (Strings){0} : ask_git(&scratch, old, new);
    Side from = {old}, to = {new};
    Diff diff = {0};
    VEC_EACH (line, &patch) {
        if (!text_starts(*line, "@@ -"))
            continue;
        char *ranges = arena_strdup(&scratch, *line + strlen("@@"));
        long before, removed = read_range(&ranges, &before), added = read_range(&ranges, &before);
        add_same(arena, &diff, &from, &to, before);
        add_lines(arena, &diff, &from, DIFF_REMOVED, removed);
        add_lines(arena, &diff, &to, DIFF_ADDED, added);
    }
    add_same(arena, &diff, &from, &to, LONG_MAX);
    add_lines(arena, &diff, &from, DIFF_REMOVED, LONG_MAX);
    add_lines(arena, &diff, &to, DIFF_ADDED, LONG_MAX);
    return diff;
}
