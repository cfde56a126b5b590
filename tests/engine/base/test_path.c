#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/base/vec.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <string.h>

/* The model: a stack of parts. */
static const char *normal_by_stack(Arena *arena, const char *path)
{
    bool absolute = path[0] == '/';
    Strings stack = {0};
    char *rest = arena_strdup(arena, path);
    for (const char *part; (part = strsep(&rest, "/"));) {
        bool up = text_equal(part, "..");
        if (up && stack.len && !text_equal(stack.items[stack.len - 1], ".."))
            stack.len--;
        else if (part[0] && !text_equal(part, ".") && !(up && absolute))
            VEC_PUSH(arena, &stack, part);
    }
    const char *joined = "";
    VEC_EACH (part, &stack)
        joined = arena_printf(arena, "%s/%s", joined, *part);
    if (!stack.len)
        return absolute ? "/" : ".";
    return absolute ? joined : joined + 1;
}

TEST(normal_agrees_with_a_stack_of_parts_and_is_idempotent)
{
    static const char *const pieces[] = {"/", "/", "/", ".", "..", "../", "a", "bc", " "};
    for (int round = 0; round < 20000; round++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_BUF Buf path = {0};
        for (size_t left = seeded_below(14); left; left--)
            buf_add_text(&path, pieces[seeded_below(ARRAY_LEN(pieces))]);
        const char *normal = path_normal(&arena, buf_text(&path));
        assert_string_equal(normal, normal_by_stack(&arena, buf_text(&path)));
        assert_string_equal(path_normal(&arena, normal), normal);
    }
}

TEST(normal_keeps_leading_parents_and_never_climbs_above_the_root)
{
    AUTO_ARENA Arena arena = {0};
    assert_string_equal(path_normal(&arena, "a/../../b/"), "../b");
    assert_string_equal(path_normal(&arena, "//../etc/./x"), "/etc/x");
    assert_string_equal(path_normal(&arena, ""), ".");
}

TEST(within_compares_whole_parts)
{
    assert_true(path_within("/home/a", "/home/a"));
    assert_true(path_within("/home/a/b", "/home/a"));
    assert_true(path_within("/home", "/"));
    assert_false(path_within("/home/ab", "/home/a"));
    assert_false(path_within("/home", "/home/a"));
    assert_false(path_within("home", "/"));
}

TEST(within_follows_relative_paths_that_climb)
{
    assert_true(path_within("a/b", "."));
    assert_true(path_within("..a", "."));
    assert_true(path_within("../a", ".."));
    assert_false(path_within("../a", "."));
    assert_false(path_within("/a", "."));
    assert_false(path_within("../../a", ".."));
}

TEST(join_lets_an_absolute_path_win)
{
    AUTO_ARENA Arena arena = {0};
    assert_string_equal(path_join(&arena, "/a", "b"), "/a/b");
    assert_string_equal(path_join(&arena, "/", "b"), "/b");
    assert_string_equal(path_join(&arena, "/a", "/b"), "/b");
}

TEST(folder_and_base_split_at_the_last_slash)
{
    static const char *const cases[][3] = {
        {"/a/b", "/a", "b"}, {"/a", "/", "a"}, {"a", ".", "a"}, {"/", "/", ""}, {"a/", "a", ""}};
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_string_equal(path_folder(&arena, cases[i][0]), cases[i][1]);
        assert_string_equal(path_base(cases[i][0]), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normal_agrees_with_a_stack_of_parts_and_is_idempotent),
        cmocka_unit_test(normal_keeps_leading_parents_and_never_climbs_above_the_root),
        cmocka_unit_test(within_compares_whole_parts),
        cmocka_unit_test(within_follows_relative_paths_that_climb),
        cmocka_unit_test(join_lets_an_absolute_path_win),
        cmocka_unit_test(folder_and_base_split_at_the_last_slash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
