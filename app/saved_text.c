#include "app/saved_text.h"

#include "app/copies.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/places.h"

#include <errno.h>
#include <unistd.h>

static bool remove_file(const char *path, Error *error)
{
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
           error_set(error, "nothing was erased from the record: cannot remove %s: %m", path);
}

static bool is_draft_of(const char *path, const Receipt *forgotten)
{
    AUTO_ERROR Error unreadable = {0};
    AUTO_BUF Buf draft = {0};
    return file_read(path, 2 * (size_t)INTAKE_LIMIT, &draft, &unreadable) &&
           (memmem(buf_text(&draft), draft.size, forgotten->source.data, forgotten->source.size) ||
            copies_in_text(buf_bytes(&draft), forgotten));
}

bool saved_text_forget(const Receipt *forgotten, Error *error)
{
    if (forgotten->kind != RECEIPT_CHECK || !forgotten->source.size)
        return true;
    AUTO_ARENA Arena arena = {0};
    const char *data = places_find(&arena).data, *folder = path_join(&arena, data, SAVED_DRAFTS);
    bool ok = remove_file(path_join(&arena, data, SAVED_CODE), error) &&
              remove_file(path_join(&arena, data, SAVED_PROMPT), error);
    AUTO_FOLDER DIR *drafts = opendir(folder);
    FOLDER_EACH (entry, drafts) {
        const char *path = path_join(&arena, folder, entry->d_name);
        if (ok && text_ends(path, ".py") && is_draft_of(path, forgotten))
            ok = remove_file(path, error);
    }
    return ok;
}
