#include "db/policies.h"

#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/settings.h"

/* The settings are kept as the link's words, for the next diff. */
bool policies_record_use(Db *db, const Record *record, const char *text, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = record->receipt.policy_path, *last;
    path = path ? path : text_valid(&arena, bytes_of(policy_locate(&arena, NULL)));
    if (!sql_word(db,
                  "SELECT words FROM texts WHERE position ="
                  " (SELECT max(position) FROM tags WHERE tag = '" TAG_POLICY "' || ?)",
                  SQL_VALUES(sql_text(path)), &arena, &last, error))
        return false;
    Strings old = text_words(&arena, text_or_empty(last), "\n");
    Strings new = policy_settings(&arena, text);
    if (text_equal(text_or_empty(last), text_join_all(&arena, &new, "\n")))
        return true;
    VEC_EACH (setting, &new)
        *setting = secrets_mask_text(&arena, text_valid(&arena, bytes_of(*setting)));
    Link link = {KIND_POLICY, .subject = record->position, .name = path, .state = "policy changed",
                 .note = policy_settings_diff(&arena, &old, &new)};
    int64_t position;
    return !*link.note || (chain_append(db, link, &position, error) &&
                           store_words(db, position, text_join_all(&arena, &new, "\n"), error) &&
                           tags_put(db, position, TAG_POLICY, path, error));
}
