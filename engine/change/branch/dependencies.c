#include "engine/change/branch/dependencies.h"

#include "engine/base/json.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

typedef enum { BY_LINE, BY_REQUIREMENT, BY_JSON, BY_TOML } ManifestForm;

typedef struct {
    const char *globs;
    ManifestForm form;
    Pattern line; /* whose first group is a package or a requirement */
} Manifest;

// clang-format off
static Manifest manifests[] = {
    {"*requirements*.txt *requirements*.in *constraints*.txt", BY_REQUIREMENT,
     {"^\\s*(?!--hash)([^#\\s][^#]*)"}},
    {"*/environment*.y*ml", BY_REQUIREMENT, {"^\\s*-\\s+([^#]+)"}},
    {"*/setup.cfg", BY_REQUIREMENT,
     {"^(?:install_requires\\s*=)?\\s+([\\w.\\[\\],-]+\\s*(?:[<>=~!;@].*)?)$"}},
    {"*/package.json */composer.json", BY_JSON},
    {"*/pyproject.toml */Cargo.toml */Pipfile */pixi.toml", BY_TOML},
    {"*/go.mod", BY_LINE, {"^\\s*(?|(?:replace\\s+)?(.*=>\\s*\\S+)|(?:require\\s+)?(\\S+)\\s+v\\d)"}},
    {"*/Gemfile *.gemspec", BY_LINE, {"^\\s*(?:gem|source|\\S+_dependency)[\\s(]+['\"]([^'\"]+)"}},
    {"*/pom.xml", BY_LINE, {"<artifactId>([^<]+)"}},
    {"*.gradle *.gradle.kts", BY_LINE, {"['\"]([\\w.-]+:[\\w.-]+)[:'\"]"}},
    {"*.csproj *.fsproj", BY_LINE, {"<PackageReference[^>]*Include=\"([^\"]+)"}},
    {"*/Dockerfile* */Containerfile", BY_LINE, {"^FROM\\s+(?:--\\S+\\s+)*([^\\s:@]+)"}},
    {"*/.gitmodules", BY_LINE, {"^\\s*url\\s*=\\s*(\\S+)"}},
};
// clang-format on

static Manifest *manifest_of(const char *path)
{
    static Pattern likely = {
        "(?:requirements|constraints|environment|Dockerfile)|(?:\\.(?:cfg|json|"
        "toml|mod|gemspec|xml|gradle|kts|.sproj|gitmodules)|file)$"};
    for (size_t at = pattern_may_find(&likely, bytes_of(path)) ? 0 : SIZE_MAX;
         at < ARRAY_LEN(manifests); at++)
        if (path_matches_any(path, manifests[at].globs))
            return &manifests[at];
    return NULL;
}

bool dependencies_is_manifest(const char *path)
{
    return manifest_of(path);
}

static bool names_a_source(Bytes text)
{
    static Pattern source = {"://|^(?:-|\\.|[\\w-]+/|\\w+:)|\\b(?:git|path|url|package)\\s*="};
    return pattern_may_find(&source, text);
}

static void add(Arena *arena, Strings *all, Bytes name, Bytes wanted)
{
    strings_printf(arena, all, "%.*s%s%.*s", (int)name.size, name.data,
                   names_a_source(wanted) ? " from " : "",
                   names_a_source(wanted) ? (int)wanted.size : 0, wanted.data);
}

static void add_requirement(Arena *arena, Strings *all, Bytes line)
{
    Bytes name = names_a_source(line) ? line : line_take_until(&line, " \t\r<>=!~;[(@,");
    if (name.size)
        VEC_PUSH(arena, all, text_trim(arena, text_lower(arena, name)));
}

/* Says whether the array goes on in the next line. */
static bool add_array(Arena *arena, Strings *all, Bytes line)
{
    static Pattern piece = {"(?|\"([^\"]*)\"|'([^']*)'|[\\]#])"};
    for (PatternMatch match; pattern_take(&piece, &line, &match);) {
        if (match.group[0].size == 1)
            return *match.group[0].data == '#';
        add_requirement(arena, all, match.group[1]);
    }
    return true;
}

