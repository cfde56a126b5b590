#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/git/borrowed.h"
#include "engine/git/objects.h"
#include "tests/unit.h"

static const char *store(Arena *arena, const GitCall *git, const char *text)
{
    AUTO_ERROR Error error = {0};
    Bytes id =
        git_call_fed(arena, git, GIT_WORDS("hash-object", "-w", "--stdin"), bytes_of(text), &error);
    assert_non_null(id.data);
    return text_trim(arena, id.data);
}

TEST(an_object_that_is_missing_misnamed_or_too_large_costs_no_other_its_answer)
{
    enum { ROUNDS = 6, LIMIT = 10 };
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    char folder[] = "/tmp/cagecheck-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_true(borrowed_make(folder, "sha1", &(Strings){0}, &error));
    GitCall git = borrowed_call(&arena, folder);
    const char *small = store(&arena, &git, "a\nb\n"), *empty = store(&arena, &git, "");
    const char *large = store(&arena, &git, arena_printf(&arena, "%-1000000s", "the start"));
    const struct {
        const char *name, *text;
        bool is_whole;
    } cases[] = {{small, "a\nb\n", true},
                 {"HEAD:a blob 3"},
                 {empty, "", true},
                 {arena_printf(&arena, "%s\n%s", small, small)},
                 {large, "the start "}};
    AUTO_OBJECTS ObjectReader reader = {&git};
    for (size_t at = 0; at < ROUNDS * ARRAY_LEN(cases); at++)
        VEC_PUSH(&arena, &reader.names, cases[at % ARRAY_LEN(cases)].name);
    size_t count = 0;
    for (GitObject object; objects_next(&reader, LIMIT, &object); count++) {
        assert_true(text_equal(object.bytes.data, cases[count % ARRAY_LEN(cases)].text));
        assert_int_equal(objects_is_whole_blob(&object), cases[count % ARRAY_LEN(cases)].is_whole);
    }
    assert_int_equal(count, reader.names.len);
    assert_string_equal(objects_get(&reader, small, LIMIT).bytes.data, "a\nb\n");
    assert_true(subtree_erase(folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_that_is_missing_misnamed_or_too_large_costs_no_other_its_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
