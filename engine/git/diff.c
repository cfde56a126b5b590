#include "engine/git/diff.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/signals.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <limits.h>
#include <stdlib.h>

enum { GIT_SECONDS = 2, SIZE_A_SECOND = 4 * 1024 * 1024 };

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

static bool needs_git(const DiffPair *pair)
{
    return pair->old.size && pair->new.size && !bytes_equal(pair->old, pair->new);
}

/* The lines of a patch with no context, whose files are named by their pairs' numbers. None if git
 * gives none. No signal ends this process while its copies lie about. */
static Strings ask_git(Arena *arena, const DiffPair *pairs, size_t count)
{
    AUTO_ERROR Error unanswered = {0};
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    size_t size = 0;
    for (size_t at = 0; at < count; at++)
        size += needs_git(&pairs[at]) ? pairs[at].old.size + pairs[at].new.size : 0;
    if (!size)
        return (Strings){0};
    const char *temp = getenv("TMPDIR");
    char *folder = path_join(arena, temp && *temp == '/' ? temp : "/tmp", "cagecheck-diff-XXXXXX");
    sigset_t mask = signals_block();
    if (mkdtemp(folder)) {
        bool ready = mkdir(path_join(arena, folder, "old"), 0700) == 0 &&
                     mkdir(path_join(arena, folder, "new"), 0700) == 0;
        for (size_t at = 0; ready && at < count; at++)
            ready = !needs_git(&pairs[at]) ||
                    (file_create(arena_printf(arena, "%s/old/%zu", folder, at), pairs[at].old, 0600,
                                 &unanswered) &&
                     file_create(arena_printf(arena, "%s/new/%zu", folder, at), pairs[at].new, 0600,
                                 &unanswered));
        GitCall git = {folder, "/dev/null", .seconds = GIT_SECONDS + (int)(size / SIZE_A_SECOND)};
        if (ready)
            (void)git_call(&git, GIT_WORDS("diff", "--no-index", "--text", "-U0", "old", "new"),
                           bytes_of(""), GIT_LIST_LIMIT, &answer, &unanswered);
        subtree_erase(folder);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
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

/* `ranges` are the lines that start its hunks. */
static Diff follow(Arena *arena, const DiffPair *pair, const Strings *ranges)
{
    Side from = {pair->old}, to = {pair->new};
    Diff diff = {0};
    VEC_EACH (line, ranges) {
        char *rest = strchr(*line, ' ');
        long before, removed = read_range(&rest, &before), added = read_range(&rest, &before);
        add_same(arena, &diff, &from, &to, before);
        add_lines(arena, &diff, &from, DIFF_REMOVED, removed);
        add_lines(arena, &diff, &to, DIFF_ADDED, added);
    }
    add_same(arena, &diff, &from, &to, LONG_MAX);
    add_lines(arena, &diff, &from, DIFF_REMOVED, LONG_MAX);
    add_lines(arena, &diff, &to, DIFF_ADDED, LONG_MAX);
    return diff;
}

void diff_pairs(Arena *arena, DiffPair *pairs, size_t count)
{
    AUTO_ARENA Arena scratch = {0};
    Strings patch = ask_git(&scratch, pairs, count);
    Strings *ranges = arena_alloc(&scratch, count * sizeof *ranges);
    size_t number = count;
    VEC_EACH (line, &patch) {
        if (text_starts(*line, "diff --git "))
            number = strtoul(path_base(*line), NULL, 10);
        else if (text_starts(*line, "@@ -") && number < count)
            VEC_PUSH(&scratch, &ranges[number], *line);
    }
    for (size_t at = 0; at < count; at++)
        pairs[at].diff = follow(arena, &pairs[at], &ranges[at]);
}

Diff diff_lines(Arena *arena, Bytes old, Bytes new)
{
    DiffPair pair = {old, new};
    diff_pairs(arena, &pair, 1);
    return pair.diff;
}
