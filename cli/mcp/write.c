/* write_file. */
#include "app/file_gate.h"
#include "app/queue.h"
#include "cli/mcp/files.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <unistd.h>

static void mark_lines(Arena *arena, Map *lines, Bytes text, void *mark)
{
    for (size_t at = 0, size; at < text.size; at += size + 1) {
        size = strcspn(text.data + at, "\r\n");
        if (size)
            *map_put(arena, lines, (Bytes){text.data + at, size}) = mark;
    }
}

/* A model that writes back what read_file showed would put the mask in place of the credential. */
static bool keeps_credentials(Arena *arena, Bytes before, Bytes after, RootFile *file)
{
    Map written = {0};
    mark_lines(arena, &written, files_masked(arena, file, before), file);
    mark_lines(arena, &written, before, NULL);
    for (size_t at = 0, size; written.len && at < after.size; at += size + 1) {
        size = strcspn(after.data + at, "\r\n");
        file->refused |= map_get(&written, (Bytes){after.data + at, size}) != NULL;
    }
    return !file->refused ||
           root_fail(file, "a mask would replace a credential",
                     "read_file masked a line that you kept. Have the code take that value as an "
                     "argument, or ask the user to make this change.");
}

/* Renaming would replace even a file that its owner made read-only. An old version that cannot be
 * read excuses no finding. */
static bool take_old(ToolUse *use, RootFile *file, Buf *old, Change *change)
{
    if (file->fd < 0)
        return true;
    if (!files_is_regular(file))
        return false;
    if (access(fd_path(&use->arena, file->fd), W_OK) < 0)
        return root_fail(file, strerror(errno), NULL);
    if (!files_read(file, old))
        return true;
    change->before = content_in_memory(buf_bytes(old));
    return keeps_credentials(&use->arena, change->before.bytes, change->after.bytes, file);
}

static bool turn_down(ToolUse *use, const FileGate *file_gate, Error *error)
{
    const Record *record = &file_gate->record;
    buf_printf(&use->text, "%s\nNothing was written.",
               file_gate_advice(&use->arena, file_gate, tool_terms));
    use->is_error = true;
    use->structured = record->position ? record_to_json(record) : NULL;
    const char *reason =
        file_gate->gate.state == GATE_REJECTED ? "rejected" : verdict_name(record->receipt.verdict);
    return files_record(use, ATTEMPT_REFUSED, reason, record->position, error);
}

static bool give_up_by_errno(ToolUse *use, RootFile *file, Error *error)
{
    root_fail(file, strerror(errno), "The file is as it was.");
    return files_give_up(use, file, error);
}

/* The bytes are on disk under another name first, so that little can fail once it is recorded. */
static bool save(ToolUse *use, RootFile *file, Bytes content, Error *error)
{
    Arena *arena = &use->arena;
    AUTO_CLOSE int folder = folder_make_beneath(use->desk->root.fd, path_folder(arena, file->name));
    if (folder < 0)
        return give_up_by_errno(use, file, error);
    const char *path = path_join(arena, fd_path(arena, folder), path_base(file->name));
    bool is_new = file->fd < 0;
    mode_t mode = is_new ? file_usual_mode() : file->info.st_mode & ACCESSPERMS;
    const char *draft = file_draft(arena, path, content, mode, error);
    if (!draft)
        return give_up_by_errno(use, file, error);
    if (!files_record(use, ATTEMPT_WRITTEN, NULL, 0, error)) {
        unlink(draft);
        return false;
    }
    if (!file_publish(draft, path, true, error))
        return give_up_by_errno(use, file, error);
    buf_add_text(&use->text, is_new ? "Made " : "Replaced ");
    text_add_visible(&use->text, secrets_mask(arena, bytes_of(file->name)), false);
    buf_printf(&use->text, " (%s).", text_counted(arena, content.size, "byte", "bytes"));
    return true;
}

static bool write_file(ToolUse *use, Error *error)
{
    AUTO_ROOT_FILE RootFile file;
    AUTO_BUF Buf old = {0};
    Change change = {use->desk->root.path, .after = content_in_memory(tool_text(use, "content"))};
    if (!files_find(use, ROOT_WRITE, &file) || !take_old(use, &file, &old, &change))
        return files_give_up(use, &file, error);
    /* Through a link, either name may be the one that says Python. */
    change.path = file.name;
    change.is_code = codefile_is_named(tool_text(use, "path").data);
    JudgedFile judged = change_judge(&use->arena, change, use->policy, use->desk->origin);
    AUTO_FILE_GATE FileGate file_gate = {0};
    if (!file_gate_judge(&use->desk->db, &judged, &file_gate, error)) {
        file.refused = true;
        root_fail(&file, "Python could not be checked", arena_strdup(&use->arena, error->message));
        return files_give_up(use, &file, error);
    }
    if (file_gate.passes)
        queue_note_passed(&use->desk->db, &judged.request);
    return file_gate.passes ? save(use, &file, change.after.bytes, error)
                            : turn_down(use, &file_gate, error);
}

const Tool tool_write_file = {
    .name = "write_file",
    .description =
        "Make or replace a whole file under the root, with any missing folders. Python is scanned "
        "first, and is not run. If it brings a new finding it is not written: BLOCKED must be "
        "rewritten, and HELD goes through when sent again after a person approves it.",
    .parameters =
        PARAMETERS({"path", PARAMETER_WORD, true, "The file, relative to the root."},
                   {"content", PARAMETER_TEXT, true, "All of its new text, without line numbers."},
                   PARAMETER_PURPOSE),
    .writes = true,
    .run = write_file,
};
