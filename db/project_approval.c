#include "db/project_approval.h"

#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/check/modules/modules.h"

static bool read_approved(Db *db, const Decision *approval, Record *approved, Error *error)
{
    return sql_number(db, "SELECT position FROM chain WHERE id = ?",
                      SQL_VALUES(sql_text(approval->receipt)), &approved->position, error) &&
           store_read_text(db, approved, error);
}

static const char *lapse_by(Arena *arena, const char *module)
{
    return module ? arena_printf(arena, "its module %s is not as it was approved", module) : NULL;
}

static bool find_lapse(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    Arena *arena = &receipt->arena;
    AUTO_RECORD Record approved = {0};
    int64_t had_modules = 0;
    if (!read_approved(db, &record->current, &approved, error) ||
        (approved.erased &&
         !sql_number(db, "SELECT 1 FROM tags WHERE tag = '" TAG_MODULES "' AND position = ?",
                     SQL_VALUES(sql_int(approved.position)), &had_modules, error)))
        return false;
    const char *module = record->changed_module;
    if (!module)
        module = modules_not_in(receipt, &approved.receipt);
    if (!module)
        module = modules_changed(arena, &approved.receipt, approved.receipt.project, false);
    record->lapse = had_modules ? "the list of its modules was erased" : lapse_by(arena, module);
    return true;
}

bool project_approval_review(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    record->changed_module = modules_changed(&receipt->arena, receipt, receipt->project, false);
    record->lapse = NULL;
    if (record->current.state == DECISION_APPROVED && !find_lapse(db, record, error))
        return false;
    if (record->lapse)
        record->current = record->decision = (Decision){0};
    return true;
}

bool project_approval_at(Db *db, const Decision *approval, const char *path, Arena *arena,
                         const char **lapse, Error *error)
{
    AUTO_RECORD Record approved = {0};
    if (!read_approved(db, approval, &approved, error))
        return false;
    const char *place = approved.receipt.project_file;
    const char *root = place ? file_real_path(arena, path_folder(arena, path)) : NULL;
    for (; root && (place = strchr(place, '/')); place++)
        root = path_folder(arena, root);
    *lapse = root ? lapse_by(arena, modules_changed(arena, &approved.receipt, root, true)) : NULL;
    return true;
}

const Refusal *project_approval_refusal(void)
{
    static const Refusal changed = {
        "module changed",
        "a module of its project that it imports has changed since this check; check it again"};
    return &changed;
}
