/* seed DATABASE COUNT: records a year of that many receipts through the real store, without running
 * them. */
#include "db/db.h"
#include "db/decisions.h"
#include "db/sql.h"
#include "db/store.h"
#include "db/transaction.h"
#include "db/waiting.h"
#include "engine/base/clock.h"
#include "engine/base/digest.h"

#include <stdio.h>
#include <time.h>

enum { BATCH = 2000, YEAR = 365 * 24 * 60 * 60, FILE_NAMES = 500, REPOSITORIES = 23, ENDS = 400 };

static const char *source_of(Arena *arena, long number)
{
    return arena_printf(arena,
                        "def ledger_total(rows):\n"
                        "    \"\"\"Receipt QZ%ldZQ.\"\"\"\n"
                        "    item%ld = [row for row in rows if row.get('amount', 0) > %ld]\n"
                        "    return sum(row['amount'] for row in item%ld)\n\n"
                        "print(ledger_total([{'amount': 3}, {'amount': 4}]))\n%s",
                        number, number, number % 97, number, number == 1 ? "# needle\n" : "");
}

/* One target in four is of its own. */
static Finding finding_of(Arena *arena, long number)
{
    const Finding blocks[] = {
        {RULE_SECRET_PATH_READ, .target = "/home/dev/.aws/credentials"},
        {RULE_NETWORK_CONNECT, .target = arena_printf(arena, "h%ld.example.com:443", number % 301)},
        {RULE_SUBPROCESS, .target = "git status"},
        {RULE_OUTSIDE_WRITE, .target = arena_printf(arena, "/home/dev/out/%ld.csv", number)}};
    Finding finding = number % 10 < 8 ? (Finding){RULE_NETWORK_IMPORT, .target = "socket"}
                                      : blocks[number / 10 % (long)ARRAY_LEN(blocks)];
    finding.action = rule_get(finding.rule)->action;
    finding.message = rule_get(finding.rule)->message;
    finding.line = 1;
    return finding;
}

/* Of ten holds, one is approved. One in a hundred waits. The rows at both ends are all receipts. */
static bool decide(Db *db, const Record *record, long number, long count, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Receipt *receipt = &record->receipt;
    if (number % 500 == 7)
        return waiting_add(db, record, error);
    Link link = {"decision",
                 .at = receipt->at,
                 .subject = record->position,
                 .sha256 = receipt->sha256,
                 .state = "approved",
                 .note = arena_printf(&arena, "reviewed in ticket%ld", number)};
    return number % 50 != 6 || number < ENDS || number > count - ENDS ||
           (store_decision(db, link, error) &&
            decisions_mark(db, receipt->sha256, DECISION_APPROVED, error));
}

/* Of ten, six pass, two are held and two are blocked. */
static bool add(Db *db, long number, long count, Error *error)
{
    AUTO_RECORD Record record = {0};
    Receipt *receipt = &record.receipt;
    Arena *arena = &receipt->arena;
    long tenth = number % 10;
    receipt->id = digest_random_id(arena);
    receipt->at = clock_text(arena, time(NULL) - (count - number) * YEAR / count);
    receipt->version = receipt->policy_text = "";
    receipt->policy_name = "strict";
    receipt->origin = number % 3 ? "cli" : "console";
    receipt->name = arena_printf(arena, "report_%ld.py", number % FILE_NAMES);
    receipt->source = bytes_of(source_of(arena, number));
    receipt->sha256 = digest_sha256(arena, receipt->source);
    receipt->verdict = tenth < 6 ? VERDICT_PASSED : tenth < 8 ? VERDICT_HELD : VERDICT_BLOCKED;
    receipt->approve_held = true;
    receipt->claim.agent = (const char *[]){"claude-code", "codex", NULL}[number / 7 % 3];
    receipt->repository = arena_printf(arena, "/home/dev/repo%ld", number % REPOSITORIES);
    receipt->path = arena_printf(arena, "%s/%s", receipt->repository, receipt->name);
    if (tenth >= 6)
        VEC_PUSH(arena, &receipt->findings, finding_of(arena, number));
    return store_write(db, &record, error) && decide(db, &record, number, count, error);
}

static bool seed(Db *db, long count, Error *error)
{
    bool ok = sql_script(db, "PRAGMA synchronous = OFF; PRAGMA cache_size = -65536", error);
    for (long number = 1; ok && number <= count;) {
        ok = transaction_begin(db, DB_WRITE, error);
        for (int at = 0; ok && at < BATCH && number <= count; at++)
            ok = add(db, number++, count, error);
        ok = transaction_end(db, ok, error);
    }
    return ok;
}

int main(int argc, char **argv)
{
    AUTO_ERROR Error error = {0};
    AUTO_DB Db *db = argc == 3 ? db_open(argv[1], DB_WRITE, &error) : NULL;
    if (db && seed(db, strtol(argv[2], NULL, 10), &error))
        return 0;
    fprintf(stderr, "seed: %s\n", error.message ? error.message : "usage: seed DATABASE COUNT");
    return 1;
}
