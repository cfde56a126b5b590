/* seed DATABASE COUNT: records that many receipts through the real store, without running them. */
#include "app/record.h"
#include "db/sql.h"
#include "db/transaction.h"
#include "engine/base/clock.h"
#include "engine/base/digest.h"

#include <stdio.h>
#include <time.h>

enum { BATCH = 50, SECONDS_APART = 300, FILE_NAMES = 500 };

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

/* Of ten, six pass, two are held and two are blocked. */
static bool add(Db *db, long number, long count, Error *error)
{
    AUTO_RECORD Record record = {0};
    Receipt *receipt = &record.receipt;
    Arena *arena = &receipt->arena;
    long tenth = number % 10;
    receipt->id = digest_random_id(arena);
    receipt->at = clock_text(arena, time(NULL) - (count - number) * SECONDS_APART);
    receipt->version = receipt->policy_text = "";
    receipt->policy_name = "strict";
    receipt->origin = number % 3 ? "cli" : "console";
    receipt->name = arena_printf(arena, "report_%ld.py", number % FILE_NAMES);
    receipt->source = bytes_of(source_of(arena, number));
    receipt->sha256 = digest_sha256(arena, receipt->source);
    receipt->verdict = tenth < 6 ? VERDICT_PASSED : tenth < 8 ? VERDICT_HELD : VERDICT_BLOCKED;
    if (tenth >= 6) {
        RuleId rule = tenth < 8 ? RULE_NETWORK_IMPORT : RULE_SUBPROCESS;
        VEC_PUSH(
            arena, &receipt->findings,
            (Finding){rule, rule_get(rule)->action, .line = 1, .message = rule_get(rule)->message});
    }
    return record_add(db, &record, (ApprovalPlace){0}, error);
}

static bool seed(Db *db, long count, Error *error)
{
    bool ok = sql_script(db, "PRAGMA synchronous = OFF", error);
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
