#include "db/chain.h"

#include "db/sql.h"
#include "engine/base/buf.h"
#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

/* Every column but the hash, in the order in which they are hashed. */
#define COLUMNS                                                                                    \
    "position, kind, id, at, actor, subject, name, sha256, state, rules, review, note, content"

const char *chain_digest(Arena *arena, const Bytes *fields, size_t count)
{
    AUTO_BUF Buf joined = {0};
    for (size_t at = 0; at < count; at++) {
        if (fields[at].data) {
            buf_printf(&joined, "%zu:", fields[at].size);
            buf_add(&joined, fields[at].data, fields[at].size);
        }
        buf_add_char(&joined, ',');
    }
    return digest_sha256(arena, buf_bytes(&joined));
}

/* Masked first, since half of a credential would not be recognised. */
const char *chain_storable(Arena *arena, const char *text)
{
    enum { LONGEST_TEXT = 1024 };
    text = secrets_mask_text(arena, text);
    return !text || strlen(text) <= LONGEST_TEXT
               ? text
               : arena_printf(arena, "%s...", text_valid(arena, (Bytes){text, LONGEST_TEXT}));
}

/* By account, since $USER can be set to anything. */
const char *chain_current_user(Arena *arena)
{
    const struct passwd *account = getpwuid(getuid());
    return account ? secrets_mask_text(arena, account->pw_name)
                   : arena_printf(arena, "uid %u", getuid());
}

static SqlValue position_value(Arena *arena, int64_t position)
{
    return sql_text(position ? arena_printf(arena, "%" PRId64, position) : NULL);
}

const char *chain_note_digest(Arena *arena, Bytes salt, Bytes note)
{
    return chain_digest(arena, (Bytes[]){salt, note}, 2);
}

bool chain_sets_note_aside(const char *kind)
{
    return text_equal(kind, "decision") || text_equal(kind, "apply");
}

static bool set_note_aside(Db *db, Arena *arena, int64_t position, Link *link, Error *error)
{
    const char *note = link->note, *salt = digest_random_id(arena);
    link->content = chain_note_digest(arena, bytes_of(salt), bytes_of(note));
    link->note = NULL;
    return sql_run(db, "INSERT INTO notes VALUES (?, ?, ?)",
                   SQL_VALUES(sql_int(position), sql_text(salt), sql_text(note)), error);
}

bool chain_append(Db *db, Link link, int64_t *position, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Bytes hashed[1 + LINK_FIELDS] = {{0}};
    int64_t next = 1;
    Query head =
        sql_query(db, "SELECT position, hash FROM chain ORDER BY position DESC LIMIT 1", NULL);
    if (sql_next(&head)) {
        next = sql_column_int(&head, 0) + 1;
        hashed[0] = sql_column_bytes(&head, 1, &arena);
    }
    if (!sql_finish(&head, error) || (link.note && chain_sets_note_aside(link.kind) &&
                                      !set_note_aside(db, &arena, next, &link, error)))
        return false;

    if (!link.at)
        link.at = clock_now_text(&arena);
    SqlValue values[LINK_FIELDS + 2] = {
        position_value(&arena, next),
        sql_text(link.kind),
        sql_text(link.id ? link.id : digest_random_id(&arena)),
        sql_text(link.at),
        sql_text(link.actor ? link.actor : chain_current_user(&arena)),
        position_value(&arena, link.subject),
        sql_text(link.name),
        sql_text(link.sha256),
        sql_text(link.state),
        sql_text(link.rules),
        sql_text(link.review),
        sql_text(link.note),
        sql_text(link.content),
    };
    for (size_t at = 0; at < LINK_FIELDS; at++)
        hashed[1 + at] = values[at].bytes;
    values[LINK_FIELDS] = sql_text(chain_digest(&arena, hashed, ARRAY_LEN(hashed)));
    if (position)
        *position = next;
    return sql_run(db, "INSERT INTO chain (" COLUMNS ", hash) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                   values, error) &&
           sql_run(db, "INSERT INTO tags VALUES ('" TAG_DAY "' || substr(?, 1, 10), ?)",
                   SQL_VALUES(sql_text(link.at), sql_int(next)), error);
}

static Bytes optional_column(const Query *query, int column, Arena *arena)
{
    return sql_column_type(query, column) == SQLITE_NULL ? (Bytes){0}
                                                         : sql_column_bytes(query, column, arena);
}

static const char *valid_column(const Query *query, int column, Arena *arena)
{
    Bytes bytes = optional_column(query, column, arena);
    return bytes.data ? text_valid(arena, bytes) : NULL;
}

static StoredLink *read_link(const Query *query, Arena *arena)
{
    StoredLink *link = ARENA_NEW(arena, StoredLink);
    for (int at = 0; at < LINK_FIELDS; at++) {
        int type = sql_column_type(query, at);
        bool is_number = at == LINK_POSITION || at == LINK_SUBJECT;
        link->mistyped |= type != SQLITE_NULL && type != (is_number ? SQLITE_INTEGER : SQLITE_TEXT);
        link->fields[at] = optional_column(query, at, arena);
    }
    link->position = sql_column_int(query, LINK_POSITION);
    link->hash = text_valid(arena, sql_column_bytes(query, LINK_FIELDS, arena));
    link->previous = valid_column(query, LINK_FIELDS + 1, arena);
    link->subject_id = valid_column(query, LINK_FIELDS + 2, arena);
    link->note = optional_column(query, LINK_FIELDS + 3, arena);
    link->salt = optional_column(query, LINK_FIELDS + 4, arena);
    return link;
}

bool chain_read_next(Db *db, int64_t after, Arena *arena, const StoredLink **link, Error *error)
{
    Query query = sql_query(db,
                            "SELECT " COLUMNS ", hash,"
                            " (SELECT hash FROM chain WHERE position = c.position - 1),"
                            " (SELECT id FROM chain WHERE position = c.subject), " NOTE_OF_C ","
                            " (SELECT salt FROM notes WHERE position = c.position)"
                            " FROM chain c WHERE position > ? ORDER BY position LIMIT 1",
                            SQL_VALUES(sql_int(after)));
    *link = sql_next(&query) ? read_link(&query, arena) : NULL;
    return sql_finish(&query, error);
}

bool chain_follows(const StoredLink *link, int64_t position, Bytes previous)
{
    AUTO_ARENA Arena arena = {0};
    Bytes hashed[1 + LINK_FIELDS] = {previous};
    memcpy(hashed + 1, link->fields, sizeof link->fields);
    hashed[1 + LINK_POSITION] = position_value(&arena, position).bytes;
    return text_equal(chain_digest(&arena, hashed, ARRAY_LEN(hashed)), link->hash);
}

bool chain_find_old_place(Db *db, const StoredLink *link, int64_t *place, Error *error)
{
    Query query = sql_query(db, "SELECT position, hash FROM chain", NULL);
    for (*place = 0; !*place && sql_next(&query);) {
        AUTO_ARENA Arena arena = {0};
        int64_t other = sql_column_int(&query, 0);
        const int64_t places[] = {other + 1, other, link->position + 1};
        for (size_t at = 0; at < ARRAY_LEN(places); at++)
            if (chain_follows(link, places[at], sql_column_bytes(&query, 1, &arena)))
                *place = places[at];
    }
    return sql_finish(&query, error);
}
