#include "engine/egress/registries.h"

#include "engine/base/folder.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <ini.h>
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
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
        return error_set(error, "%s is not on PATH; install it", tool);
    return (status == 0 && lines->len) ||
           error_set(error, "%s does not say which registry it uses; see that it works", tool);
}

/* Adds the URL's host, and leaves the URL without its user, password and query. */
static bool add_url(Arena *arena, const char **url, HostVec *hosts, Error *error)
{
    static Pattern form = {"^http(s?)://(?:[^/?#]*@)?([^/?#]*)([^?#]*)"};
    Bytes text = bytes_of(*url);
    PatternMatch match;
    Host host;
    if (!pattern_take(&form, &text, &match) ||
        !host_read(arena, arena_text(arena, match.group[2]), &host))
        return error_set(error,
                         "its tool is set to a registry that is no http or https URL; mend that");
    bool secure = match.group[1].size;
    *url = arena_printf(arena, "http%s://%s%s", secure ? "s" : "", host_spell(arena, host),
                        arena_text(arena, match.group[3]));
    if (secrets_find(arena, bytes_of(*url)).len)
        return error_set(error, "the path of its registry's URL holds a credential; take that out");
    host.port = host.port ? host.port : secure ? HTTPS_PORT : HTTP_PORT;
    VEC_PUSH(arena, hosts, host);
    return true;
}

static void set(Registries *found, const char *name, const char *value)
{
    strings_printf(found->arena, &found->environment, "%s=%s", name, value);
}

static bool add_npm(Arena *arena, Registries *found, Error *error)
{
    Strings lines = {0};
    if (!ask(arena, "npm", ASK("npm", "config", "get", "registry", "--no-update-notifier"), &lines,
             error) ||
        !add_url(arena, lines.items, &found->configured, error))
        return false;
    set(found, "npm_config_registry", lines.items[0]);
    return true;
}

static bool add_pip(Arena *arena, Registries *found, Error *error)
{
    Strings lines = {0};
    if (!ask(arena, "python3, with pip,", ASK("python3", "-c", pip_question), &lines, error))
        return false;
    size_t indexes = text_words(arena, lines.items[0], " ").len;
    Strings urls = text_words(arena, text_join_all(arena, &lines, " "), " ");
    VEC_EACH (url, &urls)
        if (!add_url(arena, url, &found->configured, error))
            return false;
    if (indexes)
        set(found, "PIP_INDEX_URL", urls.items[0]);
    if (indexes > 1)
        set(found, "PIP_EXTRA_INDEX_URL",
            text_join_all(arena, &(Strings){urls.items + 1, indexes - 1}, " "));
    return true;
}

static bool add_go_url(Arena *arena, const char **url, Registries *found, Error *error)
{
    *url = strstr(*url, "://") ? *url : arena_printf(arena, "https://%s", *url);
    return add_url(arena, url, &found->configured, error);
}

/* GOPROXY is a list, where "direct" means each module's own host. GOSUMDB is NAME[+KEY] [URL]. */
static bool add_go(Arena *arena, Registries *found, Error *error)
{
    Strings lines = {0};
    if (!ask(arena, "go", ASK("go", "env", "GOPROXY", "GOSUMDB"), &lines, error))
        return false;
    Strings entries = text_words(arena, lines.items[0], ",| ");
    VEC_EACH (entry, &entries)
        if (!text_is_among(*entry, "direct off") && !add_go_url(arena, entry, found, error))
            return false;
    const char *proxies = text_join_all(arena, &entries, ",");
    if (!strstr(proxies, "://"))
        return error_set(error, "GOPROXY names no proxy; set one");
    set(found, "GOPROXY", proxies);
    Strings sums = text_words(arena, lines.len > 1 ? lines.items[1] : "", " ");
    if (!sums.len)
        return true;
    const char *name = sums.items[0];
    const char *url = sums.len > 1 ? sums.items[1] : text_until(arena, name, "+");
    bool is_off = text_equal(name, "off");
    if (!is_off && !add_go_url(arena, &url, found, error))
        return false;
    set(found, "GOSUMDB", sums.len > 1 && !is_off ? arena_printf(arena, "%s %s", name, url) : name);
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
    Strings folders = folder_matching(arena, path_join(arena, home, "registry/index"),
                                      arena_printf(arena, "%s-*", only));
    VEC_EACH (folder, &folders) {
        AUTO_JSON json_t *config =
            json_load_file(path_join(arena, *folder, "config.json"), 0, NULL);
        const char *downloads = json_text_at(config, "dl"), *name = path_base(*folder);
        const char *index =
            arena_printf(arena, "https://%.*s", (int)(strrchr(name, '-') - name), name);
        if (downloads && add_url(arena, &downloads, &found->downloads, &passed_over))
            add_url(arena, &index, &found->downloads, &passed_over);
    }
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
        const char *url = config.url + strlen("sparse+");
        if (!add_url(arena, &url, &found->configured, error))
            return false;
        strings_printf(arena, &found->environment, "CARGO_REGISTRIES_MIRROR_INDEX=sparse+%s", url);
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

bool registries_add(Registries *found, const char *list, Error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(ecosystems); i++)
        if (text_equal(list, ecosystems[i].list) && !ecosystems[i].add(found->arena, found, error))
            return error_set(error,
                             "the policy allows %s, but %s, or allow the registry's hosts by name "
                             "in place of the list",
                             list, error->message);
    return true;
}
