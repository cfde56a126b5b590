/* Where the user's secrets are kept. Whatever may hold one and cannot be read is a gap. */
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/vault/extract.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MB = 1024 * 1024,
    MOST_READ = 64 * MB,
    MOST_PUBLIC = 4 * MB,
    MOST_ENTRIES = 2000000,
};

static const char home_files[] =
    ".netrc .git-credentials .npmrc .yarnrc.yml .pypirc .cargo/credentials .cargo/credentials.toml "
    ".gem/credentials .gradle/gradle.properties .aws/credentials .aws/config .s3cfg .boto "
    ".docker/config.json .kube/config .vault-token .terraformrc .terraform.d/credentials.tfrc.json "
    ".databrickscfg .pgpass .my.cnf .cache/huggingface/token .huggingface/token "
    ".kaggle/kaggle.json .env .claude/.credentials.json .claude.json .codex/auth.json "
    ".gemini/oauth_creds.json .gemini/.env .aider.conf.yml .local/share/opencode/auth.json";
static const char config_files[] =
    "gh/hosts.yml hub glab-cli/config.yml git/credentials pip/pip.conf pypoetry/auth.toml "
    "containers/auth.json gcloud/application_default_credentials.json rclone/rclone.conf "
    "sops/age/keys.txt github-copilot/apps.json github-copilot/hosts.json cursor/auth.json";
static const char *const file_variables[] = {"NETRC", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE",
                                             "GOOGLE_APPLICATION_CREDENTIALS",
                                             "NPM_CONFIG_USERCONFIG"};
static const char *const templates[] = {".env.example", ".env.sample", ".env.template",
                                        ".env.dist"};
static const char unwalked[] = ".git node_modules site-packages __pycache__";

typedef struct {
    Vault *vault;
    const Policy *policy;
    Arena arena;
    size_t room;    /* bytes that may still be read */
    size_t entries; /* of folders, so far */
} Gather;

typedef void Take(Gather *gather, const char *path);

static const char *shown(Gather *gather, const char *path)
{
    const char *home = gather->policy->places.home;
    bool at_home = path_within(path, home) && !text_equal(home, "/");
    return at_home ? arena_printf(&gather->arena, "~%s", path + strlen(home)) : path;
}

/* The first one stands. */
static void leave_gap(Gather *gather, const char *path, const char *cause)
{
    Vault *vault = gather->vault;
    if (!vault->gap && !path_within_any(path, &gather->policy->not_secret))
        vault->gap = arena_printf(&vault->arena,
                                  "%s cannot be searched for your secrets (%s); mend that, or name "
                                  "it as not_secret under [egress]",
                                  shown(gather, path), cause);
}

/* By the nearest part of the path that can be seen. */
static bool is_anothers(Gather *gather, const char *path)
{
    struct stat status;
    while (stat(path, &status) != 0) {
        const char *above = path_folder(&gather->arena, path);
        if (text_equal(above, path))
            return false;
        path = above;
    }
    return status.st_uid != geteuid();
}

/* What another user keeps from this one, as a container does its volume, is no secret of this
 * one's, unless the policy says so. Returns false. */
static bool note_failure(Gather *gather, const char *path)
{
    int cause = errno;
    bool foreign = cause == EACCES && is_anothers(gather, path) &&
                   !secrets_matches(path, &gather->policy->secret_globs);
    if (cause != ENOENT && cause != ENOTDIR && cause != ELOOP && !foreign)
        leave_gap(gather, path,
                  cause == EFBIG ? "the files with secrets hold over 64 MB" : strerror(cause));
    return false;
}

/* Appends a file, and nothing of any other kind. Opening does not wait, should it become a pipe. */
static bool read_regular(Gather *gather, const char *path, Buf *bytes)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return true;
    if ((size_t)status.st_size > gather->room) {
        errno = EFBIG;
        return false;
    }
    gather->room -= (size_t)status.st_size;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd >= 0 && fd_read_all(fd, MOST_READ, bytes);
}

