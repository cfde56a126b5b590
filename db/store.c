#include "db/store.h"

#include "db/facts.h"
#include "db/search.h"
#include "db/sql.h"
#include "db/tags.h"
#include "engine/base/digest.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/receipt/json.h"
#include "engine/receipt/keywords.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/agent_origin.h"

/* The columns of `texts`, in the order in which they are hashed. The details hold the hash of each
 * input, so the chain covers those as well. */
enum { TITLE, WORDS, DETAILS, SOURCE, TEXT_COUNT };

typedef struct {
    Bytes columns[TEXT_COUNT];
    const char *digest;
    Strings input_hashes; /* of the files, and then of any standard input */
} Texts;

static Strings input_hashes(Arena *arena, const json_t *details)
{
    const json_t *inputs = json_object_get(details, "inputs"), *file;
    const json_t *piped = json_object_get(inputs, "stdin");
    Strings hashes = {0};
    size_t at;
    json_array_foreach (json_object_get(inputs, "files"), at, file)
        VEC_PUSH(arena, &hashes, arena_strdup(arena, json_text_at(file, "sha256")));
    if (json_is_object(piped))
        VEC_PUSH(arena, &hashes, arena_strdup(arena, json_text_at(piped, "sha256")));
    return hashes;
}

static Bytes *input_at(Inputs *inputs, size_t at)
{
    return at < inputs->files.len ? &inputs->files.items[at].content : &inputs->standard_input;
}

static Texts texts_of(Arena *arena, const Record *record)
{
    const Receipt *receipt = &record->receipt;
    AUTO_JSON json_t *details = receipt_to_json(receipt);
    if (record->modules_unknown)
        json_object_del(details, "modules");
    AUTO_FREE char *compact = json_compact(details);
    bool is_caged = agent_origin_read(arena, receipt->origin, &(AgentName){0});
    Texts texts = {{[TITLE] = bytes_of(wording_title(arena, receipt)),
                    [WORDS] = keywords_text(arena, receipt, is_caged),
                    [DETAILS] = arena_bytes(arena, bytes_of(compact)),
                    [SOURCE] = receipt->source},
                   .input_hashes = input_hashes(arena, details)};
    texts.digest = chain_digest(arena, texts.columns, TEXT_COUNT);
    return texts;
}

/* Stored bytes that no longer have their hash are put right, or they would spoil this receipt. */
static bool write_input(Db *db, int64_t position, const char *sha256, Bytes content, Error *error)
{
    return sql_run(db,
                   "INSERT INTO inputs VALUES (?1, ?2)"
                   " ON CONFLICT (sha256) DO UPDATE SET content = ?2 WHERE content <> ?2",
                   SQL_VALUES(sql_text(sha256), sql_blob(content)), error) &&
           sql_run(db, "INSERT OR IGNORE INTO uses VALUES (?, ?)",
                   SQL_VALUES(sql_text(sha256), sql_int(position)), error);
}

static bool write_texts(Db *db, Record *record, const Texts *texts, Error *error)
{
    const Bytes *columns = texts->columns;
    bool ok = sql_run(db, "INSERT INTO texts VALUES (?, ?, ?, ?, ?)",
                      SQL_VALUES(sql_int(record->position), sql_text(columns[TITLE].data),
                                 sql_text(columns[WORDS].data), sql_text(columns[DETAILS].data),
                                 sql_blob(columns[SOURCE])),
                      error);
    for (size_t at = 0; ok && at < texts->input_hashes.len; at++)
        ok = write_input(db, record->position, texts->input_hashes.items[at],
                         *input_at(&record->receipt.inputs, at), error);
    return ok;
}

bool store_write(Db *db, Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    Texts texts = texts_of(&arena, record);
    Link link = {
        .kind = "receipt",
        .id = receipt->id,
        .at = receipt->at,
        .actor = receipt->origin,
        .name = receipt->name,
        .sha256 = record_binding(&arena, record),
        .state = verdict_name(receipt->verdict),
        .rules = keywords_rules(&arena, receipt),
        .review = receipt->approve_held ? "review" : "never",
        .content = texts.digest,
    };
    return chain_append(db, link, &record->position, error) &&
           write_texts(db, record, &texts, error) &&
           search_add(db, record->position, texts.columns[WORDS].data, texts.columns[SOURCE],
                      error) &&
           tags_add(db, record->position, &link, error) &&
           facts_of_receipt(db, record->position, &link, receipt, error);
}

