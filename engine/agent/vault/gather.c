/* Where the user's secrets are kept. A file that cannot be read holds nothing to find. */
#include "engine/agent/vault/extract.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/secrets/secrets.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 512 * 1024,
    MOST_READ = 4 * 1024 * 1024,
    MOST_ENTRIES = 5000, /* of one walk, which takes the shallowest first */
};

// clang-format off
static const char *const home_files[] = {
    ".netrc", ".git-credentials", ".npmrc", ".yarnrc.yml", ".pypirc", ".cargo/credentials",
    ".cargo/credentials.toml", ".gem/credentials", ".gradle/gradle.properties", ".aws/credentials",
    ".aws/config", ".s3cfg", ".boto", ".docker/config.json", ".kube/config", ".vault-token",
    ".terraformrc", ".terraform.d/credentials.tfrc.json", ".databrickscfg", ".pgpass", ".my.cnf",
    ".cache/huggingface/token", ".huggingface/token", ".kaggle/kaggle.json", ".env",
    ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
    ".gemini/.env", ".aider.conf.yml", ".local/share/opencode/auth.json",
};

static const char *const config_files[] = {
    "gh/hosts.yml", "hub", "glab-cli/config.yml", "git/credentials", "pip/pip.conf",
    "pypoetry/auth.toml", "containers/auth.json", "gcloud/application_default_credentials.json",
    "rclone/rclone.conf", "sops/age/keys.txt", "github-copilot/apps.json",
    "github-copilot/hosts.json", "cursor/auth.json",
};

static const char *const file_variables[] = {
    "NETRC", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS",
    "NPM_CONFIG_USERCONFIG",
};

static const char *const templates[] = {".env.example", ".env.sample", ".env.template", ".env.dist"};
static const char *const unwalked[] = {".git", "node_modules", "site-packages", "__pycache__"};
// clang-format on

typedef struct {
    Vault *vault;
    const Policy *policy;
    Arena arena;
    size_t read;
} Gather;

/* Opening does not wait, should it be a pipe. */
static bool read_regular(Gather *gather, const char *path, Buf *text)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
        gather->read > MOST_READ)
        return false;
    gather->read += (size_t)status.st_size;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd >= 0 && fd_read_all(fd, LARGEST_FILE, text);
}

static void take_file(Gather *gather, const char *path, Source source)
{
    AUTO_BUF Buf text = {0};
    if (!read_regular(gather, path, &text))
        return;
    const char *home = gather->policy->places.home;
    bool at_home = path_within(path, home) && !text_equal(home, "/");
    source.vault = gather->vault;
    source.what = arena_printf(&gather->vault->arena, "a secret from %s%s", at_home ? "~" : "",
                               at_home ? path + strlen(home) : path);
    extract_file(&source, path, buf_text(&text));
}

static void take_files(Gather *gather, const char *folder, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        take_file(gather, path_join(&gather->arena, folder, names[i]), (Source){0});
}

static bool is_token(const Policy *policy, const char *name)
{
    VEC_EACH (line, &policy->egress_tokens)
        if (text_starts(*line, name) && (*line)[strlen(name)] == ' ')
            return true;
    return false;
}

static void take_environment(Gather *gather)
{
    for (char **entry = environ; *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (!sign || strlen(sign + 1) < SHORTEST_VALUE)
            continue;
        const char *name = arena_copy(&gather->arena, *entry, (size_t)(sign - *entry));
        Source source = {gather->vault,
                         arena_printf(&gather->vault->arena, "the value of $%s", name)};
        extract_variable(&source, sign + 1,
                         extract_is_secret(name, sign + 1) || is_token(gather->policy, name));
    }
    for (size_t i = 0; i < ARRAY_LEN(file_variables); i++) {
        const char *path = getenv(file_variables[i]);
        if (path)
            take_file(gather, path, (Source){0});
    }
}

static void take_if_named(Gather *gather, const char *path)
{
    if (secrets_matches(path, &gather->policy->secret_paths))
        take_file(gather, path, (Source){.all_secret = true});
}

static void take_if_key(Gather *gather, const char *path)
{
    if (!text_ends(path, ".pub") && !strstr(path_base(path), "known_hosts"))
        take_file(gather, path, (Source){0});
}

static void take_if_dotenv(Gather *gather, const char *path)
{
    take_if_named(gather, path);
    if (!strstr(path_base(path), ".env") || !secrets_is_path(path_base(path), NULL))
        return;
    AUTO_BUF Buf public = {0};
    const char *folder = path_folder(&gather->arena, path);
    for (size_t i = 0; i < ARRAY_LEN(templates); i++)
        (void)read_regular(gather, path_join(&gather->arena, folder, templates[i]), &public);
    take_file(gather, path, (Source){.template = buf_text(&public)});
}

static bool is_unwalked(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(unwalked); i++)
        if (text_equal(name, unwalked[i]))
            return true;
    return false;
}

/* Links to folders are not followed. */
static void walk(Gather *gather, const char *top, void (*take)(Gather *, const char *))
{
    Strings folders = {0};
    VEC_PUSH(&gather->arena, &folders, top);
    for (size_t next = 0, entries = 0; next < folders.len && entries < MOST_ENTRIES; next++) {
        AUTO_FOLDER DIR *folder = opendir(folders.items[next]);
        /* The top is read to its end, however full. */
        for (const struct dirent *entry;
             (!next || entries < MOST_ENTRIES) && (entry = folder_next(folder));) {
            if (is_unwalked(entry->d_name))
                continue;
            const char *path = path_join(&gather->arena, folders.items[next], entry->d_name);
            if (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)
                VEC_PUSH(&gather->arena, &folders, path);
            if (entry->d_type != DT_DIR)
                take(gather, path);
            entries++;
        }
    }
}

/* A glob that is not absolute is looked for in the repository. */
static void take_policy_paths(Gather *gather)
{
    VEC_EACH (glob, &gather->policy->secret_paths) {
        if (**glob != '/')
            continue;
        size_t fixed = strcspn(*glob, "*?[");
        const char *top = arena_copy(&gather->arena, *glob, fixed);
        take_if_named(gather, top);
        walk(gather, (*glob)[fixed] ? path_folder(&gather->arena, top) : top, take_if_named);
    }
}

static void take_public(Gather *gather, const char *path)
{
    AUTO_BUF Buf text = {0};
    if (read_regular(gather, path, &text))
        buf_printf(&gather->vault->public, "%s\n", buf_text(&text));
}

/* These have a budget of their own, so that they cannot crowd a secret out. */
static void take_public_paths(Gather *gather)
{
    VEC_EACH (path, &gather->policy->not_secret) {
        take_public(gather, *path);
        walk(gather, *path, take_public);
    }
    gather->read = 0;
}

Vault *vault_gather(const Policy *policy, const char *repo)
{
    Gather gather = {mem_alloc(sizeof(Vault)), policy};
    const Places *places = &policy->places;
    take_public_paths(&gather);
    take_environment(&gather);
    take_files(&gather, places->home, home_files, ARRAY_LEN(home_files));
    take_files(&gather, path_folder(&gather.arena, places->config), config_files,
               ARRAY_LEN(config_files));
    walk(&gather, path_join(&gather.arena, places->home, ".ssh"), take_if_key);
    if (repo)
        walk(&gather, repo, take_if_dotenv);
    take_policy_paths(&gather);
    arena_free(&gather.arena);
    return gather.vault;
}
