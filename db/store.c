#include "db/store.h"

#include "db/chain.h"
#include "db/project_approval.h"
#include "db/sql.h"
#include "db/tags.h"
#include "engine/agent/origin.h"
#include "engine/base/digest.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/receipt_json.h"
#include "engine/run/receipt.h"
#include "engine/wording.h"

#include <stdlib.h>

/* The columns of `texts`, in the order in which they are hashed. The details hold the hash of each
 * input, so the chain covers those as well. */
enum { TITLE, WORDS, DETAILS, SOURCE, TEXT_COUNT };

static Strings rules_that_count(Arena *arena, const Receipt *receipt)
{
    if (receipt->command)
        return run_receipt_rules(arena, receipt->command);
    Strings rules = {0};
    VEC_EACH (finding, &receipt->findings) {
        const char *id = rule_get(finding->rule)->id;
        if (finding->action != ACTION_NOTE && !strings_contain(&rules, id))
            VEC_PUSH(arena, &rules, id);
    }
    return rules;
}

/* What a search finds besides the source. */
static Bytes search_words(Arena *arena, const Receipt *receipt)
{
    AUTO_BUF Buf words = {0};
    buf_add_text(&words, receipt->name);
    if (agent_origin_read(arena, receipt->origin, &(AgentName){0}))
        buf_printf(&words, "\n%s", receipt->origin);
    VEC_EACH (finding, &receipt->findings)
        if (finding->action != ACTION_NOTE)
            buf_printf(&words, "\n%s %s %s", rule_get(finding->rule)->id,
                       finding->target ? finding->target : "", finding->message);
    if (receipt->run)
        buf_printf(&words, "\n%s\n%s", receipt->run->out, receipt->run->err);
    if (receipt->command)
        run_receipt_add_words(&words, receipt->command);
    return arena_bytes(arena, buf_bytes(&words));
}

static Bytes details_of(Arena *arena, const Receipt *receipt)
{
    AUTO_JSON json_t *details = receipt_to_json(receipt);
    AUTO_FREE char *text = json_compact(details);
    return arena_bytes(arena, bytes_of(text));
}

/* Standard input is number 0, and files count from 1. */
static bool write_input(Db *db, int64_t position, size_t number, Bytes content, Error *error)
{
    return sql_run(db, "INSERT INTO inputs VALUES (?, ?, ?)",
                   SQL_VALUES(sql_int(position), sql_int((int64_t)number), sql_blob(content)),
                   error);
}

static bool write_texts(Db *db, const Record *record, const Bytes *texts, Error *error)
{
    const Inputs *inputs = &record->receipt.inputs;
    SqlValue position = sql_int(record->position), words = sql_text(texts[WORDS].data),
             source = sql_blob(texts[SOURCE]);
    bool ok = sql_run(db, "INSERT INTO texts VALUES (?, ?, ?, ?, ?)",
                      SQL_VALUES(position, sql_text(texts[TITLE].data), words,
                                 sql_text(texts[DETAILS].data), source),
                      error) &&
              sql_run(db, "INSERT INTO search (rowid, words, source) VALUES (?, ?, ?)",
                      SQL_VALUES(position, words, source), error) &&
              (!inputs->standard_input.data ||
               write_input(db, record->position, 0, inputs->standard_input, error));
    for (size_t at = 0; ok && at < inputs->files.len; at++)
        ok = write_input(db, record->position, at + 1, inputs->files.items[at].content, error);
    return ok;
}

bool store_write(Db *db, Record *record, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    Strings rules = rules_that_count(&arena, receipt);
    const Bytes texts[TEXT_COUNT] = {
        [TITLE] = bytes_of(wording_title(&arena, receipt)),
        [WORDS] = search_words(&arena, receipt),
        [DETAILS] = details_of(&arena, receipt),
        [SOURCE] = receipt->source,
    };
    Link link = {
        .kind = "receipt",
        .id = receipt->id,
        .at = receipt->at,
        .actor = receipt->origin,
        .name = receipt->name,
        .sha256 = receipt->sha256,
        .state = verdict_name(receipt->verdict),
        .rules = text_join_all(&arena, &rules, " "),
        .review = receipt->approve_held ? "review" : "never",
        .content = chain_digest(&arena, texts, TEXT_COUNT),
    };
    return chain_append(db, link, &record->position, error) &&
           write_texts(db, record, texts, error) &&
           tags_add_receipt(db, record->position, receipt, &rules, error) &&
           (receipt->command || store_read_standing(db, record, error));
}

static bool altered(const Db *db, Record *record, const char *id, Error *error)
{
    AUTO_FREE char *fault = mem_printf("receipt %s is not as it was recorded", id);
    record->altered = true;
    return sql_damaged(db, fault, error);
}

static bool read_input(Db *db, Record *record, size_t number, const json_t *description,
                       Bytes *content, Error *error)
{
    Arena *arena = &record->receipt.arena;
    Query query = sql_query(db, "SELECT content FROM inputs WHERE position = ? AND number = ?",
                            SQL_VALUES(sql_int(record->position), sql_int((int64_t)number)));
    *content = sql_next(&query) ? sql_column_bytes(&query, 0, arena) : bytes_of("");
    return sql_finish(&query, error) &&
           (text_equal(digest_sha256(arena, *content), json_text_at(description, "sha256")) ||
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
        !text_equal(receipt->id, linked.id))
        return altered(db, record, linked.id, error);

    const json_t *inputs = json_object_get(details, "inputs");
    const json_t *piped = json_object_get(inputs, "stdin");
    bool ok = !json_is_object(piped) ||
              read_input(db, record, 0, piped, &receipt->inputs.standard_input, error);
    for (size_t at = 0; ok && at < receipt->inputs.files.len; at++)
        ok = read_input(db, record, at + 1, json_array_get(json_object_get(inputs, "files"), at),
                        &receipt->inputs.files.items[at].content, error);
    return ok;
}

