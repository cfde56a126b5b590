/* A database in a temporary folder, and receipts for it that need no cage. */
#pragma once

#include "app/record.h"
#include "db/sql.h"
#include "db/store.h"
#include "db/transaction.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "tests/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

#define DB_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static Arena arena;
static Error error;
static const char *folder, *path;
static Db *db;

static inline int set_up(void **state)
{
    (void)state;
    folder = mkdtemp(arena_strdup(&arena, P_tmpdir "/cagecheck-test-XXXXXX"));
    path = path_join(&arena, folder, "audit.db");
    db = db_open(path, DB_WRITE, &error);
    return db ? 0 : -1;
}

static inline int remove_entry(const char *name, const struct stat *info, int kind, struct FTW *at)
{
    (void)info, (void)kind, (void)at;
    return remove(name);
}

static inline int tear_down(void **state)
{
    (void)state;
    db_close(&db);
    int status = nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    arena_free(&arena);
    error_free(&error);
    return status;
}

/* Its parts live in the test's arena, so it needs no freeing. */
static inline Receipt receipt_of(Verdict verdict, const char *source)
{
    Receipt receipt = {.id = digest_random_id(&arena),
                       .at = "2026-03-04T05:06:07Z",
                       .version = "1",
                       .origin = "cli",
                       .name = "a.py",
                       .sha256 = digest_sha256(&arena, bytes_of(source)),
                       .source = bytes_of(source),
                       .policy_name = "strict",
                       .policy_text = "",
                       .approve_held = true,
                       .verdict = verdict};
    Finding finding = {.rule = verdict == VERDICT_HELD ? RULE_NETWORK_IMPORT : RULE_SUBPROCESS,
                       .action = verdict == VERDICT_HELD ? ACTION_HOLD : ACTION_BLOCK,
                       .line = 1,
                       .message = "Found."};
    if (verdict != VERDICT_PASSED)
        VEC_PUSH(&arena, &receipt.findings, finding);
    return receipt;
}

/* Returns its id. */
static inline const char *keep(Receipt receipt)
{
    AUTO_RECORD Record record = {.receipt = receipt};
    assert_true(record_add(db, &record, (ApprovalPlace){0}, &error));
    return receipt.id;
}

static inline const char *add(Verdict verdict, const char *source)
{
    return keep(receipt_of(verdict, source));
}

static inline Record load(const char *id)
{
    Record record = {0};
    if (!record_load(db, id, &record, &error))
        fail_msg("%s", error.message);
    return record;
}

static inline DecideResult decide(const char *id, DecisionState state, const char *note)
{
    AUTO_RECORD Record record = load(id);
    return decision_make(db, &record, state, note, NULL, &error);
}

static inline DecisionState current(const char *id)
{
    AUTO_RECORD Record record = load(id);
    return record.decision.state;
}

static inline void assert_error_says(const char *text)
{
    assert_non_null(error.message);
    if (!strstr(error.message, text))
        fail_msg("\"%s\" does not say \"%s\"", error.message, text);
    error_free(&error);
}

/* Takes away the database's own guards, to show what holds without them. */
static inline void drop_triggers(void)
{
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
}
