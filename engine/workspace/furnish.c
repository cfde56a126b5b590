#include "engine/workspace/furnish.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/egress/placeholders.h"
#include "engine/egress/scrub.h"
#include "engine/egress/sign_in.h"
#include "engine/git/git.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/variables.h"
#include "engine/workspace/agent_settings.h"
#include "engine/workspace/home.h"

#include <sys/stat.h>

#define GIT_IGNORE ".config/git/ignore"

enum { MOST_ENTRIES = 5000, MOST_BYTES = 32 * 1024 * 1024, DEEPEST = 10, MOST_NAMED = 3 };

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    Home home;
    Vault *vault;
    Furnished *result;
    Strings left_out;
    size_t entries, bytes;
    const KnownAgent *agent;
    const char *source; /* the user's folder of that agent */
} Furnisher;

/* Its data is NULL if there is no such file. */
static Bytes content_of(Furnisher *furnisher, const char *path, size_t limit)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return (Bytes){0};
    Bytes content = file_content(furnisher->arena, path, limit);
    if (!content.data)
        strings_add_once(furnisher->arena, &furnisher->left_out, path);
    return content;
}

static Bytes users_file(Furnisher *furnisher, const char *name)
{
    return content_of(furnisher, path_join(furnisher->arena, furnisher->source, name),
                      HOME_LARGEST_FILE);
}

static void give(Furnisher *furnisher, const char *name, Bytes content, mode_t mode)
{
    if (!content.data || !home_give(&furnisher->home, name, content, mode))
        strings_printf(furnisher->arena, &furnisher->left_out, "~/%s", name);
}

/* Settings name hooks and other files by their paths in the user's folder. */
static void give_agent(Furnisher *furnisher, const char *name, Bytes content, mode_t mode)
{
    Arena *arena = furnisher->arena;
    const char *folder = furnisher->agent->folder;
    if (content.data && text_valid_size(content) == content.size)
        content = text_replace(arena, content, bytes_of(path_join(arena, furnisher->source, "")),
                               arena_printf(arena, "%s/%s/", furnisher->workspace->home, folder));
    give(furnisher, path_join(arena, folder, name), content, mode);
}

typedef Bytes Scrub(Arena *arena, const Vault *vault, Bytes text);

/* Links are followed, as people keep their settings elsewhere, but not to a file of secrets. */
static void give_tree(Furnisher *furnisher, const char *path, Scrub *scrub, int depth)
{
    Arena *arena = furnisher->arena;
    const char *name = path + strlen(furnisher->source) + 1, *real = file_real_path(arena, path);
    struct stat info;
    if (!real || stat(real, &info) != 0 ||
        secrets_is_path(real, &furnisher->workspace->policy->secret_paths) ||
        text_is_among(path_base(path), ".git .system .venv node_modules __pycache__"))
        return;
    if (depth > DEEPEST || ++furnisher->entries > MOST_ENTRIES ||
        (furnisher->bytes += S_ISREG(info.st_mode) && info.st_size <= HOME_LARGEST_FILE
                                 ? (size_t)info.st_size
                                 : 0) > MOST_BYTES) {
        VEC_PUSH(arena, &furnisher->left_out, path);
        return;
    }
    Bytes content = users_file(furnisher, name);
    if (path_matches_any(name, "*.json agents/*.toml"))
        scrub = scrub_settings;
    if (content.data)
        give_agent(furnisher, name, scrub(arena, furnisher->vault, content),
                   info.st_mode & S_IXUSR ? 0700 : 0600);
    AUTO_FOLDER DIR *folder = S_ISDIR(info.st_mode) ? opendir(path) : NULL;
    FOLDER_EACH (entry, folder)
        give_tree(furnisher, path_join(arena, path, entry->d_name), scrub, depth + 1);
}

static void give_matching(Furnisher *furnisher, const char *globs, Scrub *scrub)
{
    Strings each = text_words(furnisher->arena, globs, " ");
    VEC_EACH (glob, &each) {
        Strings paths = folder_matching(furnisher->arena, furnisher->source, *glob);
        VEC_EACH (path, &paths)
            give_tree(furnisher, *path, scrub, 0);
    }
}

/* What the user has set comes first. */
static void take_variables(Furnisher *furnisher)
{
    static Pattern setting = {"(?m)^[ \\t]*+#[^\\n]*+(*SKIP)(*F)|"
                              "\\b([A-Z_]++)\"?[ \\t]*+[:=][ \\t]*+[\"']?([\\w.~+/=-]++)"};
    Arena *arena = furnisher->arena;
    const KnownAgent *agent = furnisher->agent;
    Bytes rest = users_file(furnisher, agent->key_file);
    Strings keys = {0};
    strings_add_words(arena, &keys, known_agent_hosts(agent)->variables);
    for (PatternMatch match; rest.data && pattern_take(&setting, &rest, &match);) {
        const char *name = arena_text(arena, match.group[1]);
        const char *value = arena_text(arena, match.group[2]);
        if (!text_equal(value, "null") &&
            (strings_contain(&keys, name) || text_is_among(name, agent->passed)))
            setenv(name, value, false);
    }
    Strings passed = text_words(arena, agent->passed, " ");
    VEC_EACH (name, &passed) {
        const char *entry = arena_printf(arena, "%s=%s", *name, text_or_empty(getenv(*name)));
        if (getenv(*name) && !variables_is_secret(entry))
            VEC_PUSH(arena, &furnisher->result->variables, entry);
    }
    Strings own = text_words(arena, agent->environment, " ");
    strings_add_all(arena, &furnisher->result->variables, &own);
}

