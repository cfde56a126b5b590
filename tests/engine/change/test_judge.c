#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/change/judge.h"
#include "tests/unit.h"

#include <sys/stat.h>
#include <unistd.h>

#define RISKY "import os\nos.system('id')\n"

static Content text(const char *source)
{
    return content_in_memory(bytes_of(source));
}

static Content blob(unsigned mode, const char *id)
{
    return (Content){CONTENT_IN_GIT, mode, .blob = id};
}

/* A letter for each file: its verdict's first, or U if it was not read. */
static const char *outcomes(const Changes *changes)
{
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf letters = {0};
    CLEANUP(policy_free) Policy policy = {0};
    assert_true(policy_parse("", NULL, &policy, &error));
    JudgedFiles files = changes_judge(changes, &policy, "test");
    VEC_EACH (file, &files) {
        Receipt receipt = {0};
        bool scanned = judged_scan(file, &receipt, &error);
        buf_printf(&letters, "%.1s", scanned ? verdict_name(receipt.verdict) : "U");
        receipt_free(&receipt);
    }
    return arena_strdup(changes->arena, buf_text(&letters));
}

TEST(a_kind_follows_from_the_two_sides)
{
    AUTO_ARENA Arena arena = {0};
    Content plain = blob(S_IFREG | 0644, "1");
    const Change cases[] = {
        {"/r", "a", .after = plain, .kind = CHANGE_ADDED},
        {"/r", "a", plain, .kind = CHANGE_REMOVED},
        {"/r", "a", plain, blob(S_IFREG | 0755, "2"), .kind = CHANGE_CHANGED},
        {"/r", "a", plain, blob(S_IFLNK, "1"), .kind = CHANGE_CHANGED},
        {"/r", "a", plain, blob(S_IFREG | 0755, "1"), .kind = CHANGE_MODE},
        {"/r", "a", plain, plain, .from = "b", .kind = CHANGE_RENAMED},
    };
    Changes changes = {&arena};
    for (size_t at = 0; at < ARRAY_LEN(cases); at++) {
        Change change = cases[at];
        change.kind = CHANGE_ADDED;
        changes_add(&changes, change);
        assert_int_equal(changes.list.items[at].kind, cases[at].kind);
    }
}

TEST(an_old_finding_excuses_one_in_the_set)
{
    AUTO_ARENA Arena arena = {0};
    Changes changes = {&arena};
    changes_add(&changes, (Change){"/r", "gone.py", text(RISKY)});
    changes_add(&changes, (Change){"/r", "moved.py", .after = text(RISKY)});
    changes_add(&changes, (Change){"/r", "copied.py", .after = text(RISKY)});
    changes_add(&changes, (Change){"/r", "notes.txt", .after = text(RISKY)});
    assert_string_equal(outcomes(&changes), "CB");
}

TEST(a_rename_excuses_only_what_was_code_before)
{
    AUTO_ARENA Arena arena = {0};
    Changes changes = {&arena};
    changes_add(&changes, (Change){"/r", "a.py", text(RISKY), text(RISKY), .from = "old.py"});
    changes_add(&changes, (Change){"/r", "b.py", text(RISKY), text(RISKY), .from = "old.txt"});
    assert_string_equal(outcomes(&changes), "CB");
}

/* Sparse, so it takes no room. */
static Content huge_file(Arena *arena, const char *folder, const char *name)
{
    AUTO_ERROR Error error = {0};
    const char *file = path_join(arena, folder, name);
    assert_true(file_create(file, bytes_of("x"), 0600, &error));
    assert_int_equal(truncate(file, (off_t)8 << 30), 0);
    return (Content){CONTENT_ON_DISK, S_IFREG | 0600, .file = file};
}

TEST(only_code_is_kept_and_what_is_unread_gives_no_finding_away)
{
    AUTO_ARENA Arena arena = {0};
    char folder[] = "/tmp/cagecheck-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    Changes changes = {&arena};
    changes_add(&changes, (Change){folder, "data", .after = huge_file(&arena, folder, "data")});
    changes_add(&changes, (Change){folder, "a.py", text(RISKY), huge_file(&arena, folder, "a.py")});
    changes_add(&changes, (Change){folder, "b.py", .after = text(RISKY)});
    const char *found = outcomes(&changes);
    assert_true(subtree_erase(folder));
    assert_string_equal(found, "UB");
    assert_in_range(arena.total, 0, 1024 * 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kind_follows_from_the_two_sides),
        cmocka_unit_test(an_old_finding_excuses_one_in_the_set),
        cmocka_unit_test(a_rename_excuses_only_what_was_code_before),
        cmocka_unit_test(only_code_is_kept_and_what_is_unread_gives_no_finding_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