static void read_toml(Arena *arena, Bytes rest, Strings *all)
{
    static Pattern header = {"^\\s*\\[+\\s*([^\\]]*)"},
                   table = {"(?:dependencies|dependency-groups|^(?:dev-)?packages|^patch\\.[^.]*)"
                            "(?:\\.(.+))?$"},
                   entry = {"^\\s*\"?([\\w.-]+)\"?\\s*=\\s*(.*)"};
    bool in_array = false, in_table = false;
    Bytes package = {0}; /* that has a table of its own */
    PatternMatch match;
    for (Bytes line; line_next(&rest, &line);) {
        if (in_array) {
            in_array = add_array(arena, all, line);
        } else if (pattern_take(&header, &(Bytes){line.data, line.size}, &match)) {
            Bytes name = match.group[1];
            in_table = pattern_take(&table, &name, &match);
            package = in_table ? match.group[1] : (Bytes){0};
            if (package.size)
                add(arena, all, package, bytes_of(""));
        } else if (pattern_take(&entry, &(Bytes){line.data, line.size}, &match)) {
            Bytes key = match.group[1], value = match.group[2];
            if (package.size)
                add(arena, all, package, line);
            else if (line_starts(value, "[") &&
                     (in_table || line_ends(key, "dependencies") || line_is(key, "requires")))
                in_array = add_array(arena, all, value);
            else if (in_table)
                add(arena, all, line_take_until(&key, "."), value);
        }
    }
}

static json_t *parse(Bytes bytes)
{
    (void)line_take(&bytes, BYTE_ORDER_MARK);
    return json_loadb(bytes.data, bytes.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
}

static void read_json(Arena *arena, Bytes bytes, Strings *all)
{
    AUTO_JSON json_t *json = parse(bytes);
    const char *key, *name;
    json_t *list, *wanted;
    json_object_foreach (json, key, list)
        if (text_ends(key, "ependencies") ||
            text_is_among(key, "require require-dev overrides resolutions"))
            json_object_foreach (list, name, wanted)
                add(arena, all, bytes_of(name), bytes_of(text_or_empty(json_string_value(wanted))));
}

Strings dependencies_of(Arena *arena, const char *path, Bytes bytes)
{
    Manifest *manifest = manifest_of(path);
    Strings all = {0};
    PatternMatch match;
    if (manifest->form == BY_JSON)
        read_json(arena, bytes, &all);
    else if (manifest->form == BY_TOML)
        read_toml(arena, bytes, &all);
    for (Bytes line; manifest->line.source && line_next(&bytes, &line);) {
        if (!pattern_take(&manifest->line, &line, &match))
            continue;
        if (manifest->form == BY_REQUIREMENT)
            add_requirement(arena, &all, match.group[1]);
        else
            add(arena, &all, match.group[1], bytes_of(""));
    }
    return all;
}

Strings dependencies_install_scripts(Arena *arena, const char *path, Bytes bytes)
{
    static Pattern installing = {"^(?:(?:pre|post)?(?:install|uninstall|prepare|pack)|prepublish.*|"
                                 "dependencies|(?:pre|post)-.+)$"};
    Strings all = {0};
    if (manifest_of(path)->form != BY_JSON)
        return all;
    AUTO_JSON json_t *json = parse(bytes);
    const char *name;
    json_t *script;
    if (!json && bytes.size)
        strings_printf(arena, &all, "unknown, in %zu bytes that cannot be read", bytes.size);
    json_object_foreach (json_object_get(json, "scripts"), name, script) {
        AUTO_FREE char *text = json_dumps(script, JSON_ENCODE_ANY | JSON_COMPACT);
        if (pattern_may_find(&installing, bytes_of(name)))
            strings_printf(arena, &all, "%s: %s", name, text_or_empty(text));
    }
    return all;
}
