#include "engine/change/tool_call/shell.h"

#include "engine/base/path.h"
#include "engine/change/patch.h"
#include "engine/change/tool_call/patch.h"
#include "engine/lang/shell/scan/scan.h"

/* What the files that a unified diff names will hold is not worked out. */
static bool follow_diff(Effects *effects, const char *folder, const char *diff, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unread = {0};
    Patch patch;
    (void)patch_read(&arena, bytes_of(diff), &patch, &unread);
    VEC_EACH (file, &patch.files) {
        if (file->kind == PATCH_DELETE || file->kind == PATCH_RENAME)
            effects_add(effects, FILE_TOUCHED, path_join(&arena, folder, file->old));
        if (file->kind != PATCH_DELETE && (file->kind || file->hunks.len))
            effects_add(effects, FILE_UNKNOWN, path_join(&arena, folder, file->new))->why =
                "a diff changes it";
        if (!effects_in_bounds(effects, error))
            return false;
    }
    return true;
}

bool shell_effects(Effects *effects, Error *error)
{
    effects->follow_diff = follow_diff;
    effects->follow_patch = patch_apply;
    return shell_scan_live(effects, error);
}
