#include "engine/egress/registries.h"

#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <glob.h>
#include <ini.h>
#include <string.h>
#include <sys/wait.h>

enum { LONGEST_ANSWER = 64 * 1024, NOT_FOUND = 127 };

/* From "/", where no repository's configuration applies. The proxy has 20 s to start. */
#define ASK(...)                                                                                   \
    ((const char *const[]){"/usr/bin/env", "-C", "/", "timeout", "15", __VA_ARGS__, NULL})

/* `pip config` shows neither the default index nor where that one keeps its files. */
static const char pip_question[] =
    "from pip._internal.commands import create_command\n"
    "from pip._internal.models.index import PyPI\n"
    "options = create_command('install').parse_args([])[0]\n"
    "urls = [options.index_url, *options.extra_index_urls]\n"
    "usual = any(url.rstrip('/') == PyPI.simple_url for url in urls)\n"
    "print(*urls, '\\n', 'https://' + PyPI.file_storage_domain if usual else '')\n";

/* The tool's own complaint is not repeated: it may quote a password. */
static bool ask(Arena *arena, const char *tool, const char *const *argv, Strings *lines,
                Error *error)
{
    AUTO_BUF Buf answer = {0};
    int status;
    if (!process_run(argv, &answer, LONGEST_ANSWER, &status, error))
        return false;
    *lines = text_words(arena, buf_text(&answer), "\n");
    if (status == 0 && lines->len)
        return true;
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
        error_set(error, "%s is not on PATH; install it", tool);
    else
        error_set(error, "%s does not say which registry it uses; see that it works", tool);
    return false;
}

/* Adds the URL's host, and gives the URL without its user, password and query. */
static const char *add_url(Arena *arena, const char *url, HostVec *hosts, Error *error)
{
    bool secure = text_starts(url, "https://");
    const char *start = secure || text_starts(url, "http://") ? strchr(url, '/') + 2 : "";
    const char *path = start + strcspn(start, "/?#");
    const char *sign = memrchr(start, '@', (size_t)(path - start));
    start = sign ? sign + 1 : start;
    Host host;
    if (!host_read(arena, arena_copy(arena, start, (size_t)(path - start)), &host)) {
        error_set(error, "its tool is set to a registry that is no http or https URL; mend that");
        return NULL;
    }
    url = arena_printf(arena, "%s://%s%.*s", secure ? "https" : "http", host_spell(arena, host),
                       (int)strcspn(path, "?#"), path);
    if (secrets_find(arena, bytes_of(url)).len) {
        error_set(error, "the path of its registry's URL holds a credential; take that out");
        return NULL;
    }
    host.port = host.port ? host.port : secure ? 443 : 80;
    VEC_PUSH(arena, hosts, host);
    return url;
}

static void set(Arena *arena, Registries *found, const char *name, const char *value)
{
    VEC_PUSH(arena, &found->environment, arena_printf(arena, "%s=%s", name, value));
}

static bool add_npm(Arena *arena, Registries *found, Error *error)
{
    Strings lines = {0};
    if (!ask(arena, "npm", ASK("npm", "config", "get", "registry", "--no-update-notifier"), &lines,
             error))
        return false;
    const char *url = add_url(arena, lines.items[0], &found->configured, error);
    if (url)
        set(arena, found, "npm_config_registry", url);
    return url;
}

static bool add_pip(Arena *arena, Registries *found, Error *error)
{
    Strings lines = {0};
    if (!ask(arena, "python3, with pip,", ASK("python3", "-c", pip_question), &lines, error))
        return false;
    AUTO_BUF Buf extra = {0};
    for (size_t line = 0; line < lines.len; line++) {
        Strings urls = text_words(arena, lines.items[line], " ");
        for (size_t i = 0; i < urls.len; i++) {
            const char *url = add_url(arena, urls.items[i], &found->configured, error);
            if (!url)
                return false;
            if (!line && !i)
                set(arena, found, "PIP_INDEX_URL", url);
            else if (!line)
                buf_printf(&extra, "%s%s", extra.size ? " " : "", url);
        }
    }
    if (extra.size)
        set(arena, found, "PIP_EXTRA_INDEX_URL", extra.data);
    return true;
}

static const char *add_go_url(Arena *arena, const char *url, Registries *found, Error *error)
{
    url = strstr(url, "://") ? url : arena_printf(arena, "https://%s", url);
    return add_url(arena, url, &found->configured, error);
}