/* Out of UTF-16, as PowerShell saves a file, and with no NUL to end it early. */
static const char *as_text(Buf *bytes)
{
    const char *start = buf_text(bytes);
    AUTO_BUF Buf narrow = {0};
    if ((text_starts(start, "\xff\xfe") || text_starts(start, "\xfe\xff")) &&
        text_convert(&narrow, "UTF-8", buf_bytes(bytes), "UTF-16") == bytes->size) {
        buf_resize(bytes, 0);
        buf_add(bytes, buf_text(&narrow), narrow.size);
    }
    for (size_t at = 0; at < bytes->size; at++)
        if (!bytes->data[at])
            bytes->data[at] = '\n';
    return buf_text(bytes) +
           (text_starts(buf_text(bytes), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

static void take_file(Gather *gather, const char *path, SecretSource source)
{
    Vault *vault = gather->vault;
    AUTO_BUF Buf bytes = {0};
    if (vault->gap || !(read_regular(gather, path, &bytes) || note_failure(gather, path)))
        return;
    source.vault = vault;
    source.what = arena_printf(&vault->arena, "a secret from %s", shown(gather, path));
    extract_file(&source, path, as_text(&bytes));
    if (vault->count > MOST_VALUES)
        leave_gap(gather, path, "the files with secrets hold over 100,000 values");
}

static void take_files(Gather *gather, const char *folder, const char *list)
{
    Strings names = text_words(&gather->arena, list, " ");
    VEC_EACH (name, &names)
        take_file(gather, path_join(&gather->arena, folder, *name), (SecretSource){0});
}

static void take_environment(Gather *gather)
{
    for (char **entry = environ; *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (!sign || strlen(sign + 1) < SHORTEST_VALUE)
            continue;
        const char *name = arena_copy(&gather->arena, *entry, (size_t)(sign - *entry));
        SecretSource source = {gather->vault,
                               arena_printf(&gather->vault->arena, "the value of $%s", name)};
        bool secret = extract_is_secret(name, sign + 1);
        VEC_EACH (line, &gather->policy->egress_tokens)
            secret |= text_starts(*line, name) && (*line)[strlen(name)] == ' ';
        extract_variable(&source, sign + 1, secret);
    }
    for (size_t i = 0; i < ARRAY_LEN(file_variables); i++) {
        /* KUBECONFIG is a list. Some put a file's contents where its path belongs. */
        const char *value = text_or_empty(getenv(file_variables[i]));
        Strings paths = text_words(&gather->arena, value, ":");
        if (paths.len > 1)
            VEC_PUSH(&gather->arena, &paths, value);
        VEC_EACH (path, &paths)
            if (access(*path, F_OK) == 0 || errno != ENAMETOOLONG)
                take_file(gather, *path, (SecretSource){0});
    }
}

static void take_named(Gather *gather, const char *path)
{
    take_file(gather, path, (SecretSource){.all_secret = true});
}

static void take_if_named(Gather *gather, const char *path)
{
    if (secrets_matches(path, &gather->policy->secret_globs))
        take_named(gather, path);
}

static void take_if_key(Gather *gather, const char *path)
{
    if (!text_ends(path, ".pub") && !strstr(path_base(path), "known_hosts"))
        take_file(gather, path, (SecretSource){0});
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
    take_file(gather, path, (SecretSource){.template = buf_text(&public)});
}

/* False at the end of the folder, or if the rest of it cannot be read. */
static bool next_entry(Gather *gather, DIR *folder, const char *path, const struct dirent **entry)
{
    if (gather->entries++ >= MOST_ENTRIES) {
        leave_gap(gather, path, "the folders to search have over 2,000,000 entries");
        return false;
    }
    *entry = folder_next(folder);
    return *entry || (errno && note_failure(gather, path));
}

static bool is_folder(const struct dirent *entry, const char *path)
{
    struct stat status;
    return entry->d_type == DT_UNKNOWN ? lstat(path, &status) == 0 && S_ISDIR(status.st_mode)
                                       : entry->d_type == DT_DIR;
}

/* Each folder once, and not the home or one above it, which would be nearly everything. */
static bool follows_link(Gather *gather, Map *followed, const struct dirent *entry,
                         const char *path)
{
    const char *real = entry->d_type != DT_REG && folder_exists(path)
                           ? file_real_path(&gather->arena, path)
                           : NULL;
    const char *home = real ? file_real_path(&gather->arena, gather->policy->places.home) : NULL;
    return real && !(home && path_within(home, real)) &&
           map_add(&gather->arena, followed, bytes_of(real));
}

static Take take_public;

/* `top` may be a file. Below it, no folder is entered that the policy calls public, and no link to
 * a folder makes that public. */
static void walk(Gather *gather, const char *top, Take *take)
{
    Map followed = {0};
    Strings folders = {0};
    VEC_PUSH(&gather->arena, &folders, top);
    if (!folder_exists(top))
        take(gather, top);
    for (size_t next = 0; next < folders.len && gather->entries <= MOST_ENTRIES; next++) {
        AUTO_ARENA Arena paths = {0};
        const char *inside = folders.items[next];
        AUTO_FOLDER DIR *folder = opendir(inside);
        for (const struct dirent *entry; next_entry(gather, folder, inside, &entry);) {
            const char *path = path_join(&paths, inside, entry->d_name);
            if (!is_folder(entry, path) &&
                (take == take_public || !follows_link(gather, &followed, entry, path)))
                take(gather, path);
            else if (!text_is_among(entry->d_name, unwalked) &&
                     !strings_contain(&gather->policy->not_secret, path))
                VEC_PUSH(&gather->arena, &folders, arena_strdup(&gather->arena, path));
        }
    }
}

/* Lists only the folders that the rest of the glob can lead through. */
static void take_glob(Gather *gather, const char *path, const char *glob)
{
    AUTO_ARENA Arena arena = {0};
    glob += strspn(glob, "/");
    const char *part = text_until(&arena, glob, "/"), *rest = glob + strlen(part);
    if (!*part || text_equal(part, "**")) {
        walk(gather, path, *part ? take_if_named : take_named);
    } else if (!strpbrk(part, "*?[\\")) {
        take_glob(gather, path_join(&arena, path, part), rest);
    } else {
        AUTO_FOLDER DIR *folder = opendir(path);
        for (const struct dirent *entry; next_entry(gather, folder, path, &entry);)
            if (fnmatch(part, entry->d_name, 0) == 0)
                take_glob(gather, path_join(&arena, path, entry->d_name), rest);
    }
}

static void take_public(Gather *gather, const char *path)
{
    AUTO_BUF Buf bytes = {0};
    if (read_regular(gather, path, &bytes) && bytes.size)
        buf_printf(&gather->vault->public, "%s\n", as_text(&bytes));
}

void vault_add_file(Vault *vault, const Policy *policy, const char *path)
{
    Gather gather = {vault, policy, .room = MOST_READ};
    take_named(&gather, path);
    arena_free(&gather.arena);
}

Vault *vault_gather(const Policy *policy, const char *repo)
{
    /* What is public has a budget of its own, so that it cannot crowd a secret out. */
    Gather gather = {mem_alloc(sizeof(Vault)), policy, .room = MOST_PUBLIC};
    VEC_EACH (path, &policy->not_secret)
        walk(&gather, *path, take_public);
    gather.room = MOST_READ;
    gather.entries = 0;
    take_environment(&gather);
    take_files(&gather, policy->places.home, home_files);
    take_files(&gather, path_folder(&gather.arena, policy->places.config), config_files);
    walk(&gather, path_join(&gather.arena, policy->places.home, ".ssh"), take_if_key);
    if (repo)
        walk(&gather, repo, take_if_dotenv);
    /* A glob that is not absolute has been looked for in the repository. */
    VEC_EACH (glob, &policy->secret_globs)
        if (**glob == '/')
            take_glob(&gather, "/", *glob);
    arena_free(&gather.arena);
    return gather.vault;
}
