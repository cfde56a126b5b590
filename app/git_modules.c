#include "app/git_modules.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"
#include "engine/check/modules/modules.h"
#include "engine/git/objects.h"

typedef struct {
    Arena *arena;
    const Receipt *receipt;
    Map known;
    size_t prefix; /* how much of an object's name comes before its module's */
    const char *changed;
} ModuleComparison;

static bool compare(const GitObject *object, Bytes bytes, void *context)
{
    ModuleComparison *comparison = context;
    const char *name = object->name + comparison->prefix;
    const char *sha256 = digest_sha256(comparison->arena, bytes);
    const ProjectModule *module = map_get(&comparison->known, bytes_of(name));
    if (!(module && text_equal(sha256, module->sha256)) &&
        !modules_was_written(comparison->receipt, name, sha256))
        comparison->changed = name;
    return !comparison->changed;
}

static bool compare_all(ModuleComparison *comparison, const Receipt *receipt, const GitCall *git,
                        const char *folder, Error *error)
{
    Arena *arena = comparison->arena;
    Map sought = modules_sought(arena, receipt);
    Bytes listed = git_call_text(arena, git, GIT_WORDS("ls-files", "-z"), error);
    if (!listed.data)
        return false;
    const char *tree = ":0";
    comparison->prefix = strlen(tree) + 1 + strlen(folder);
    Strings paths = text_split(arena, listed, '\0'), names = {0};
    VEC_EACH (path, &paths) {
        const char *name = text_starts(*path, folder) ? *path + strlen(folder) : "";
        if (map_get(&comparison->known, bytes_of(name)) ||
            (modules_is_sought(&sought, name) && !text_equal(name, receipt->project_file)))
            strings_printf(arena, &names, "%s:%s", tree, *path);
    }
    GitObjects objects = {0};
    if (!objects_find(arena, git, &names, &objects, error) || objects.len != names.len)
        return false;
    VEC_EACH (object, &objects)
        if (object->size > MODULE_LARGEST)
            return false;
    return objects_read(git, &objects, compare, comparison, error);
}

const char *git_modules_changed(Arena *arena, const Receipt *receipt, const GitCall *git,
                                const char *root)
{
    AUTO_ERROR Error unread = {0};
    AUTO_ARENA Arena scratch = {0};
    ModuleComparison comparison = {&scratch, receipt, modules_by_name(&scratch, receipt)};
    const char *folder = text_equal(root, ".") ? "" : arena_printf(&scratch, "%s/", root);
    bool is_told = compare_all(&comparison, receipt, git, folder, &unread);
    if (comparison.changed)
        return text_valid(arena, bytes_of(comparison.changed));
    return is_told ? NULL : "(git cannot tell which)";
}
