#include "app/last_version.h"

#include "app/queue.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/redact.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/agent_origin.h"

enum { GIT_SECONDS = 2 };

static LastVersion of_receipt(Db *db, const char *id, Arena *arena)
{
    AUTO_ERROR Error unread = {0};
    AUTO_RECORD Record last = {0};
    if (!id || !record_load(db, id, &last, &unread) || record_is_erased(&last))
        return (LastVersion){0};
    return (LastVersion){arena_bytes(arena, last.receipt.source),
                         arena_printf(arena, "%s (%s, %s)", wording_short_id(arena, id),
                                      verdict_name(last.receipt.verdict),
                                      decision_state_name(last.decision.state))};
}

/* The hash proves that these are the bytes, wherever they were found. */
static LastVersion of_bytes(const Receipt *receipt, Bytes bytes, const char *name, Arena *arena)
{
    AUTO_ERROR Error unread = {0};
    Source source;
    if (!bytes.size || !text_equal(digest_sha256(arena, bytes), receipt->follows) ||
        !intake_read_saved(arena, receipt->name, bytes, &source, &unread))
        return (LastVersion){0};
    return (LastVersion){arena_bytes(arena, redact_source(arena, source.bytes)), name};
}

static LastVersion of_file(const Receipt *receipt, Arena *arena)
{
    AUTO_ERROR Error unread = {0};
    AUTO_BUF Buf bytes = {0};
    const char *folder = path_folder(arena, receipt->path), *name = path_base(receipt->path);
    (void)module_files_read(folder, name, &bytes, &unread);
    LastVersion last = of_bytes(receipt, buf_bytes(&bytes), "the file as it is", arena);
    /* A caged agent writes its clone's configuration, so git is not run there. */
    if (last.source.data || !receipt->commit || !receipt->change_only ||
        agent_origin_read(arena, receipt->origin, &(AgentName){0}))
        return last;
    GitCall git = {folder, .seconds = GIT_SECONDS};
    const char *object = arena_printf(arena, "%s:./%s", receipt->commit, name);
    return of_bytes(receipt,
                    git_call_text(arena, &git,
                                  GIT_WORDS("cat-file", "blob", "--end-of-options", object),
                                  &unread),
                    arena_printf(arena, "commit %.8s", receipt->commit), arena);
}

LastVersion last_version_find(Db *db, const Record *record, Arena *arena)
{
    AUTO_ERROR Error unread = {0};
    const Receipt *receipt = &record->receipt;
    const char *id = NULL, *series = queue_file_series(arena, receipt, false);
    if (receipt->follows && !text_equal(receipt->follows, receipt->sha256)) {
        (void)waiting_last_of_bytes(db, record, receipt->follows, arena, &id, &unread);
        LastVersion last = of_receipt(db, id, arena);
        return last.source.data || !receipt->path ? last : of_file(receipt, arena);
    }
    if (series && !receipt->change_only)
        (void)waiting_last_of_series(db, record, series, queue_file_series(arena, receipt, true),
                                     arena, &id, &unread);
    return of_receipt(db, id, arena);
}
