#include "app/git_modules.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"
#include "engine/check/modules/modules.h"
#include "engine/git/objects.h"

#define STAGED ":0:"
#define UNTOLD "(git cannot tell which)"

const char *git_modules_changed(Arena *arena, const Receipt *receipt, const GitCall *git,
                                const char *root)
{
    AUTO_ERROR Error unread = {0};
    AUTO_ARENA Arena scratch = {0};
    AUTO_OBJECTS ObjectReader reader = {git};
    Map known = modules_by_name(&scratch, receipt), sought = modules_sought(&scratch, receipt);
    const char *folder = text_equal(root, ".") ? "" : arena_printf(&scratch, "%s/", root);
    Bytes listed = git_call_text(&scratch, git, GIT_WORDS("ls-files", "-z"), &unread);
    Strings paths = text_split(&scratch, listed, '\0');
    VEC_EACH (path, &paths) {
        const char *name = text_starts(*path, folder) ? *path + strlen(folder) : "";
        if (map_get(&known, bytes_of(name)) ||
            (modules_is_sought(&sought, name) && !text_equal(name, receipt->project_file)))
            strings_printf(&scratch, &reader.names, STAGED "%s", *path);
    }
    for (GitObject object; objects_next(&reader, MODULE_LARGEST, &object);) {
        if (!objects_is_whole_blob(&object))
            return UNTOLD;
        const char *name = object.name + strlen(STAGED) + strlen(folder);
        const char *sha256 = digest_sha256(&scratch, object.bytes);
        const ProjectModule *module = map_get(&known, bytes_of(name));
        if (!(module && text_equal(sha256, module->sha256)) &&
            !modules_was_written(receipt, name, sha256))
            return text_valid(arena, bytes_of(name));
    }
    return listed.data ? NULL : UNTOLD;
}
