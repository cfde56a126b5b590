/* The caches of common tools, where each tool's own manual puts them. */
#include "engine/base/folder.h"
#include "engine/command/presets.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const ShippedPreset presets_shipped[] = {
    {"pip", "pip's cache, and the variables that name its indexes",
     .secrets = "PIP_INDEX_URL PIP_EXTRA_INDEX_URL"},
    {"uv", "uv's cache, and the variables that name its indexes",
     .secrets = "UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL"},
    {"npm", "npm's cache and logs, and its .npmrc files and tokens",
     .secrets = "~/.npmrc ./.npmrc NPM_TOKEN NODE_AUTH_TOKEN"},
    {"cargo", "Cargo's registry and git caches, and their locks"},
    {"go", "Go's build, module and checksum caches"},
    /* Without it, each __pycache__ beside a test would be a refusal. */
    {"pytest", "the project's .pytest_cache", "PYTHONDONTWRITEBYTECODE"},
    {"claude", "Claude Code's folder, with its settings, and its sign-in", "DISABLE_AUTOUPDATER",
     "~/.claude.json ~/.claude/.credentials.json ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN "
     "CLAUDE_CODE_OAUTH_TOKEN"},
    {"codex", "Codex's folder, with its settings, and its sign-in",
     .secrets = "~/.codex/auth.json OPENAI_API_KEY CODEX_API_KEY"},
    {"gemini", "Gemini CLI's folder, with its settings, and its sign-in",
     .secrets = "~/.gemini/oauth_creds.json ~/.gemini/.env GEMINI_API_KEY GOOGLE_API_KEY"},
    {"cursor", "the folders of Cursor's agent, with its settings, and its sign-in",
     .secrets = "~/.config/cursor/auth.json CURSOR_API_KEY"},
    {0},
};

typedef enum {
    FROM_PATH,     /* a variable; it may be relative or begin with ~ */
    FROM_ABSOLUTE, /* a variable that counts only if it is absolute */
    FROM_LIST,     /* the same, with colons between paths, of which the first counts */
    FROM_HOME,
    FROM_PYTEST_ROOT,
} Source;

typedef struct {
    Source source;
    const char *variable;
    const char *below; /* NULL ends a row's choices */
} Choice;

// clang-format off
#define AT_HOME(below) {FROM_HOME, NULL, below}
#define IN_CACHE(below) {FROM_ABSOLUTE, "XDG_CACHE_HOME", below}, AT_HOME(".cache/" below)
#define IN_CONFIG(below) {FROM_ABSOLUTE, "XDG_CONFIG_HOME", below}, AT_HOME(".config/" below)
#define IN_CARGO(below) {FROM_PATH, "CARGO_HOME", below}, AT_HOME(".cargo/" below)
#define IN_GOPATH(below) {FROM_LIST, "GOPATH", below}, AT_HOME("go/" below)

/* Of each row's choices, the first that has a value counts. */
static const struct {
    const char *preset;
    CacheKind kind;
    Choice choices[4];
} caches[] = {
    {"pip", CACHE_FOLDER, {{FROM_PATH, "PIP_CACHE_DIR", "."}, IN_CACHE("pip")}},
    {"npm", CACHE_FOLDER, {{FROM_PATH, "npm_config_cache", "."},
                           {FROM_PATH, "NPM_CONFIG_CACHE", "."}, AT_HOME(".npm")}},
    {"uv", CACHE_FOLDER, {{FROM_PATH, "UV_CACHE_DIR", "."}, IN_CACHE("uv")}},
    {"cargo", CACHE_FOLDER, {IN_CARGO("registry")}},
    {"cargo", CACHE_FOLDER, {IN_CARGO("git")}},
    {"cargo", CACHE_FILE, {IN_CARGO(".package-cache")}},
    {"cargo", CACHE_FILE, {IN_CARGO(".package-cache-mutate")}},
    {"cargo", CACHE_FOLDER, {{FROM_PATH, "CARGO_TARGET_DIR", "."}}},
    {"go", CACHE_FOLDER, {{FROM_ABSOLUTE, "GOCACHE", "."}, IN_CACHE("go-build")}},
    {"go", CACHE_FOLDER, {{FROM_ABSOLUTE, "GOMODCACHE", "."}, IN_GOPATH("pkg/mod")}},
    {"go", CACHE_FOLDER, {IN_GOPATH("pkg/sumdb")}},
    {"go", CACHE_FOLDER, {IN_CONFIG("go/telemetry/local")}},
    {"go", CACHE_FOLDER, {IN_CONFIG("go/telemetry/upload")}},
    {"pytest", CACHE_UNTRACKED_FOLDER, {{FROM_PATH, "TOX_ENV_DIR", ".pytest_cache"},
                                        {FROM_PYTEST_ROOT, NULL, ".pytest_cache"}}},
    {"claude", CACHE_FOLDER, {{FROM_PATH, "CLAUDE_CONFIG_DIR", "."}, AT_HOME(".claude")}},
    {"claude", CACHE_JSON_FILE, {{FROM_PATH, "CLAUDE_CONFIG_DIR", ".claude.json"},
                                 AT_HOME(".claude.json")}},
    {"claude", CACHE_FOLDER, {IN_CACHE("claude-cli-nodejs")}},
    {"claude", CACHE_FOLDER, {IN_CACHE("claude")}},
    {"claude", CACHE_FOLDER, {{FROM_ABSOLUTE, "XDG_STATE_HOME", "claude"},
                              AT_HOME(".local/state/claude")}},
    {"codex", CACHE_FOLDER, {{FROM_PATH, "CODEX_HOME", "."}, AT_HOME(".codex")}},
    {"gemini", CACHE_FOLDER, {{FROM_PATH, "GEMINI_CLI_HOME", ".gemini"}, AT_HOME(".gemini")}},
    {"cursor", CACHE_FOLDER, {{FROM_PATH, "CURSOR_CONFIG_DIR", "."}, AT_HOME(".cursor")}},
    {"cursor", CACHE_FOLDER, {IN_CONFIG("cursor")}},
    {"cursor", CACHE_FOLDER, {IN_CACHE("cursor-compile-cache")}},
};
// clang-format on

