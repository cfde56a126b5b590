#include "db/policies.h"

#include "db/sql.h"
#include "db/store.h"
#include "db/tags.h"

bool policies_last(Db *db, const char *path, Arena *arena, const char **settings, Error *error)
{
    return sql_word(db,
                    "SELECT words FROM texts WHERE position ="
                    " (SELECT max(position) FROM tags WHERE tag = '" TAG_POLICY "' || ?)",
                    SQL_VALUES(sql_text(path)), arena, settings, error);
}

bool policies_add(Db *db, Link link, const char *settings, Error *error)
{
    int64_t position;
    return chain_append(db, link, &position, error) && store_words(db, position, settings, error) &&
           tags_put(db, position, TAG_POLICY, link.name, error);
}
