#include "app/saved_text.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/places.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool remove_file(const char *path, Error *error)
{
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
           error_set(error, "nothing was erased from the record: cannot remove %s: %m", path);
}

static bool holds(Bytes text, Bytes source)
{
    return memmem(text.data, text.size, source.data, source.size) != NULL;
}

/* A draft may be the chat answer or the transcript that the source was taken from. */
static bool is_draft_of(const char *path, Bytes source)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unreadable = {0};
    AUTO_BUF Buf draft = {0};
    Source program;
    return file_read(path, 2 * (size_t)INTAKE_LIMIT, &draft, &unreadable) &&
           (holds(buf_bytes(&draft), source) ||
            (intake_read(&arena, NULL, buf_bytes(&draft), &program, &unreadable) &&
             holds(program.bytes, source)));
}

bool saved_text_forget(Bytes source, Error *error)
{
    if (!source.size)
        return true;
    AUTO_ARENA Arena arena = {0};
    const char *data = places_find(&arena).data, *folder = path_join(&arena, data, SAVED_DRAFTS);
    bool ok = remove_file(path_join(&arena, data, SAVED_CODE), error) &&
              remove_file(path_join(&arena, data, SAVED_PROMPT), error);
    AUTO_FOLDER DIR *drafts = opendir(folder);
    FOLDER_EACH (entry, drafts) {
        const char *path = path_join(&arena, folder, entry->d_name);
        if (ok && text_ends(path, ".py") && is_draft_of(path, source))
            ok = remove_file(path, error);
    }
    return ok;
}