/* The search index is rebuilt from `texts`, so the words are kept there. */
bool store_words(Db *db, int64_t position, const char *words, Error *error)
{
    return sql_run(db, "INSERT INTO texts VALUES (?, '', ?, '{}', x'')",
                   SQL_VALUES(sql_int(position), sql_text(words)), error) &&
           search_add(db, position, words, (Bytes){0}, error);
}

bool store_decision(Db *db, Link link, Error *error)
{
    int64_t position;
    return chain_append(db, link, &position, error) && tags_decide(db, position, &link, error) &&
           (!link.note || search_add_notes(db, link.subject, position, error));
}

bool store_event(Db *db, Link link, const char *words, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    int64_t position;
    bool ok = chain_append(db, link, &position, error) && tags_add(db, position, &link, error) &&
              facts_of_event(db, position, &link, claim_get(&arena).agent, error) &&
              (!words || store_words(db, position, words, error));
    /* Whoever records these keeps its connection, whose cache would grow with the record. */
    sqlite3_db_release_memory(db->sqlite);
    return ok;
}

bool store_trim(Db *db, Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Texts texts = texts_of(&arena, record);
    Link link = {.kind = "erasure",
                 .subject = record->position,
                 .sha256 = record_binding(&arena, record),
                 .state = "trimmed",
                 .content = texts.digest};
    return chain_append(db, link, NULL, error) &&
           sql_run(db, "DELETE FROM texts WHERE position = ?",
                   SQL_VALUES(sql_int(record->position)), error) &&
           write_texts(db, record, &texts, error);
}

bool store_find(Db *db, const char *prefix, int64_t *position, Error *error)
{
    if (!text_is_made_of(prefix, "0123456789abcdefABCDEF"))
        return error_set(error, "'%s' is not a receipt's id; `cagecheck log` lists them", prefix);
    /* Ids are hexadecimal, so all that have this prefix sort before prefix + "g". */
    Query query = sql_query(db,
                            "SELECT position FROM chain WHERE id >= lower(?1)"
                            " AND id < lower(?1) || 'g' AND kind = 'receipt' LIMIT 2",
                            SQL_VALUES(sql_text(prefix)));
    int matches = 0;
    for (; sql_next(&query); matches++)
        *position = sql_column_int(&query, 0);
    if (!sql_finish(&query, error))
        return false;
    if (matches == 0)
        return error_set(error, "no receipt's id starts with %s; `cagecheck log` lists them",
                         prefix);
    return matches == 1 ||
           error_set(error, "more than one receipt's id starts with %s; give more of it", prefix);
}

bool store_find_newest(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    Query query = sql_query(db,
                            "SELECT position, id, state FROM chain WHERE position = (SELECT max(("
                            "SELECT max(position) FROM chain WHERE sha256 = ? AND state = column1))"
                            " FROM (VALUES ('PASSED'), ('HELD'), ('BLOCKED')))",
                            SQL_VALUES(sql_text(receipt->sha256)));
    if (sql_next(&query)) {
        record->position = sql_column_int(&query, 0);
        receipt->id = sql_column_text(&query, 1, &receipt->arena);
        verdict_find(sql_column_text(&query, 2, &receipt->arena), &receipt->verdict);
    }
    return sql_finish(&query, error);
}

static bool altered(const Db *db, Record *record, const char *id, Error *error)
{
    AUTO_FREE char *fault = mem_printf("receipt %s is not as it was recorded", id);
    record->altered = true;
    return sql_damaged(db, fault, error);
}

static bool read_input(Db *db, Record *record, const char *sha256, Bytes *content, Error *error)
{
    Arena *arena = &record->receipt.arena;
    Query query =
        sql_query(db, "SELECT content FROM inputs WHERE sha256 = ?", SQL_VALUES(sql_text(sha256)));
    *content = sql_next(&query) ? sql_column_bytes(&query, 0, arena) : bytes_of("");
    return sql_finish(&query, error) && (text_equal(digest_sha256(arena, *content), sha256) ||
                                         altered(db, record, record->receipt.id, error));
}

