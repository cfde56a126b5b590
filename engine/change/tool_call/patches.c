#include "engine/change/tool_call/patches.h"

#include "engine/base/path.h"
#include "engine/change/patch_fit.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/scan/scan.h"

static void follow(Effects *effects, const char *folder, Patch *patch, const FilePatch *file)
{
    const char *path = path_join(&effects->arena, folder, file->old), *why = NULL;
    const char *target = path_join(&effects->arena, folder, file->new);
    AUTO_BUF Buf after = {0};
    AUTO_ERROR Error error = {0};
    bool adds = file->kind == PATCH_ADD;
    Bytes before = adds || file->kind == PATCH_DELETE
                       ? bytes_of("")
                       : effects_read(effects, path, INTAKE_LIMIT, &why);
    if (!why && !before.data)
        why = "the file does not exist";
    else if (!why && strlen(before.data) != before.size)
        why = "the file is not text";
    else if (!why &&
             !patch_fit(patch, file, adds ? FIT_SURELY : FIT_AS_CODEX, before, &after, &error))
        why = arena_strdup(&effects->arena, error.message);
    if (file->kind == PATCH_DELETE || file->kind == PATCH_RENAME)
        effects_add(effects, FILE_REMOVED, path);
    if (why)
        effects_add(effects, FILE_BAD_EDIT, target)->why = why;
    else if (file->kind != PATCH_DELETE)
        effects_write(effects, target, buf_bytes(&after));
}

bool patches_follow_codex(Effects *effects, const char *folder, const char *text, Error *error)
{
    Patch patch;
    if (!patch_read(&effects->arena, bytes_of(text), &patch, error))
        return false;
    VEC_EACH (file, &patch.files) {
        if (file->form != PATCH_CODEX)
            return error_set(error, "a patch begins with `*** Begin Patch` and ends with `*** End "
                                    "Patch`, and this one does not");
        follow(effects, folder, &patch, file);
        if (!effects_in_bounds(effects, error))
            return false;
    }
    return true;
}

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

bool patches_follow_shell(Effects *effects, Error *error)
{
    effects->follow_diff = follow_diff;
    effects->follow_patch = patches_follow_codex;
    return shell_scan_live(effects, error);
}
