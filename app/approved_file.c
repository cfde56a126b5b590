#include "app/approved_file.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/redact.h"
#include "engine/receipt/wording.h"

#include <sys/stat.h>

enum { LATER_CHECKS = 8 };

/* The data is NULL if it cannot be read. */
static Bytes read_file(Arena *arena, const char *path)
{
    AUTO_BUF Buf bytes = {0};
    const char *real = file_real_path(arena, path);
    AUTO_CLOSE int fd = real ? file_open_unnoticed(real) : -1;
    struct stat info;
    return fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
                   fd_read_all(fd, INTAKE_LIMIT, &bytes)
               ? arena_bytes(arena, buf_bytes(&bytes))
               : (Bytes){0};
}

/* A notebook or an answer was approved as the program that intake takes from it. */
static Bytes program_of(Arena *arena, const char *path, Bytes bytes,
                        typeof(intake_read_saved) *read)
{
    AUTO_ERROR Error no_code = {0};
    Source source;
    return read(arena, path, bytes, &source, &no_code) ? source.bytes : bytes;
}

static CodeState state_at(const char *path, const char *sha256)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    if (!path || stat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return CODE_GONE;
    Bytes bytes = read_file(&arena, path);
    bool same =
        bytes.data &&
        (text_equal(digest_sha256(&arena, bytes), sha256) ||
         text_equal(digest_sha256(&arena, program_of(&arena, path, bytes, intake_read)), sha256) ||
         text_equal(digest_sha256(&arena, program_of(&arena, path, bytes, intake_read_saved)),
                    sha256));
    return same ? CODE_UNCHANGED : CODE_CHANGED;
}

static void consider(HistoryRow *row, const char *path, Arena *arena)
{
    if (row->code == CODE_UNCHANGED || !text_or_null(path) || *path != '/')
        return;
    CodeState state = state_at(path, row->sha256);
    if (state > row->code || !*row->path) {
        row->code = state;
        row->path = arena_strdup(arena, path);
    }
}

void approved_file_review(Db *db, HistoryRow *row, Arena *arena)
{
    AUTO_ERROR Error shown_when_opened = {0};
    AUTO_RECORD Record record = {.position = row->position};
    bool is_read = approval_read(db, &record, &shown_when_opened);
    row->has_lapsed = is_read && record.current.state != DECISION_APPROVED;
    bool has_path = *row->path;
    row->code = CODE_GONE;
    consider(row, row->path, arena);
    if (is_read && !record_is_erased(&record))
        consider(row, record.released.path, arena);
    /* An old receipt may have only a name, which tells nothing unless the bytes are there. */
    const char *here = has_path ? NULL : file_real_path(arena, row->name);
    if (state_at(here, row->sha256) == CODE_UNCHANGED)
        consider(row, here, arena);
    HistoryPage later = {0};
    HistoryFilter filter = {.sha256 = row->sha256, .after = row->position};
    if (row->code != CODE_UNCHANGED &&
        history_list(db, &filter, LATER_CHECKS, &record.receipt.arena, &later, &shown_when_opened))
        VEC_EACH (check, &later)
            if (!*row->path || row->code == CODE_GONE)
                consider(row, check->path, arena);
}

const char *approved_file_state_name(CodeState state)
{
    static const char *const names[] = {
        [CODE_GONE] = "gone", [CODE_CHANGED] = "changed", [CODE_UNCHANGED] = "unchanged"};
    return names[state];
}

const char *approved_file_code_now(Arena *arena, const HistoryRow *row)
{
    Bytes bytes = row->code == CODE_CHANGED ? read_file(arena, row->path) : (Bytes){0};
    if (!bytes.data)
        return NULL;
    if (text_ends(row->path, ".md") || text_ends(row->path, ".ipynb"))
        bytes = program_of(arena, row->path, bytes, intake_read);
    return wording_source(arena, redact_source(arena, bytes));
}

json_t *approved_file_to_json(const HistoryRow *row)
{
    AUTO_ARENA Arena arena = {0};
    Strings rules = text_words(&arena, row->rules, " ");
    return mem_require(
        json_pack("{ss, ss, ss, ss?, ss?, ss, sb, ss, ss, ss, so, ss?, ss?}", "receipt",
                  row->receipt, "by", row->decided_by, "at", row->at, "note",
                  text_or_null(row->note), "path", text_or_null(row->path), "state",
                  approved_file_state_name(row->code), "lapsed", row->has_lapsed, "name", row->name,
                  "sha256", row->sha256, "verdict", row->state, "rules", json_from_strings(&rules),
                  "agent", text_or_null(row->agent), "repository", text_or_null(row->repository)));
}