/* The nearest folder with a file that pytest takes its root from, or else the working folder. */
static const char *pytest_root(Arena *arena, const char *home)
{
    static const char *const marks[] = {"pytest.toml", ".pytest.toml",   "pytest.ini",
                                        ".pytest.ini", "pyproject.toml", "tox.ini",
                                        "setup.cfg",   "setup.py"};
    const char *here = places_absolute(arena, home, ".");
    for (const char *folder = here; folder[1]; folder = path_folder(arena, folder))
        for (size_t at = 0; at < ARRAY_LEN(marks); at++)
            if (folder_has(folder, marks[at]))
                return folder;
    return here;
}

static const char *folder_of(Arena *arena, const char *home, const Choice *choice)
{
    if (!choice->variable)
        return choice->source == FROM_HOME ? home : pytest_root(arena, home);
    const char *value = getenv(choice->variable);
    if (!value || !*value || (choice->source != FROM_PATH && value[0] != '/'))
        return NULL;
    size_t size = strcspn(value, choice->source == FROM_LIST ? ":" : "");
    return places_absolute(arena, home, arena_copy(arena, value, size));
}

/* By the first choice that gives one; or NULL. */
static const char *path_of(Arena *arena, const char *home, const Choice *choice)
{
    for (; choice->below; choice++) {
        const char *folder = folder_of(arena, home, choice);
        if (folder)
            return path_normal(arena, path_join(arena, folder, choice->below));
    }
    return NULL;
}

Strings presets_package_caches(Arena *arena)
{
    const char *home = places_find(arena).home;
    const char *real_home = text_or_empty(file_real_path(arena, home));
    const char *here = text_or_empty(file_real_path(arena, "."));
    Strings found = {0};
    for (size_t at = 0; at < ARRAY_LEN(caches); at++) {
        const char *cache = text_is_among(caches[at].preset, "pip npm uv cargo go")
                                ? path_of(arena, home, caches[at].choices)
                                : NULL;
        cache = cache ? file_real_path(arena, cache) : NULL;
        if (cache && !path_within(real_home, cache) && !path_within(here, cache))
            VEC_PUSH(arena, &found, cache);
    }
    return found;
}

static void add_cache(Arena *arena, Cache cache, Grants *grants)
{
    struct stat status;
    bool there = lstat(cache.path, &status) == 0;
    if (!there)
        VEC_PUSH(arena, &grants->missing, cache);
    /* This kind lies in a project, whose author may have made it a link to anywhere. */
    if (there && cache.kind == CACHE_UNTRACKED_FOLDER && !S_ISDIR(status.st_mode))
        strings_printf(arena, &grants->warnings,
                       "%s is left out: it is a link or a file; remove it", cache.path);
    else
        VEC_PUSH(arena, &grants->allowed, cache.path);
}

bool presets_add_shipped(Arena *arena, const char *name, Grants *grants)
{
    const ShippedPreset *preset = presets_shipped;
    while (preset->name && !text_equal(preset->name, name))
        preset++;
    if (!preset->name)
        return false;
    grants->private_tmp = true;
    if (preset->variable && !getenv(preset->variable))
        VEC_PUSH(arena, &grants->variables, preset->variable);

    const char *home = places_find(arena).home;
    /* The project's author may have made its file a link to any other secret. */
    Strings secrets = text_words(arena, text_or_empty(preset->secrets), " ");
    VEC_EACH (secret, &secrets)
        if (**secret != '.' || !file_read_link(arena, AT_FDCWD, *secret))
            VEC_PUSH(arena, &grants->secrets,
                     **secret == '~' ? places_absolute(arena, home, *secret) : *secret);
    for (size_t at = 0; at < ARRAY_LEN(caches); at++) {
        const char *path =
            text_equal(caches[at].preset, name) ? path_of(arena, home, caches[at].choices) : NULL;
        if (path)
            add_cache(arena, (Cache){path, caches[at].kind}, grants);
    }
    return true;
}

static bool make_cache(Arena *arena, const Cache *cache, Error *error)
{
    if (cache->kind == CACHE_FOLDER)
        return folder_make(cache->path, error);
    /* pytest keeps its cache out of git only if it makes the folder itself. */
    bool ignores = cache->kind == CACHE_UNTRACKED_FOLDER;
    const char *path = ignores ? path_join(arena, cache->path, ".gitignore") : cache->path;
    bool is_json = cache->kind == CACHE_JSON_FILE;
    return folder_make(path_folder(arena, path), error) &&
           (file_create(path,
                        bytes_of(ignores   ? "*\n"
                                 : is_json ? "{}\n"
                                           : ""),
                        is_json ? S_IRUSR | S_IWUSR : DEFFILEMODE, error) ||
            access(path, F_OK) == 0);
}

void presets_prepare(Arena *arena, Grants *grants)
{
    VEC_EACH (cache, &grants->missing) {
        AUTO_ERROR Error error = {0};
        if (!make_cache(arena, cache, &error))
            VEC_PUSH(arena, &grants->warnings, arena_strdup(arena, error.message));
    }
    VEC_EACH (name, &grants->variables)
        setenv(*name, "1", false);
}
