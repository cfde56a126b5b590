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

static void read_keys(Yaml *yaml, Node node, const char *what, const Key *keys)
{
    YamlFields fields = doc_fields(yaml, node, what);
    VEC_EACH (field, &fields) {
        Strings others = {0};
        const Key *key = keys;
        for (; key->name && !text_equal(key->name, field->name); key++)
            VEC_PUSH(yaml->arena, &others, key->name);
        if (key->name)
            *key->value = field->value;
        else if (!text_starts(field->name, "x-"))
            doc_blame(yaml, field->key,
                      "'%s' is not a key of %s, which takes %s, and x-NAME for anchors",
                      field->name, what, text_join_all(yaml->arena, &others, ", "));
    }
}

static PresetPaths read_paths(Yaml *yaml, Node list, const char *key)
{
    PresetPaths paths = {0};
    Nodes nodes = doc_list(yaml, list, key);
    VEC_EACH (node, &nodes) {
        Node text = (*node)->type == YAML_MAPPING_NODE ? NULL : *node, follow = NULL;
        if (!text)
            read_keys(yaml, *node, "an allowed path",
                      KEYS({"path", &text}, {"eval-symlinks", &follow}));
        PresetPath path = {doc_text(yaml, text, "a path"), .line = doc_line(*node)};
        path.eval_symlinks = doc_flag(yaml, follow, "eval-symlinks");
        if (!path.text)
            doc_blame(yaml, *node, "this path is empty (so is a bare ~; write $HOME)");
        else if (!presets_expand(yaml->arena, path.text, &(const char *){NULL}))
            doc_blame(yaml, *node, "%s cannot be expanded; only $NAME and ${NAME} can", path.text);
        VEC_PUSH(yaml->arena, &paths, path);
    }
    return paths;
}

static OwnPreset read_preset(Yaml *yaml, const YamlField *field)
{
    Node allow = NULL, secret = NULL, git = NULL, keychain = NULL;
    read_keys(yaml, field->value, "a preset",
              KEYS({"allow", &allow}, {"secret", &secret}, {"allow-git", &git},
                   {"allow-keychain", &keychain}));
    OwnPreset preset = {field->name, .allow_git = doc_flag(yaml, git, "allow-git")};
    (void)doc_flag(yaml, keychain, "allow-keychain"); /* only macOS has one */
    preset.paths = read_paths(yaml, allow, "allow");
    preset.secrets = read_paths(yaml, secret, "secret");
    return preset;
}

static AutoPreset read_automatic(Yaml *yaml, Node node)
{
    Node command = NULL, pattern = NULL, presets = NULL;
    read_keys(yaml, node, "an auto-preset",
              KEYS({"command", &command}, {"command-pattern", &pattern}, {"presets", &presets}));
    AutoPreset rule = {doc_text(yaml, command, "command"), .line = doc_line(node)};
    rule.pattern = doc_text(yaml, pattern, "command-pattern");
    Nodes names = doc_list(yaml, presets, "presets");
    VEC_EACH (name, &names)
        VEC_PUSH(yaml->arena, &rule.presets,
                 text_or_empty(doc_text(yaml, *name, "a preset's name")));
    if (!rule.command && !rule.pattern)
        doc_blame(yaml, node, "an auto-preset needs a command or a command-pattern");
    return rule;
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
    CLEANUP(doc_free) Yaml yaml = {arena, file->path, error};
    if (!file_read(file->path, LARGEST_FILE, &yaml.text, error))
        return false;
    Node presets = NULL, automatic = NULL;
    read_keys(&yaml, doc_parse(&yaml), "the file",
              KEYS({"presets", &presets}, {"auto-presets", &automatic}));
    YamlFields named = doc_fields(&yaml, presets, "presets");
    Nodes rules = doc_list(&yaml, automatic, "auto-presets");
    VEC_EACH (field, &named)
        VEC_PUSH(arena, &file->presets, read_preset(&yaml, field));
    VEC_EACH (node, &rules)
        VEC_PUSH(arena, &file->automatic, read_automatic(&yaml, *node));
    return !error->message;
}