/* Text may be missing only where the chain says that it was erased. */
static bool read_erasure(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    int64_t erasure;
    record->erased = true;
    receipt->source = bytes_of("");
    receipt->version = receipt->policy_name = receipt->policy_text = "";
    return sql_number(db,
                      "SELECT position FROM chain WHERE sha256 = ? AND state = 'erased'"
                      " AND subject = ?",
                      SQL_VALUES(sql_text(receipt->sha256), sql_int(record->position)), &erasure,
                      error) &&
           (erasure || altered(db, record, receipt->id, error));
}

bool store_read_text(Db *db, Record *record, Error *error)
{
    Receipt *receipt = &record->receipt;
    Arena *arena = &receipt->arena;
    Bytes texts[TEXT_COUNT] = {{0}};
    const char *verdict = NULL, *content = NULL;
    Query query = sql_query(db,
                            "SELECT id, at, actor, name, sha256, state, content, t.position,"
                            " title, words, details, source"
                            " FROM chain c LEFT JOIN texts t USING (position) WHERE c.position = ?",
                            SQL_VALUES(sql_int(record->position)));
    if (sql_next(&query)) {
        const char **columns[] = {&receipt->id,     &receipt->at, &receipt->origin, &receipt->name,
                                  &receipt->sha256, &verdict,     &content};
        int column = 0;
        for (; column < (int)ARRAY_LEN(columns); column++)
            *columns[column] = sql_column_bytes(&query, column, arena).data;
        if (sql_column_int(&query, column++))
            for (int at = 0; at < TEXT_COUNT; at++)
                texts[at] = sql_column_bytes(&query, column + at, arena);
    }
    if (!sql_finish(&query, error))
        return false;
    if (!verdict || !verdict_find(verdict, &receipt->verdict))
        return sql_damaged(db, "a receipt has no verdict", error);
    if (!texts[DETAILS].data)
        return read_erasure(db, record, error);
    if (!text_equal(content, chain_digest(arena, texts, TEXT_COUNT)))
        return altered(db, record, receipt->id, error);
    receipt->source = texts[SOURCE];
    return read_details(db, record, texts[DETAILS], error);
}

bool store_read(Db *db, Record *record, Error *error)
{
    return store_read_text(db, record, error) && store_read_standing(db, record, error);
}

bool store_read_again(Db *db, const Record *record, Record *stored, Error *error)
{
    stored->position = record->position;
    return store_read(db, stored, error) &&
           (text_equal(stored->receipt.id, record->receipt.id) ||
            error_set(error, "receipt %s is not in %s", record->receipt.id, db_path(db)));
}

/* The newest link of these bytes in each state, before the receipt and after it: eight index seeks,
 * however often the bytes were checked. */
static const char standing_sql[] =
    "SELECT c.state, c.position > ?2, c.id, c.actor, c.at, c.note,"
    " (SELECT id FROM chain WHERE position = c.subject)"
    " FROM (VALUES ('approved'), ('rejected'), ('BLOCKED'), ('released')) s,"
    " (VALUES (?2), (?3)) below"
    " CROSS JOIN chain c ON c.position = (SELECT position FROM chain WHERE sha256 = ?1"
    " AND state = s.column1 AND position < below.column1 ORDER BY position DESC LIMIT 1)"
    " WHERE c.position <> ?2 ORDER BY c.position";

static Decision read_act(const Query *query, DecisionState state, Arena *arena)
{
    return (Decision){state, sql_column_text(query, 3, arena), sql_column_text(query, 4, arena),
                      sql_column_text(query, 5, arena), sql_column_text(query, 6, arena)};
}

bool store_read_standing(Db *db, Record *record, Error *error)
{
    Arena *arena = &record->receipt.arena;
    Decision decisions[2] = {{0}}, standing = {0}, release = {0};
    const char *blocks[2] = {NULL};
    Query query = sql_query(db, standing_sql,
                            SQL_VALUES(sql_text(record->receipt.sha256), sql_int(record->position),
                                       sql_int(INT64_MAX)));
    while (sql_next(&query)) {
        bool later = sql_column_int(&query, 1);
        DecisionState state;
        const char *name = sql_column_text(&query, 0, arena);
        if (decision_state_find(name, &state)) {
            standing = decisions[later] = read_act(&query, state, arena);
        } else if (text_equal(name, "released")) {
            release = read_act(&query, DECISION_NONE, arena);
        } else {
            blocks[later] = sql_column_text(&query, 2, arena);
            if (standing.state == DECISION_APPROVED)
                standing = (Decision){0};
        }
    }
    if (!sql_finish(&query, error))
        return false;

    bool blocked = record->receipt.verdict == VERDICT_BLOCKED || blocks[true];
    bool lapsed = blocked && decisions[true].state == DECISION_APPROVED;
    record->decision = lapsed ? (Decision){0} : decisions[true];
    record->earlier = decisions[false];
    record->standing = blocked && standing.state == DECISION_APPROVED ? (Decision){0} : standing;
    record->released = (Release){release.by, release.at, release.note};
    record->blocked_later = blocks[true];
    record->blocked_earlier = blocks[false];
    return project_approval_review(db, record, error);
}
