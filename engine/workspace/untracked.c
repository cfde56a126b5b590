#include "engine/workspace/untracked.h"

#include "engine/base/map.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/workspace/cage.h"

enum { LONGEST_LIST = 256 * 1024 * 1024, MOST_BYTES_OF_NAMES = 256 * 1024 * 1024 };

// clang-format off
/* What tools make again by themselves, wherever it lies. Not build or dist, where results go too. */
static const char *const cache_names[] = {
    "__pycache__", "node_modules", ".cache", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox",
    ".nox", ".hypothesis", ".eggs", ".coverage", ".eslintcache", ".next", ".nuxt", ".turbo",
    ".svelte-kit", ".parcel-cache", ".pnpm-store", ".ccache", ".zig-cache", "CMakeFiles",
};
static const char *const cache_endings[] = {".pyc", ".o", ".egg-info", ".tsbuildinfo"};
static const char *const home_caches[] = {
    ".npm", ".node-gyp", ".yarn/berry/cache", ".bun/install/cache", ".local/share/pnpm/store",
    ".cargo/registry", ".cargo/git", ".cargo/.package-cache", ".cargo/.global-cache", ".rustup",
    "go/pkg", ".config/go/telemetry", ".m2/repository", ".gradle/caches", ".gradle/wrapper",
    ".nuget/packages", ".lesshst", ".wget-hsts",
};

/* Of the folder that holds a pyvenv.cfg, which may be the clone itself. */
static const char environment_parts[] = " bin lib lib64 include share etc pyvenv.cfg .gitignore ";
// clang-format on

/* Each name has a tag before it. What a failure leaves out counts as a leftover. */
static const char list_known[] =
    "list() { git --git-dir=.git --work-tree=. -c core.fsmonitor=false ls-files -zv \"$@\"; }; "
    "list --recurse-submodules; list --others --exclude-standard";

typedef struct {
    Arena arena;
    bool is_home;
    Map known;                /* files whose changes git reports */
    Map tagged, environments; /* folders, each with its last slash */
    Strings found;
} Tree;

static void put(Tree *tree, Map *map, Bytes key)
{
    *map_put(&tree->arena, map, arena_bytes(&tree->arena, key)) = tree;
}

static bool is_cache_name(const char *part)
{
    for (size_t i = 0; i < ARRAY_LEN(cache_names); i++)
        if (text_equal(part, cache_names[i]))
            return true;
    for (size_t i = 0; i < ARRAY_LEN(cache_endings); i++)
        if (text_ends(part, cache_endings[i]))
            return true;
    return false;
}

static bool is_cache(const Tree *tree, const char *name)
{
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; tree->is_home && i < ARRAY_LEN(home_caches); i++)
        if (path_within(name, home_caches[i]))
            return true;
    for (const char *at = name; *at; at += *at == '/') {
        Bytes folder = {name, (size_t)(at - name)};
        const char *part = arena_copy(&arena, at, strcspn(at, "/"));
        if (is_cache_name(part) || (folder.size && map_get(&tree->tagged, folder)) ||
            (map_get(&tree->environments, folder) && text_is_among(part, environment_parts)))
            return true;
        at += strlen(part);
    }
    return false;
}

/* What CageCheck or git has put there. A submodule's .git is a file that names its folder. */
static bool is_given(const Tree *tree, const char *name, const struct stat *info)
{
    if (tree->is_home)
        return text_equal(name, ".profile") && info->st_size == strlen(WORKSPACE_PROFILE);
    return path_within(name, ".git") || text_equal(path_base(name), ".git") ||
           map_get(&tree->known, bytes_of(name));
}

static bool visit(const char *name, const struct stat *info, void *context)
{
    Tree *tree = context;
    const char *base = path_base(name);
    Bytes folder = {name, (size_t)(base - name)};
    if (!S_ISREG(info->st_mode) || is_given(tree, name, info))
        return true;
    if (text_equal(base, "CACHEDIR.TAG"))
        put(tree, &tree->tagged, folder);
    else if (text_equal(base, "pyvenv.cfg"))
        put(tree, &tree->environments, folder);
    else if (!is_cache(tree, name))
        VEC_PUSH(&tree->arena, &tree->found, arena_strdup(&tree->arena, name));
    return tree->arena.total < MOST_BYTES_OF_NAMES;
}

/* A folder's marker may be met after its files, so those are judged again. */
static bool add_tree(Arena *arena, Tree *tree, const char *top, Strings *files, Error *error)
{
    if (!subtree_walk(top, visit, tree))
        return error_set(error, "its %s is too deep or too full, or cannot be read",
                         tree->is_home ? "home" : "clone");
    strings_sort(&tree->found);
    VEC_EACH (name, &tree->found)
        if (!is_cache(tree, *name))
            VEC_PUSH(arena, files, arena_printf(arena, "%s%s", tree->is_home ? "~/" : "", *name));
    return true;
}

static bool ask_known(Tree *clone, const Workspace *workspace, const Policy *policy, Error *error)
{
    AUTO_BUF Buf out = {0};
    int exit;
    if (!agent_cage_ask(workspace, policy, (const char *[]){"/bin/sh", "-c", list_known, NULL},
                        LONGEST_LIST, &out, &exit, error))
        return false;
    for (const char *line = buf_text(&out); line < buf_text(&out) + out.size;
         line += strlen(line) + 1)
        if (text_starts(line, "H ") || text_starts(line, "M ") || text_starts(line, "? "))
            put(clone, &clone->known, bytes_of(line + 2));
    return true;
}

bool untracked_find(Arena *arena, const Workspace *workspace, const Policy *policy, Strings *files,
                    Error *error)
{
    Tree clone = {0}, home = {.is_home = true};
    bool ok = ask_known(&clone, workspace, policy, error) &&
              add_tree(arena, &clone, workspace->clone, files, error) &&
              add_tree(arena, &home, workspace->home, files, error);
    arena_free(&clone.arena);
    arena_free(&home.arena);
    return ok;
}
