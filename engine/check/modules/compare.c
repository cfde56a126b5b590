/* Whether a receipt's modules are still what they were. */
#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"
#include "engine/check/modules/modules.h"

#include <errno.h>
#include <sys/stat.h>

Map modules_by_name(Arena *arena, const Receipt *receipt)
{
    Map map = {0};
    VEC_EACH (module, &receipt->modules.files)
        *map_put(arena, &map, bytes_of(module->name)) = module;
    return map;
}

Map modules_sought(Arena *arena, const Receipt *receipt)
{
    Map sought = {0};
    VEC_EACH (stem, &receipt->modules.sought)
        map_add(arena, &sought, bytes_of(*stem));
    return sought;
}

bool modules_is_sought(const Map *sought, const char *name)
{
    const char *base = path_base(name), *suffix = strchrnul(base, '.');
    if (!module_files_is_importable(suffix))
        return false;
    return map_get(sought, (Bytes){name, (size_t)(suffix - name)}) ||
           (base > name && text_starts(base, "__init__.") &&
            map_get(sought, (Bytes){name, (size_t)(base - name) - 1}));
}

/* `file` lies in `root`, and `name` is what the receipt calls it. */
static bool has_bytes(const Receipt *receipt, const char *root, const char *file, const char *name,
                      const char *sha256)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error unreadable = {0};
    if (!module_files_read(root, file, &bytes, &unreadable))
        return false;
    const char *now = digest_sha256(&arena, buf_bytes(&bytes));
    return text_equal(now, sha256) || modules_was_written(receipt, name, now);
}

/* Of a file that was not read, only the time can tell. */
static bool is_same(const Receipt *receipt, const ProjectModule *module, const char *root,
                    bool may_be_gone)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    int64_t checked;
    bool at_source = module->given && !may_be_gone;
    if (at_source && !module->from)
        return true;
    root = at_source ? path_folder(&arena, module->from) : root;
    const char *name = at_source ? path_base(module->from) : module->name;
    if (stat(path_join(&arena, root, name), &info) < 0)
        return (may_be_gone || at_source) && (errno == ENOENT || errno == ENOTDIR);
    if (!module->sha256)
        return clock_read(receipt->at, &checked) && info.st_ctime <= checked;
    return has_bytes(receipt, root, name, module->name, module->sha256);
}

const char *modules_changed(Arena *arena, const Receipt *receipt, const char *root, bool partly)
{
    VEC_EACH (module, &receipt->modules.files)
        if (!is_same(receipt, module, root, partly))
            return arena_strdup(arena, module->name);
    AUTO_ARENA Arena scratch = {0};
    AUTO_ERROR Error unlisted = {0};
    ModuleFiles files = {&scratch, root};
    Map known = modules_by_name(&scratch, receipt);
    VEC_EACH (stem, &receipt->modules.sought) {
        Strings names = {0};
        if (!module_files_of(&files, *stem, &names, &unlisted))
            return arena_strdup(arena, *stem);
        VEC_EACH (name, &names)
            if (!map_get(&known, bytes_of(*name)) && !text_equal(*name, receipt->project_file) &&
                !has_bytes(receipt, root, *name, *name, NULL))
                return text_valid(arena, bytes_of(*name));
    }
    return NULL;
}

const char *modules_not_in(const Receipt *receipt, const Receipt *other)
{
    AUTO_ARENA Arena arena = {0};
    /* An input comes later, and stands in for a project's module of its name. */
    Map known = modules_by_name(&arena, other), own = modules_by_name(&arena, receipt);
    VEC_EACH (module, &receipt->modules.files) {
        const ProjectModule *twin = map_get(&known, bytes_of(module->name));
        if (map_get(&own, bytes_of(module->name)) == module &&
            (!twin || !text_equal(twin->sha256, module->sha256)) &&
            !modules_was_written(other, module->name, module->sha256))
            return module->name;
    }
    return NULL;
}
