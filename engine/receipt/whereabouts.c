#include "engine/receipt/whereabouts.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/git/head.h"
#include "engine/lang/codefile.h"
#include "engine/policy/secrets/secrets.h"

#include <unistd.h>

const char *whereabouts_folder(const Receipt *receipt)
{
    return receipt->kind == RECEIPT_REHEARSAL ? receipt->rehearsal->start
           : receipt->kind == RECEIPT_COMMAND ? receipt->command->folder
           : receipt->project                 ? receipt->project
                                              : receipt->claim.folder;
}

const char *whereabouts_path(Arena *arena, const Receipt *receipt)
{
    if (receipt->kind == RECEIPT_REHEARSAL)
        return receipt->rehearsal->file;
    const char *path = receipt->project && receipt->project_file
                           ? path_join(arena, receipt->project, receipt->project_file)
                           : receipt->name;
    bool is_file = receipt->kind == RECEIPT_CHECK && !receipt->is_in_no_file && *path == '/' &&
                   !text_starts(path, "/dev/") &&
                   (codefile_is_named(path) || access(path, F_OK) == 0);
    const char *folder = is_file ? file_real_path(arena, path_folder(arena, path)) : NULL;
    return folder    ? secrets_mask_text(arena, path_join(arena, folder, path_base(path)))
           : is_file ? path_normal(arena, path)
                     : NULL;
}

void whereabouts_find(Receipt *receipt)
{
    Arena *arena = &receipt->arena;
    if (!receipt->path)
        receipt->path = whereabouts_path(arena, receipt);
    /* What a rehearsal does belongs to its folder, wherever the script lies. */
    const char *folder = receipt->path && !receipt->project && receipt->kind == RECEIPT_CHECK
                             ? path_folder(arena, receipt->path)
                             : whereabouts_folder(receipt);
    const char *real = folder && *folder == '/' ? file_real_path(arena, folder) : NULL;
    const char *top = real ? git_nearest_root(arena, real) : NULL;
    receipt->repository = secrets_mask_text(arena, top);
    receipt->commit = top ? git_head(arena, top) : NULL;
}