static bool read_details(Db *db, Record *record, Bytes text, Error *error)
{
    Receipt *receipt = &record->receipt;
    const Receipt linked = *receipt;
    AUTO_JSON json_t *details = json_loadb(text.data, text.size, 0, NULL);
    if (!receipt_from_json(details, receipt, error))
        return error_set(error, "cannot read receipt %s: %s", linked.id, error->message);
    if (receipt->verdict != linked.verdict || !text_equal(receipt->sha256, linked.sha256) ||
        !text_equal(receipt->id, linked.id) ||
        (receipt->kind == RECEIPT_REHEARSAL) != record->was_rehearsal)
        return altered(db, record, linked.id, error);
    record->modules_unknown =
        receipt->project && !receipt->change_only && !json_object_get(details, "modules");

    Strings hashes = input_hashes(&receipt->arena, details);
    bool ok = true;
    for (size_t at = 0; ok && at < hashes.len; at++)
        ok = read_input(db, record, hashes.items[at], input_at(&receipt->inputs, at), error);
    return ok;
}

/* Text may be missing only where the chain says that it was erased. */
static bool read_erasure(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    receipt->kind = RECEIPT_ERASED;
    receipt->source = bytes_of("");
    receipt->version = receipt->policy_name = receipt->policy_text = "";
    bool recorded;
    return sql_flag(db, "SELECT 1 FROM tags WHERE tag = '" TAG_MODULES "' AND position = ?",
                    SQL_VALUES(sql_int(record->position)), &record->modules_unknown, error) &&
           sql_flag(db, "SELECT 1 FROM chain WHERE sha256 = ? AND state = 'erased' AND subject = ?",
                    SQL_VALUES(sql_text(record_binding(&receipt->arena, record)),
                               sql_int(record->position)),
                    &recorded, error) &&
           (recorded || altered(db, record, receipt->id, error));
}

bool store_read(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    Arena *arena = &receipt->arena;
    Bytes texts[TEXT_COUNT] = {{0}};
    const char *verdict = NULL, *content = NULL, *trimmed = NULL;
    Query query =
        sql_query(db,
                  "SELECT id, at, actor, name, sha256, rules, state, content,"
                  " (SELECT content FROM chain WHERE sha256 = c.sha256"
                  "  AND state = 'trimmed' AND subject = ?1 ORDER BY position DESC),"
                  " t.position, title, words, details, source"
                  " FROM chain c LEFT JOIN texts t USING (position) WHERE c.position = ?1",
                  SQL_VALUES(sql_int(record->position)));
    if (sql_next(&query)) {
        int column =
            sql_columns(&query, arena,
                        SQL_TEXTS(&receipt->id, &receipt->at, &receipt->origin, &receipt->name,
                                  &receipt->sha256, &record->rules, &verdict, &content, &trimmed));
        if (sql_column_int(&query, column++))
            for (int at = 0; at < TEXT_COUNT; at++)
                texts[at] = sql_column_bytes(&query, column + at, arena);
    }
    if (!sql_finish(&query, error))
        return false;
    if (!verdict || !verdict_find(verdict, &receipt->verdict))
        return sql_damaged(db, "a receipt has no verdict", error);
    const char *binding = receipt->sha256;
    receipt->sha256 = binding_hash(arena, binding);
    record->was_rehearsal = !text_equal(receipt->sha256, binding);
    if (!texts[DETAILS].data)
        return read_erasure(db, record, error);
    record->trimmed = *trimmed;
    if (!text_equal(record->trimmed ? trimmed : content, chain_digest(arena, texts, TEXT_COUNT)))
        return altered(db, record, receipt->id, error);
    receipt->source = texts[SOURCE];
    return read_details(db, record, texts[DETAILS], error);
}

bool store_has_erasure(Db *db, const Record *record, bool *has, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    return sql_flag(db,
                    "SELECT 1 FROM chain WHERE sha256 = ? AND state IN ('erased', 'trimmed')"
                    " AND subject = ?",
                    SQL_VALUES(sql_text(record_binding(&arena, record)), sql_int(record->position)),
                    has, error);
}

bool store_last_text(Db *db, int64_t *position, Error *error)
{
    return sql_number(db,
                      "SELECT max(ifnull((SELECT max(position) FROM texts), 0),"
                      " ifnull((SELECT max(position) FROM notes), 0))",
                      NULL, position, error);
}
