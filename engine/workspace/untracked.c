#include "engine/workspace/untracked.h"

#include "engine/base/file.h"
#include "engine/base/map.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/workspace/cage.h"
#include "engine/workspace/home.h"

#include <fnmatch.h>

enum { MOST_BYTES_OF_NAMES = 256 * 1024 * 1024 };

/* What tools make again by themselves, anywhere. Not build or dist, where results go too. */
static const char cache_folders[] =
    "node_modules .cache .pytest_cache .mypy_cache .ruff_cache .tox .nox .hypothesis .eggs .next "
    ".nuxt .turbo .svelte-kit .parcel-cache .pnpm-store .ccache .zig-cache CMakeFiles";

/* The rest are patterns, in which * also matches a slash. */
static const char cache_files[] = "@(*.pyc|*.nb[ic]|*.o|*.tsbuildinfo|.coverage|.eslintcache)";
static const char home_caches[] =
    "@(@(.npm|.node-gyp|.yarn/berry/cache|.bun/install/cache|.local/share/pnpm/store|.rustup|"
    ".cargo/@(registry|git)|go/pkg/@(mod|sumdb)|.config/go/telemetry|.m2/repository|"
    ".gradle/@(caches|wrapper)|.nuget/packages)/*|.cargo/.@(package|global)-cache|.lesshst|"
    ".wget-hsts)";

/* From the folder that holds a pyvenv.cfg, which may be the clone itself. What a package installs
 * outside site-packages is known by its RECORD. */
static const char environment_files[] =
    "@(lib?(64)/@(python|pypy)*/site-packages/*|.gitignore|.lock|bin/@(Activate.ps1|"
    "?(de)activate?(.@(bat|csh|fish|nu|ps1|xsh)|_this.py)|pydoc.bat|@(python|pypy|pip)*([0-9.t])))";

/* git's own, with its hooks and settings. A submodule's .git is a file that names its folder. */
static const char git_files[] =
    "@(*/.git|.git/?(@(modules|worktrees)/*/)@(HEAD|+([A-Z_])_@(HEAD|?(EDIT)MSG)|AUTO_MERGE|"
    "MERGE_@(MODE|RR)|BISECT_+([A-Z_])|config?(.worktree)|description|index|sharedindex.*|shallow|"
    "packed-refs|gc.@(log|pid)|@(config|index|HEAD|packed-refs).lock|commondir|gitdir|"
    "info/@(exclude|attributes|refs|sparse-checkout)|objects/@([0-9a-f][0-9a-f]|pack|info)/*|"
    "@(refs|reftable|logs|hooks|rr-cache|rebase-merge|rebase-apply|sequencer)/*))";

/* Each name has a tag before it. What a failure leaves out counts as untracked. */
static const char list_known[] =
    "list() { git --git-dir=.git --work-tree=. -c core.fsmonitor=false ls-files -zv \"$@\"; }; "
    "list --recurse-submodules; list --others --exclude-standard";

typedef struct {
    Arena arena;
    const char *top;
    bool is_home;
    const Home *given;
    Map known; /* files whose changes git reports, and those that a package installed */
    Map tagged, environments; /* folders, each with its last slash */
    Strings found;
} Tree;

static void put(Tree *tree, Map *map, Bytes key)
{
    map_add(&tree->arena, map, arena_bytes(&tree->arena, key));
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* Some tools tag an environment as a cache, which it is only in part. */
static bool is_in_cache(const Tree *tree, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    for (const char *at = name; *at; at += *at == '/') {
        Bytes folder = {name, (size_t)(at - name)};
        if (map_get(&tree->environments, folder) ? matches(environment_files, at)
                                                 : folder.size && map_get(&tree->tagged, folder))
            return true;
        const char *part = text_until(&arena, at, "/");
        at += strlen(part);
        if (*at && (text_is_among(part, cache_folders) || text_ends(part, ".egg-info")))
            return true;
    }
    return false;
}

/* The walk has met no link on the way, and no agent runs. What cannot be read is empty. */
static const char *content_of(Arena *arena, const Tree *tree, const char *name)
{
    enum { LONGEST = 16 * 1024 * 1024 };
    return text_or_empty(file_content(arena, path_join(arena, tree->top, name), LONGEST).data);
}

static bool is_replaceable(const Tree *tree, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    if (tree->is_home && text_equal(name, ".profile"))
        return text_equal(content_of(&arena, tree, name), WORKSPACE_PROFILE);
    return (tree->is_home && home_is_given(tree->given, name)) ||
           map_get(&tree->known, bytes_of(name)) || is_in_cache(tree, name) ||
           matches(cache_files, path_base(name)) ||
           matches(tree->is_home ? home_caches : git_files, name);
}

/* Each line begins with a path, from the folder that holds the package. */
static void add_installed(Tree *tree, const char *record)
{
    AUTO_ARENA Arena arena = {0};
    Strings lines = text_words(&arena, content_of(&arena, tree, record), "\n");
    VEC_EACH (line, &lines)
        if (text_starts(*line, "../") && tree->arena.total < MOST_BYTES_OF_NAMES) {
            const char *path =
                arena_printf(&arena, "%s/../../%.*s", record, (int)strcspn(*line, ","), *line);
            put(tree, &tree->known, bytes_of(path_normal(&arena, path)));
        }
}

static bool visit(const char *name, const struct stat *info, void *context)
{
    Tree *tree = context;
    const char *base = path_base(name);
    Bytes folder = {name, (size_t)(base - name)};
    if (!S_ISREG(info->st_mode) || map_get(&tree->known, bytes_of(name)))
        return true;
    if (text_ends(name, ".dist-info/RECORD"))
        add_installed(tree, name);
    if (text_equal(base, "CACHEDIR.TAG"))
        put(tree, &tree->tagged, folder);
    else if (text_equal(base, "pyvenv.cfg"))
        put(tree, &tree->environments, folder);
    else if (!is_replaceable(tree, name))
        VEC_PUSH(&tree->arena, &tree->found, arena_strdup(&tree->arena, name));
    return tree->arena.total < MOST_BYTES_OF_NAMES;
}

/* A folder's marker, or a RECORD, may be met after its files, so those are judged again. */
static bool add_tree(Arena *arena, Tree *tree, Strings *files, Error *error)
{
    if (!subtree_walk(tree->top, visit, tree))
        return error_set(error, "its %s is too deep or too full, or cannot be read",
                         tree->is_home ? "home" : "clone");
    strings_sort(&tree->found);
    VEC_EACH (name, &tree->found)
        if (!is_replaceable(tree, *name))
            strings_printf(arena, files, "%s%s", tree->is_home ? "~/" : "", *name);
    return true;
}

bool untracked_find(Arena *arena, const Workspace *workspace, Strings *files, Error *error)
{
    CLEANUP(home_close) Home given = home_open(arena, workspace);
    Tree clone = {.top = workspace->clone}, home = {.top = workspace->home, true, &given};
    const char *argv[] = {"/bin/sh", "-c", list_known};
    AUTO_BUF Buf out = {0};
    if (!agent_cage_ask(workspace, (Strings){argv, ARRAY_LEN(argv)}, &out, &(int){0}, error))
        return false;
    for (const char *line = buf_text(&out); line < buf_text(&out) + out.size;
         line += strlen(line) + 1)
        if (text_starts(line, "H ") || text_starts(line, "M ") || text_starts(line, "? "))
            put(&clone, &clone.known, bytes_of(line + 2));
    buf_free(&out);
    bool ok = add_tree(arena, &clone, files, error) && add_tree(arena, &home, files, error);
    arena_free(&clone.arena);
    arena_free(&home.arena);
    return ok;
}
