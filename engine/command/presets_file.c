/* Cage's presets.yaml. What is not understood is an error, since the file grants writes. */
#include "engine/command/presets.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/command/presets_yaml.h"
#include "engine/policy/places.h"

#include <errno.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 * 1024 };

typedef struct {
    const char *name;
    Node *value;
} Key;

#define KEYS(...) ((const Key[]){__VA_ARGS__, {0}})

static bool refuse_key(const Yaml *yaml, const YamlField *field, const char *what, const Key *keys,
                       Error *error)
{
    error_set(error, "'%s' is not a key of %s, which takes", field->name, what);
    for (const Key *key = keys; key->name; key++)
        error_set(error, "%s %s,", error->message, key->name);
    error_set(error, "%s and x-NAME for anchors", error->message);
    return doc_blame(yaml, field->key, error);
}

static bool read_keys(Yaml *yaml, Node node, const char *what, const Key *keys, Error *error)
{
    YamlFields fields = {0};
    if (!doc_fields(yaml, node, what, &fields, error))
        return false;
    VEC_EACH (field, &fields) {
        const Key *key = keys;
        while (key->name && !text_equal(key->name, field->name))
            key++;
        if (key->name)
            *key->value = field->value;
        else if (!text_starts(field->name, "x-"))
            return refuse_key(yaml, field, what, keys, error);
    }
    return true;
}

static bool read_path(Yaml *yaml, Node node, PresetPath *path, Error *error)
{
    Node text = node->type == YAML_MAPPING_NODE ? NULL : node, follow = NULL;
    if ((!text && !read_keys(yaml, node, "an allowed path",
                             KEYS({"path", &text}, {"eval-symlinks", &follow}), error)) ||
        !doc_text(yaml, text, "a path", &path->text, error) ||
        !doc_flag(yaml, follow, "eval-symlinks", &path->eval_symlinks, error))
        return false;
    path->line = doc_line(node);
    const char *expanded;
    if (!path->text)
        error_set(error, "this path is empty (so is a bare ~; write $HOME)");
    else if (!presets_expand(yaml->arena, path->text, &expanded))
        error_set(error, "%s cannot be expanded; only $NAME and ${NAME} can", path->text);
    else
        return true;
    return doc_blame(yaml, node, error);
}

static bool read_paths(Yaml *yaml, Node node, const char *key, PresetPaths *paths, Error *error)
{
    Nodes nodes = {0};
    if (!doc_list(yaml, node, key, &nodes, error))
        return false;
    VEC_EACH (each, &nodes) {
        PresetPath path = {0};
        if (!read_path(yaml, *each, &path, error))
            return false;
        VEC_PUSH(yaml->arena, paths, path);
    }
    return true;
}

static bool read_preset(Yaml *yaml, Node node, OwnPreset *preset, Error *error)
{
    Node allow = NULL, secret = NULL, git = NULL, keychain = NULL;
    bool only_on_macos;
    return read_keys(yaml, node, "a preset",
                     KEYS({"allow", &allow}, {"secret", &secret}, {"allow-git", &git},
                          {"allow-keychain", &keychain}),
                     error) &&
           doc_flag(yaml, git, "allow-git", &preset->allow_git, error) &&
           doc_flag(yaml, keychain, "allow-keychain", &only_on_macos, error) &&
           read_paths(yaml, allow, "allow", &preset->paths, error) &&
           read_paths(yaml, secret, "secret", &preset->secrets, error);
}

static bool read_automatic(Yaml *yaml, Node node, AutoPreset *rule, Error *error)
{
    Node command = NULL, pattern = NULL, presets = NULL;
    Nodes names = {0};
    if (!read_keys(
            yaml, node, "an auto-preset",
            KEYS({"command", &command}, {"command-pattern", &pattern}, {"presets", &presets}),
            error) ||
        !doc_text(yaml, command, "command", &rule->command, error) ||
        !doc_text(yaml, pattern, "command-pattern", &rule->pattern, error) ||
        !doc_list(yaml, presets, "presets", &names, error))
        return false;
    VEC_EACH (each, &names) {
        const char *name;
        if (!doc_text(yaml, *each, "a preset's name", &name, error))
            return false;
        VEC_PUSH(yaml->arena, &rule->presets, text_or_empty(name));
    }
    if (rule->command || rule->pattern)
        return true;
    error_set(error, "an auto-preset needs a command or a command-pattern");
    return doc_blame(yaml, node, error);
}

static bool read_document(Yaml *yaml, PresetsFile *file, Error *error)
{
    Node root = NULL, presets = NULL, automatic = NULL;
    YamlFields named = {0};
    Nodes rules = {0};
    if (!doc_parse(yaml, &root, error) ||
        !read_keys(yaml, root, "the file",
                   KEYS({"presets", &presets}, {"auto-presets", &automatic}), error) ||
        !doc_fields(yaml, presets, "presets", &named, error) ||
        !doc_list(yaml, automatic, "auto-presets", &rules, error))
        return false;
    VEC_EACH (field, &named) {
        OwnPreset preset = {.name = field->name};
        if (!read_preset(yaml, field->value, &preset, error))
            return false;
        VEC_PUSH(yaml->arena, &file->presets, preset);
    }
    VEC_EACH (node, &rules) {
        AutoPreset rule = {.line = doc_line(*node)};
        if (!read_automatic(yaml, *node, &rule, error))
            return false;
        VEC_PUSH(yaml->arena, &file->automatic, rule);
    }
    return true;
}

static const char *usual_file(Arena *arena)
{
    static const char *const names[] = {"cage/presets.yaml", "cage/presets.yml"};
    const char *folder = path_folder(arena, places_find(arena).config);
    for (size_t at = 0; at < ARRAY_LEN(names); at++) {
        const char *path = path_join(arena, folder, names[at]);
        if (access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR))
            return path;
    }
    return NULL;
}

bool presets_load(Arena *arena, const char *choice, PresetsFile *file, Error *error)
{
    *file = (PresetsFile){.path = choice ? choice : usual_file(arena)};
    if (!file->path)
        return true;
    CLEANUP(doc_free) Yaml yaml = {.arena = arena, .path = file->path};
    return file_read(file->path, LARGEST_FILE, &yaml.text, error) &&
           read_document(&yaml, file, error);
}
