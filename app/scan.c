#include "app/scan.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/change/from_git.h"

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
                   Baseline *baseline, Error *error)
{
    *baseline = (Baseline){{arena}};
    JudgedFiles files;
    baseline->commit = changes_of_working_tree(&baseline->changes, path, ref, error);
    if (!baseline->commit || !changes_judge(&baseline->changes, policy, "", &files, error))
        return false;
    VEC_EACH (file, &files)
        *map_put(arena, &baseline->judged, bytes_of(file->request.name)) = file;
    return true;
}

/* git may call a file unchanged that it was told not to look at, and one may have changed since it
 * was listed. Such a file is a change by itself. */
static JudgedFile judged_as(Arena *arena, const Baseline *baseline, const char *path,
                            const CheckRequest *request)
{
    const JudgedFile *listed = map_get(&baseline->judged, bytes_of(path));
    if (listed && bytes_equal(listed->request.input, request->input))
        return *listed;
    AUTO_ERROR Error unreadable = {0};
    const GitCall *git = &baseline->changes.git;
    const char *old = arena_printf(arena, "%s:%s", baseline->commit, path);
    Bytes before = git_call_text(arena, git, GIT_WORDS("cat-file", "blob", old), &unreadable);
    return change_judge(arena,
                        (Change){git->folder, path, content_in_memory(before),
                                 content_in_memory(request->input), .is_code = true},
                        request->policy, request->origin);
}

bool scan_file_since(const Baseline *baseline, const CheckRequest *request, Receipt *receipt,
                     Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *root = baseline->changes.git.folder, *real = file_real_path(&arena, request->name);
    if (!real || !path_within(real, root))
        return error_set(error, "it is outside the repository %s; compare each one by itself",
                         root);
    if (!scan_file(request, receipt, error))
        return false;
    const char *path = real + strlen(root) + (root[1] != '\0');
    if (receipt->findings.len)
        receipt_excuse(receipt, judged_as(&arena, baseline, path, request).request.existing, true);
    return true;
}