/* GOPROXY is a list, where "direct" means each module's own host. GOSUMDB is NAME[+KEY] [URL]. */
static bool add_go(Arena *arena, Registries *found, Error *error)
{
    Strings lines = {0};
    if (!ask(arena, "go", ASK("go", "env", "GOPROXY", "GOSUMDB"), &lines, error))
        return false;
    AUTO_BUF Buf proxies = {0};
    Strings entries = text_words(arena, lines.items[0], ",| ");
    VEC_EACH (entry, &entries) {
        bool keyword = text_equal(*entry, "direct") || text_equal(*entry, "off");
        const char *url = keyword ? *entry : add_go_url(arena, *entry, found, error);
        if (!url)
            return false;
        buf_printf(&proxies, "%s%s", proxies.size ? "," : "", url);
    }
    if (!strstr(buf_text(&proxies), "://"))
        return error_set(error, "GOPROXY names no proxy; set one");
    set(arena, found, "GOPROXY", proxies.data);
    Strings sums = text_words(arena, lines.len > 1 ? lines.items[1] : "", " ");
    const char *name = sums.len ? sums.items[0] : "off", *url = "";
    const char *place = sums.len > 1 ? sums.items[1] : arena_copy(arena, name, strcspn(name, "+"));
    if (!text_equal(name, "off") && !(url = add_go_url(arena, place, found, error)))
        return false;
    if (sums.len)
        set(arena, found, "GOSUMDB", sums.len > 1 ? arena_printf(arena, "%s %s", name, url) : name);
    return true;
}

typedef struct {
    Arena *arena;
    const char *mirror; /* the name that a replace-with gives */
    const char *url;    /* that one's index */
} CargoConfig;

/* The lines that matter here are INI as well as TOML, and inih passes over the others. */
static int take_cargo_line(void *context, const char *section, const char *key, const char *value)
{
    CargoConfig *config = context;
    const char *name = strchr(section, '.');
    if (!name || !value || (value[0] != '"' && value[0] != '\''))
        return true;
    value = arena_copy(config->arena, value + 1, strcspn(value + 1, "\"'"));
    if (!config->mirror && text_starts(section, "source.") && text_equal(key, "replace-with"))
        config->mirror = value;
    else if (text_equal(name + 1, config->mirror) &&
             (text_equal(key, "registry") || text_equal(key, "index")))
        config->url = value;
    return true;
}

/* Cargo keeps each index that it has used in a folder named HOST-HASH, with the download URL. */
static void add_cargo_folders(Arena *arena, const char *home, const char *only, Registries *found)
{
    AUTO_ERROR Error passed_over = {0};
    glob_t indexes = {0};
    (void)glob(arena_printf(arena, "%s/registry/index/%s-*/config.json", home, only), 0, NULL,
               &indexes);
    for (size_t i = 0; i < indexes.gl_pathc; i++) {
        AUTO_JSON json_t *config = json_load_file(indexes.gl_pathv[i], 0, NULL);
        const char *downloads = json_text_at(config, "dl");
        const char *folder = path_base(path_folder(arena, indexes.gl_pathv[i]));
        int size = (int)(strrchr(folder, '-') - folder);
        if (downloads && add_url(arena, downloads, &found->downloads, &passed_over))
            add_url(arena, arena_printf(arena, "https://%.*s", size, folder), &found->downloads,
                    &passed_over);
    }
    globfree(&indexes);
}

static bool add_cargo(Arena *arena, Registries *found, Error *error)
{
    const char *home = getenv("CARGO_HOME"), *only = "*";
    home = home && home[0] == '/' ? home : path_join(arena, found->home, ".cargo");
    CargoConfig config = {arena};
    /* Twice, since the mirror may be described before it is named. */
    for (int pass = 0; pass < 2; pass++)
        if (ini_parse(path_join(arena, home, "config"), take_cargo_line, &config) < 0)
            ini_parse(path_join(arena, home, "config.toml"), take_cargo_line, &config);
    if (config.mirror) {
        if (!config.url || !text_starts(config.url, "sparse+"))
            return error_set(error, "cargo is set to a mirror with no sparse+ index; use one");
        const char *url = add_url(arena, config.url + strlen("sparse+"), &found->configured, error);
        if (!url)
            return false;
        set(arena, found, "CARGO_REGISTRIES_MIRROR_INDEX", arena_printf(arena, "sparse+%s", url));
        only = found->configured.items[found->configured.len - 1].name;
    }
    add_cargo_folders(arena, home, only, found);
    return config.mirror || found->downloads.len ||
           error_set(error, "%s shows no registry; run `cargo fetch` once in some project", home);
}

static const struct {
    const char *list;
    bool (*add)(Arena *arena, Registries *found, Error *error);
} ecosystems[] = {{"@pip", add_pip}, {"@npm", add_npm}, {"@cargo", add_cargo}, {"@go", add_go}};

bool registries_add(Arena *arena, const char *list, Registries *found, Error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(ecosystems); i++)
        if (text_equal(list, ecosystems[i].list) && !ecosystems[i].add(arena, found, error))
            return error_set(error,
                             "the policy allows %s, but %s, or allow the registry's hosts by name "
                             "in place of the list",
                             list, error->message);
    return true;
}
