#include "cli/mcp/files.h"

#include "app/agent_log.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/redact.h"

#include <errno.h>
#include <fcntl.h>

static const char *given_path(const ToolUse *use)
{
    Bytes path = tool_text(use, "path");
    return path.size ? path.data : ".";
}

bool files_find(ToolUse *use, RootUse purpose, RootFile *file)
{
    if (!use->desk->root_is_too_wide)
        return root_find(&use->arena, &use->desk->root, use->policy, given_path(use), purpose,
                         file);
    *file = (RootFile){.fd = -1, .refused = true};
    return root_fail(file, "no root was given",
                     "The server started in a folder that holds the user's whole home. Ask the "
                     "user to name the project with `cagecheck mcp --root DIR`.");
}

bool files_is_regular(RootFile *file)
{
    if (S_ISDIR(file->info.st_mode))
        return root_fail(file, "is a folder", "Name a file; list_dir shows what it holds.");
    return S_ISREG(file->info.st_mode) ||
           root_fail(file, "not an ordinary file",
                     "It is a FIFO, a socket or a device, and was not opened.");
}

bool files_read(const RootFile *file, Buf *content)
{
    errno = EFBIG;
    AUTO_CLOSE int fd = file->info.st_size > FILES_LIMIT ? -1 : root_file_open(file, O_RDONLY);
    return fd >= 0 && fd_read_all(fd, FILES_LIMIT, content);
}

Bytes files_masked(Arena *arena, const RootFile *file, Bytes content)
{
    return codefile_is(file->name, content) ? redact_source(arena, content)
                                            : secrets_mask(arena, content);
}

bool files_record(ToolUse *use, AttemptState state, const char *reason, int64_t receipt,
                  Error *error)
{
    if (state == ATTEMPT_REFUSED && use->desk->agent && !agent_log_count_refusal(use->desk->agent))
        return true;
    const Desk *desk = use->desk;
    Attempt attempt = {desk->origin, use->tool, desk->root.path, given_path(use),
                       state,        reason,    receipt};
    return attempt_record(use->desk->db, &attempt, error) ||
           error_set(error, "Nothing was done, since it could not be recorded: %s", error->message);
}

bool files_give_up(ToolUse *use, const RootFile *file, Error *error)
{
    if (!files_record(use, file->refused ? ATTEMPT_REFUSED : ATTEMPT_FAILED, file->fault, 0, error))
        return false;
    return error_set(error, "%s: %.4096s%s%s", file->fault,
                     text_visible(&use->arena, given_path(use)), file->advice ? "\n" : "",
                     text_or_empty(file->advice));
}
