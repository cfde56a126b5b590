#include "engine/git/diff.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/signals.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/git/git.h"

#include <limits.h>
#include <sys/param.h>

enum { CONTEXT = 3, GIT_SECONDS = 2, SIZE_A_SECOND = 4 * 1024 * 1024 };

/* What is left of a text, and how many lines came before that. */
typedef struct {
    Bytes rest;
    long passed;
} Side;

static DiffLine take_line(Side *side, DiffKind kind)
{
    return (DiffLine){kind, (int)++side->passed, line_take_whole(&side->rest)};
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

/* `passed` counts the lines of this side before the hunk, which has `count`. */
static void add_range(Buf *out, char sign, size_t passed, size_t count)
{
    buf_printf(out, count == 1 ? " %c%zu" : " %c%zu,%zu", sign, passed + (count > 0), count);
}

Bytes diff_hunks(Arena *arena, const Diff *diff)
{
    AUTO_BUF Buf out = {0};
    const DiffLine *lines = diff->items;
    size_t added = 0, removed = 0;
    for (size_t at = 0; at < diff->len; at++) {
        if (lines[at].kind == DIFF_SAME)
            continue;
        size_t first = MAX(at, CONTEXT) - CONTEXT, counts[DIFF_ADDED + 1] = {0};
        for (size_t next = at; next < diff->len && next <= at + 2 * CONTEXT + 1; next++)
            at = lines[next].kind == DIFF_SAME ? at : next;
        size_t end = MIN(at + 1 + CONTEXT, diff->len);
        for (size_t each = first; each < end; each++)
            counts[lines[each].kind]++;
        buf_add_text(&out, "@@");
        add_range(&out, '-', first - added, end - first - counts[DIFF_ADDED]);
        add_range(&out, '+', first - removed, end - first - counts[DIFF_REMOVED]);
        buf_add_text(&out, " @@\n");
        for (const DiffLine *line = lines + first; line < lines + end; line++) {
            buf_add_char(&out, " -+"[line->kind]);
            buf_add(&out, line->text.data, line->text.size);
            if (!line_ends(line->text, "\n"))
                buf_add_text(&out, "\n\\ No newline at end of file\n");
        }
        added += counts[DIFF_ADDED];
        removed += counts[DIFF_REMOVED];
    }
    return arena_bytes(arena, buf_bytes(&out));
}
