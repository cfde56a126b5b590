#include "app/release.h"

#include "db/chain.h"
#include "db/transaction.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

const Refusal *release_refusal(const Record *record)
{
    if (record_is_rehearsal(record))
        return REFUSAL("rehearsal", "a rehearsal's approval is of its changes, and not of its "
                                    "code; check the code, and approve that");
    if (verdict_is_command(record->receipt.verdict))
        return decision_command_refusal(record);
    if (record->receipt.verdict == VERDICT_BLOCKED)
        return REFUSAL("blocked", "BLOCKED code is never released");
    if (record->blocked_later)
        return REFUSAL("blocked since", "a later check of the same bytes was BLOCKED");
    if (record_is_erased(record))
        return REFUSAL("erased", "its source was erased");
    if (record->receipt.source_masked)
        return REFUSAL("masked", "it held a secret, and only a masked copy is stored; take the "
                                 "secret out, and check again");
    if (record->current.state == DECISION_REJECTED)
        return REFUSAL("rejected", "it was rejected");
    if (record->changed_module)
        return approval_module_refusal(record);
    if (approval_is_partial(record))
        return REFUSAL("change only", "only a change to it was judged; check the whole file");
    if (record->lapse)
        return REFUSAL("unapproved", "no approval of its bytes stands for it");
    return record->current.state == DECISION_APPROVED ? NULL
                                                      : REFUSAL("unapproved", "it is not approved");
}

/* The path with its folder resolved, and the mode that the file is to have. */
static const char *choose_place(Arena *arena, const Db *db, const char *given, bool overwrite,
                                mode_t *mode, Error *error)
{
    const char *folder = file_real_path(arena, path_folder(arena, given));
    if (!folder || !*given) {
        error_set(error, "cannot write %s: %s", given,
                  *given ? "its folder does not exist" : "it names no file");
        return NULL;
    }
    const char *path = path_join(arena, folder, path_base(given));
    struct stat status;
    bool exists = stat(path, &status) == 0;
    *mode = exists ? status.st_mode & ACCESSPERMS : file_usual_mode();
    const char *config = file_real_path(arena, places_find(arena).config);
    Strings database = places_database_files(arena, file_real_path(arena, db_path(db)));
    int cause = EINVAL;
    if (exists && !S_ISREG(status.st_mode)) {
        error_set(error, "%s is not an ordinary file; name a file to write", given);
    } else if ((config && path_within(path, config)) || strings_contain(&database, path)) {
        error_set(error, "%s is CageCheck's own; name another file", given);
    } else if (!overwrite && lstat(path, &status) == 0) {
        error_set(error, "%s exists, and was left as it is", given);
        cause = EEXIST;
    } else {
        return path;
    }
    errno = cause;
    return NULL;
}

/* Whether the database, at this moment, lets these very bytes out. */
static DecideResult judge(Db *db, const Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_RECORD Record stored = {0};
    if (!approval_read_again(db, record, &stored, error))
        return DECIDE_FAILED;
    const Refusal *refusal = release_refusal(&stored);
    if (refusal) {
        bool lapsed = stored.lapse && !stored.changed_module && !record_is_rehearsal(&stored);
        error_advise(error, lapsed ? stored.lapse_remedy : REMEDY_NONE, "%s",
                     lapsed ? stored.lapse : refusal->reason);
        return DECIDE_REFUSED;
    }
    if (text_equal(digest_sha256(&arena, record->receipt.source), stored.receipt.sha256))
        return DECIDE_RECORDED;
    error_set(error, "the source of receipt %s does not have its hash; run `cagecheck verify`",
              stored.receipt.id);
    return DECIDE_FAILED;
}

static DecideResult record_release(Db *db, const Record *record, const char *path, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Link link = {.kind = "release",
                 .subject = record->position,
                 .sha256 = record->receipt.sha256,
                 .state = "released",
                 .note = secrets_mask_text(&arena, path)};
    if (!transaction_begin(db, DB_WRITE, error))
        return DECIDE_FAILED;
    DecideResult result = judge(db, record, error);
    bool ok =
        result == DECIDE_RECORDED ? chain_append(db, link, NULL, error) : result == DECIDE_REFUSED;
    return transaction_end(db, ok, error) ? result : DECIDE_FAILED;
}

DecideResult release_write(Db *db, const Record *record, const char *path, bool overwrite,
                           Error *error)
{
    AUTO_ARENA Arena arena = {0};
    DecideResult result = judge(db, record, error);
    errno = 0;
    if (result != DECIDE_RECORDED)
        return result;
    /* The file is on disk under another name first, so that little can fail once it is recorded. */
    mode_t mode;
    const char *place = choose_place(&arena, db, path, overwrite, &mode, error);
    const char *draft =
        place ? file_draft(&arena, place, record->receipt.source, mode, error) : NULL;
    if (!draft)
        return DECIDE_FAILED;
    result = record_release(db, record, place, error);
    if (result != DECIDE_RECORDED) {
        unlink(draft);
        errno = 0;
        return result;
    }
    return file_publish(draft, place, overwrite, error) ? DECIDE_RECORDED : DECIDE_FAILED;
}
