#include "engine/git/lineage.h"

#include "engine/base/map.h"
#include "engine/base/text.h"
#include "engine/git/objects.h"

#include <sys/param.h>

/* Of the others' commits; of the branch's own; and of those, as the end of a squash. */
enum { MOST_SEARCHED = 1000, MOST_OWN = 1000, MOST_SQUASHED = 40 };

bool lineage_has(const GitCall *call, const char *commit, const char *ancestor)
{
    AUTO_ERROR Error lacks_it = {0};
    return text_equal(commit, ancestor) ||
           git_call_quietly(call, GIT_WORDS("merge-base", "--is-ancestor", ancestor, commit),
                            &lacks_it);
}

const char *lineage_commit(Arena *arena, const GitCall *call, const char *tree,
                           const char *const *parents, const char *message, Error *error)
{
    Strings words = {0};
    strings_add_words(
        arena, &words,
        GIT_WORDS("commit-tree", "-m", message, arena_printf(arena, "%s^{tree}", tree)));
    for (; *parents; parents++)
        strings_add_words(arena, &words, GIT_WORDS("-p", *parents));
    VEC_PUSH(arena, &words, NULL);
    return git_call_line(arena, call, words.items, error);
}

Merged lineage_merge(Arena *arena, const GitCall *call, const char *ours, const char *theirs,
                     Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    AUTO_ERROR Error cause = {0};
    bool is_clean = git_call(
        call,
        GIT_WORDS("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs),
        bytes_of(""), GIT_LIST_LIMIT, &answer, &cause);
    Strings fields = text_split(arena, buf_bytes(&answer.out), '\0');
    if (fields.len && (is_clean || answer.exit == 1))
        return (Merged){fields.items[0], is_clean, {fields.items + 1, fields.len - 1}};
    error_set(error, "git cannot merge them: %s", text_or_empty(cause.message));
    return (Merged){0};
}

Merged lineage_replay(Arena *arena, const GitCall *call, const char *before, const char *after,
                      const char *onto, Error *error)
{
    const char *base = lineage_commit(arena, call, before, GIT_WORDS(NULL), "base", error);
    const char *ours = base ? lineage_commit(arena, call, onto, GIT_WORDS(base), "a", error) : NULL;
    const char *theirs =
        ours ? lineage_commit(arena, call, after, GIT_WORDS(base), "b", error) : NULL;
    return theirs ? lineage_merge(arena, call, ours, theirs, error) : (Merged){0};
}

typedef struct {
    Arena *arena;
    const GitCall *call;
    const Strings *others;
    Map patches; /* that the others have, by their ids */
} Landing;

/* The words, and then the others' ids. */
static bool ask(const Landing *landing, const char *const *words, Strings *lines, Error *error)
{
    Strings all = {0};
    strings_add_words(landing->arena, &all, words);
    strings_add_all(landing->arena, &all, landing->others);
    VEC_PUSH(landing->arena, &all, NULL);
    return git_call_lines(landing->arena, landing->call, all.items, lines, error);
}

/* Each line is a commit, and may name the one to compare it with. Gives "PATCH COMMIT" for those
 * that differ. A squash has other lines around its own, so there is no context. */
static Strings patch_ids(const Landing *landing, Strings lines)
{
    AUTO_ERROR Error none_is_found = {0};
    AUTO_GIT_ANSWER GitAnswer patches = {0};
    AUTO_GIT_ANSWER GitAnswer ids = {0};
    Arena *arena = landing->arena;
    if (lines.len &&
        git_call(landing->call, GIT_WORDS(GIT_DIFF_TREE, "--stdin", "-p", "-U0", "--full-index"),
                 bytes_of(arena_printf(arena, "%s\n", text_join_all(arena, &lines, "\n"))),
                 GIT_LIST_LIMIT, &patches, &none_is_found))
        (void)git_call(landing->call, GIT_WORDS("patch-id", "--verbatim"), buf_bytes(&patches.out),
                       GIT_LIST_LIMIT, &ids, &none_is_found);
    return text_split(arena, buf_bytes(&ids.out), '\n');
}

/* The commits among those lines whose patches the others have. */
static Map landed_of(const Landing *landing, Strings lines)
{
    Map landed = {0};
    Strings ids = patch_ids(landing, lines);
    VEC_EACH (line, &ids) {
        size_t size = strcspn(*line, " ");
        if (map_get(&landing->patches, (Bytes){*line, size}))
            map_add(landing->arena, &landed, bytes_of(*line + size + 1));
    }
    return landed;
}

/* `own` is the branch's first parents, newest first, which follow `start`. Gives how many of them
 * have not landed, one by one or in squashes. */
static size_t count_left(const Landing *landing, Strings own, const char *start)
{
    Map picked = landed_of(landing, own);
    for (size_t left = own.len;;) {
        while (left && map_get(&picked, bytes_of(own.items[left - 1])))
            left--;
        Strings squashes = {0};
        for (size_t at = 0; at < MIN(left, MOST_SQUASHED); at++)
            strings_printf(landing->arena, &squashes, "%s %s", own.items[at],
                           left < own.len ? own.items[left] : start);
        Map squashed = landed_of(landing, squashes);
        size_t newest = 0;
        while (newest < left && !map_get(&squashed, bytes_of(own.items[newest])))
            newest++;
        if (newest == left)
            return left;
        left = newest;
    }
}

/* As after a squash that had other edits in it too. */
static bool adds_nothing(const Landing *landing, const char *tip)
{
    AUTO_ERROR Error unrelated = {0};
    VEC_EACH (other, landing->others) {
        Merged merged = lineage_merge(landing->arena, landing->call, *other, tip, &unrelated);
        if (merged.is_clean &&
            git_call_quietly(landing->call,
                             GIT_WORDS(GIT_DIFF_TREE, "--quiet", merged.tree, *other), &unrelated))
            return true;
    }
    return false;
}

bool lineage_unmerged(Arena *arena, const GitCall *call, const Strings *others, const char *tip,
                      Unmerged *unmerged, Error *error)
{
    AUTO_ERROR Error unrelated = {0};
    Landing landing = {arena, call, others};
    Strings own, theirs = {0}, bases;
    *unmerged = (Unmerged){tip};
    if (!ask(&landing, GIT_WORDS("rev-list", tip, "--not"), &unmerged->commits, error) ||
        !ask(&landing, GIT_WORDS("rev-list", "--first-parent", tip, "--not"), &own, error))
        return false;
    if (!own.len)
        return true;
    if (!ask(&landing, GIT_WORDS("merge-base", tip), &bases, &unrelated))
        return (unmerged->from = objects_base(arena, call, tip, others->items[0], error));
    unmerged->from = bases.items[0];
    const char *oldest = own.items[own.len - 1];
    const char *start = git_call_line(
        arena, call, GIT_WORDS("rev-parse", arena_printf(arena, "%s^", oldest)), &unrelated);
    if (start && own.len <= MOST_OWN)
        (void)ask(&landing,
                  GIT_WORDS("rev-list", "--no-merges", arena_printf(arena, "-%d", MOST_SEARCHED),
                            arena_printf(arena, "^%s", oldest)),
                  &theirs, &unrelated);
    if (!theirs.len)
        return true;
    Strings ids = patch_ids(&landing, theirs);
    VEC_EACH (line, &ids)
        map_add(arena, &landing.patches, (Bytes){*line, strcspn(*line, " ")});
    /* A branch that has merged the others since is squashed from where it did. */
    size_t left = count_left(&landing, own, start);
    if (left && !text_equal(start, unmerged->from))
        left = MIN(left, count_left(&landing, own, unmerged->from));
    if (!left || adds_nothing(&landing, tip)) {
        *unmerged = (Unmerged){tip};
        return true;
    }
    if (left == own.len)
        return true;
    if (lineage_has(call, own.items[left], unmerged->from))
        unmerged->from = own.items[left];
    return ask(&landing, GIT_WORDS("rev-list", tip, "--not", own.items[left]), &unmerged->commits,
               error);
}