/* Claude Code keeps its first answers, its MCP servers and a key from its console in one file. */
static void give_claude_state(Furnisher *furnisher)
{
    Arena *arena = furnisher->arena;
    const char *folder = text_or_null(getenv(furnisher->agent->variable))
                             ? furnisher->source
                             : furnisher->workspace->policy->places.home;
    Bytes text = content_of(furnisher, path_join(arena, folder, ".claude.json"), MOST_BYTES);
    AUTO_JSON json_t *users = text.data ? json_load_bounded(text, 0, NULL) : NULL;
    if (json_text_at(users, "primaryApiKey"))
        setenv("ANTHROPIC_API_KEY", json_text_at(users, "primaryApiKey"), false);
    give(furnisher, ".claude.json",
         agent_settings_claude_state(arena, furnisher->vault, furnisher->workspace, users), 0600);
}

static SignedIn give_sign_in(Furnisher *furnisher)
{
    Arena *arena = furnisher->arena;
    const KnownAgent *agent = furnisher->agent;
    const Policy *policy = furnisher->workspace->policy;
    const char *const *key = known_agent_hosts(agent)->variables;
    while (*key && !text_or_null(getenv(*key)))
        key++;
    AUTO_SIGN_IN SignIn sign_in = {0};
    bool subscribes =
        known_agent_is_allowed(agent, policy) && sign_in_read(arena, agent, policy, &sign_in);
    /* Codex reads a key only from its file. */
    AUTO_JSON json_t *file =
        subscribes ? sign_in_for_cage(&sign_in)
        : *key && agent->id == AGENT_CODEX
            ? json_pack("{ss}", "OPENAI_API_KEY", placeholders_named(arena, *key))
            : NULL;
    AUTO_FREE char *text = file ? json_compact(file) : NULL;
    const char *name = path_join(arena, agent->folder, agent->sign_in.file);
    if (text && !home_give_anew(&furnisher->home, name, bytes_of(text)))
        strings_printf(arena, &furnisher->left_out, "~/%s", name);
    return subscribes ? SIGNED_IN_BY_SUBSCRIPTION : *key ? SIGNED_IN_BY_KEY : SIGNED_OUT;
}

static SignedIn furnish_agent(Furnisher *furnisher, const KnownAgent *agent)
{
    Arena *arena = furnisher->arena;
    const Workspace *workspace = furnisher->workspace;
    furnisher->agent = agent;
    furnisher->source = known_agent_folder(arena, agent, workspace->policy);
    take_variables(furnisher);
    if (agent->id == AGENT_CLAUDE)
        give_claude_state(furnisher);
    SignedIn signed_in = give_sign_in(furnisher);
    Bytes users = users_file(furnisher, agent->settings);
    users = scrub_settings(arena, furnisher->vault, users.data ? users : bytes_of(""));
    give_agent(furnisher, agent->settings,
               users.data ? agent_settings_for_cage(arena, agent, workspace, signed_in, users)
                          : users,
               0600);
    give_matching(furnisher, agent->more_settings, scrub_settings);
    give_matching(furnisher, agent->instructions, scrub_text);
    home_take_back(&furnisher->home, agent->folder);
    return signed_in;
}

/* Where git inside looks without being told. */
static void give_git_ignore(Furnisher *furnisher)
{
    Arena *arena = furnisher->arena;
    const Workspace *workspace = furnisher->workspace;
    AUTO_ERROR Error unset = {0};
    Strings named = {0};
    git_call_lines(arena, &(GitCall){.as_configured = true},
                   GIT_WORDS("config", "--path", "--get", "core.excludesFile"), &named, &unset);
    const char *config = path_folder(arena, workspace->policy->places.config);
    const char *path = named.len ? path_join(arena, workspace->repo, named.items[0])
                                 : path_join(arena, config, "git/ignore");
    Bytes content = content_of(furnisher, path, HOME_LARGEST_FILE);
    if (content.data)
        give(furnisher, GIT_IGNORE, secrets_mask(arena, content), 0600);
    home_take_back(&furnisher->home, GIT_IGNORE);
}

bool furnish_home(Arena *arena, const Workspace *workspace, const KnownAgent *named,
                  Furnished *result, Error *error)
{
    const Policy *policy = workspace->policy;
    Furnisher furnisher = {arena, workspace, home_open(arena, workspace), .result = result};
    *result = (Furnished){0};
    give_git_ignore(&furnisher);
    for (const KnownAgent *agent = known_agents; agent < known_agents + KNOWN_AGENTS; agent++) {
        bool is_allowed = known_agent_is_allowed(agent, policy);
        if (named ? agent != named
                  : !is_allowed || !folder_exists(known_agent_folder(arena, agent, policy)))
            continue;
        furnisher.vault = furnisher.vault ? furnisher.vault : vault_gather(policy, workspace->repo);
        /* The proxy tells of a gap, and does not start. */
        if (!vault_gap(furnisher.vault) && furnish_agent(&furnisher, agent) == SIGNED_OUT &&
            named && is_allowed)
            strings_printf(arena, &result->notes,
                           "%s is not signed in. Set %s, or sign in outside the cage, where its "
                           "token stays; a keyring is not read",
                           agent->command, known_agent_hosts(agent)->variables[0]);
    }
    if (furnisher.left_out.len)
        strings_printf(arena, &result->notes,
                       "the agent goes without %s: too large, not free of secrets, or not to be "
                       "read or written",
                       text_some_of(arena, furnisher.left_out, MOST_NAMED));
    bool saved = home_save(&furnisher.home, error);
    home_close(&furnisher.home);
    vault_free(furnisher.vault);
    return saved;
}
