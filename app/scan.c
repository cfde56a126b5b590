#include "app/scan.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/change/from_git.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/shared_files.h"

/* The file's path from the root of its repository, or NULL if it is in none. */
static const char *place_of(Arena *arena, const char *path)
{
    const char *real = file_real_path(arena, path);
    const char *root = real ? git_nearest_root(arena, path_folder(arena, real)) : NULL;
    return root && root[1] ? real + strlen(root) + 1 : NULL;
}

bool scan_file(const CheckRequest *request, Receipt *receipt, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CheckRequest placed = *request;
    placed.project_file = request->as_saved ? place_of(&arena, request->name) : NULL;
    return check_scan(&placed, receipt, error);
}

bool scan_baseline(Arena *arena, const char *path, const char *ref, const Policy *policy,
                   size_t workers, Baseline *baseline, Error *error)
{
    *baseline = (Baseline){{arena, .workers = workers}};
    Changes *changes = &baseline->changes;
    if (!changes_of_working_tree(changes, path, ref, error))
        return false;
    JudgedFiles files = changes_judge(changes, policy, "");
    baseline->shared = (Shared){changes->base, changes->git.folder};
    VEC_EACH (file, &files) {
        const char *name = file->request.name;
        bool is_guarded = shared_files_is_guarded(name, true);
        const char *key = is_guarded ? path_join(arena, changes->git.folder, name) : name;
        *map_put(arena, &baseline->judged, bytes_of(key)) = file;
        if (is_guarded)
            VEC_PUSH(arena, &baseline->guarded, key);
        if (file->state == JUDGED_TO_SCAN)
            shared_prepare(&baseline->shared, name);
    }
    return true;
}

/* git may call a file unchanged that it was told not to look at, and one may have changed since it
 * was listed. Such a file is a change by itself. */
static JudgedFile judge_alone(Arena *arena, const Baseline *baseline, const char *path,
                              const CheckRequest *request)
{
    AUTO_ERROR Error unreadable = {0};
    const GitCall *git = &baseline->changes.git;
    const char *old = arena_printf(arena, "%s:%s", baseline->changes.base, path);
    Bytes before = git_call_text(arena, git, GIT_WORDS("cat-file", "blob", old), &unreadable);
    if (before.data && bytes_equal(before, request->input))
        return (JudgedFile){JUDGED_CLEAR};
    return change_judge(arena,
                        (Change){git->folder, path, content_in_memory(before),
                                 content_in_memory(request->input), .is_code = true},
                        request->policy, request->origin);
}

static bool scan_judged(Baseline *baseline, JudgedFile file, const CheckRequest *request,
                        Receipt *receipt, Error *error)
{
    if (!judged_scan(&file, receipt, error))
        return false;
    receipt->name = secrets_mask_text(&receipt->arena, request->name);
    /* Without a database it cannot fail. */
    return finding_approval_excuse(NULL, &baseline->shared, (ApprovalPlace){request->policy},
                                   receipt, &(Excused){0}, error);
}

bool scan_file_since(Baseline *baseline, const CheckRequest *request, Receipt *receipt,
                     Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (strings_contain(&baseline->guarded, request->name))
        return scan_judged(baseline,
                           *(JudgedFile *)map_get(&baseline->judged, bytes_of(request->name)),
                           request, receipt, error);
    const char *root = baseline->changes.git.folder, *real = file_real_path(&arena, request->name);
    if (!real || !path_within(real, root))
        return error_set(error, "it is outside the repository %s; compare each one by itself",
                         root);
    const char *path = real + strlen(root) + (root[1] != '\0');
    const JudgedFile *listed = map_get(&baseline->judged, bytes_of(path));
    if (listed && listed->state != JUDGED_LEFT_OUT &&
        bytes_equal(listed->request.input, request->input))
        return scan_judged(baseline, *listed, request, receipt, error);
    if (!scan_file(request, receipt, error))
        return false;
    if (!receipt->findings.len)
        return true;
    receipt_free(receipt);
    return scan_judged(baseline, judge_alone(&arena, baseline, path, request), request, receipt,
                       error);
}
