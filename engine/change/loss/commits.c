#include "engine/change/loss/commits.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

enum { SHORT_ID = 7 };

typedef struct {
    const char *id, *name;
} Ref;

typedef struct {
    const GitCall *git;
    VEC(Ref) refs;
    bool head_counts[2]; /* as a tip, and against the other side's tips */
} Side;

static bool read_refs(CagedGit *caged, Side *side)
{
    Arena *arena = caged->arena;
    Strings lines = {0}, stashes = {0};
    if (side->git->git_dir &&
        !caged_git_ask(caged, side->git, GIT_WORDS("show-ref", "--head"), NULL, &lines))
        return false;
    VEC_EACH (line, &lines) {
        char *name = arena_strdup(arena, *line);
        const char *id = strsep(&name, " ");
        bool is_stash = text_equal(name, "refs/stash");
        if (is_stash &&
            !caged_git_ask(caged, side->git, GIT_WORDS("rev-list", "-g", name), NULL, &stashes))
            return false;
        if (!is_stash || !stashes.len)
            VEC_PUSH(arena, &side->refs, (Ref){id, text_or_empty(name)});
    }
    VEC_EACH (id, &stashes)
        VEC_PUSH(arena, &side->refs,
                 (Ref){*id, arena_printf(arena, "stash@{%td}", id - stashes.items)});
    return true;
}

/* What only a remote's branch reaches is safe while that stands, and is no loss when it goes. */
static void add_tips(Arena *arena, const Side *side, bool excludes, Strings *tips)
{
    VEC_EACH (ref, &side->refs)
        if (text_equal(ref->name, "HEAD") ? side->head_counts[excludes]
            : text_starts(ref->name, "refs/remotes/")
                ? excludes
                : path_matches_any(ref->name, "refs/heads/* refs/tags/* stash@* refs/stash"))
            strings_printf(arena, tips, "%s%s", excludes ? "^" : "", ref->id);
}

/* Those that only `side` reaches. git is lent the objects of both for that. */
static bool list_commits(CagedGit *caged, const Side *side, const Side *other, Arena *arena,
                         Commits *commits, Strings *objects)
{
    Arena *scratch = caged->arena;
    Strings tips = {0}, lines;
    add_tips(scratch, side, false, &tips);
    if (!tips.len)
        return true;
    add_tips(scratch, other, true, &tips);
    GitCall git = *side->git;
    if (other->git->git_dir)
        strings_printf(scratch, &git.variables, "GIT_ALTERNATE_OBJECT_DIRECTORIES=\"%s/objects\"",
                       other->git->git_dir);
    if (!caged_git_ask(caged, &git, GIT_WORDS("rev-list", "--count", "--stdin"), &tips, &lines))
        return false;
    commits->count = lines.len ? strtoull(lines.items[0], NULL, 10) : 0;
    const char *most = arena_printf(scratch, "-%d", IMPACT_COMMITS);
    if (!commits->count)
        return true;
    if (!caged_git_ask(caged, &git, GIT_WORDS("rev-list", "--oneline", most, "--stdin"), &tips,
                       &lines))
        return false;
    VEC_EACH (line, &lines)
        VEC_PUSH(arena, &commits->newest, arena_strdup(arena, *line));
    return !objects ||
           caged_git_ask(caged, &git,
                         GIT_WORDS("rev-list", "--objects", "--no-object-names", "--stdin"), &tips,
                         objects);
}

static const char *short_id(Arena *arena, const Ref *ref)
{
    return ref ? arena_printf(arena, "%.*s", SHORT_ID, ref->id) : NULL;
}

static void compare_refs(Arena *arena, const Side *before, const Side *after,
                         RepositoryImpact *impact)
{
    AUTO_ARENA Arena scratch = {0};
    Map old = {0};
    VEC_EACH (ref, &before->refs)
        *map_put(&scratch, &old, bytes_of(ref->name)) = ref;
    VEC_EACH (ref, &after->refs) {
        void **slot = map_put(&scratch, &old, bytes_of(ref->name));
        const Ref *was = *slot;
        if (!was || !text_equal(was->id, ref->id))
            VEC_PUSH(arena, &impact->refs,
                     (RefImpact){arena_strdup(arena, ref->name), short_id(arena, was),
                                 short_id(arena, ref)});
        *slot = NULL;
    }
    VEC_EACH (ref, &before->refs)
        if (map_get(&old, bytes_of(ref->name)))
            VEC_PUSH(arena, &impact->refs,
                     (RefImpact){arena_strdup(arena, ref->name), short_id(arena, ref)});
}

bool commits_compare(CagedGit *caged, Arena *arena, RepositoryImpact *impact, Strings *new_objects)
{
    /* A detached HEAD keeps nothing but what it alone kept before. */
    Side before = {&caged->before, .head_counts = {caged->was_detached, true}};
    Side after = {&caged->after, .head_counts = {true, caged->was_detached}};
    if (!read_refs(caged, &before) || !read_refs(caged, &after) ||
        !list_commits(caged, &before, &after, arena, &impact->lost, NULL) ||
        !list_commits(caged, &after, &before, arena, &impact->added, new_objects))
        return false;
    compare_refs(arena, &before, &after, impact);
    if (impact->lost.newest.len)
        impact->loss = arena_printf(
            arena, "loses %s that no branch, tag or stash reaches any more: %s%s",
            text_counted(arena, impact->lost.count, "commit", "commits"),
            impact->lost.newest.items[0], impact->lost.count > 1 ? ", and older ones" : "");
    return true;
}
