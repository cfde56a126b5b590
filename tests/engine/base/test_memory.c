/* The arena, the buffer, the vector and the error type. */
#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool holds_only(Bytes bytes, char byte)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] != byte)
            return false;
    return true;
}

TEST(arena_allocations_are_zeroed_aligned_and_apart)
{
    static const size_t ceilings[] = {1, 9, 200, 200, 5000, 80000};
    Arena arena = {0};
    for (int round = 0; round < 5; round++) {
        Bytes made[500];
        size_t asked = 0;
        for (size_t i = 0; i < ARRAY_LEN(made); i++) {
            size_t size = seeded_below(ceilings[seeded_below(ARRAY_LEN(ceilings))]);
            char *memory = arena_alloc(&arena, size);
            made[i] = (Bytes){memory, size};
            assert_int_equal((uintptr_t)memory % 8, 0);
            assert_true(holds_only(made[i], 0));
            memset(memory, (char)(i | 1), size);
            asked += size;
        }
        for (size_t i = 0; i < ARRAY_LEN(made); i++)
            assert_true(holds_only(made[i], (char)(i | 1)));
        assert_in_range(arena.total, asked, asked * 2);
        arena_free(&arena);
        assert_int_equal(arena.total, 0);
    }
}

TEST(arena_copies_end_in_a_nul)
{
    AUTO_ARENA Arena arena = {0};
    assert_memory_equal(arena_bytes(&arena, (Bytes){"a\0bX", 3}).data, "a\0b", 4);
    assert_string_equal(arena_copy(&arena, NULL, 0), "");
    assert_string_equal(arena_printf(&arena, "%s", ""), "");
    assert_int_equal(strlen(arena_printf(&arena, "%9000d", 1)), 9000);
    assert_null(arena_strdup(&arena, NULL));
}

static void assert_exits_unchecked(void (*ask)(size_t), size_t size)
{
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        ask(size);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, W_EXITCODE(2, 0));
}

static void ask_arena(size_t size)
{
    AUTO_ARENA Arena arena = {0};
    arena_alloc(&arena, size);
}

static void ask_copy(size_t size)
{
    AUTO_ARENA Arena arena = {0};
    arena_copy(&arena, "", size);
}

static void ask_buffer(size_t size)
{
    AUTO_BUF Buf buf = {0};
    buf_reserve(&buf, size);
}

TEST(a_size_that_would_wrap_round_exits_with_status_two)
{
    for (size_t below = 0; below < 20; below += 3) {
        assert_exits_unchecked(ask_arena, SIZE_MAX - below);
        assert_exits_unchecked(ask_copy, SIZE_MAX - below);
        assert_exits_unchecked(ask_buffer, SIZE_MAX - below);
    }
}

TEST(a_buffer_agrees_with_an_array_and_ends_in_a_nul)
{
    static char model[100000];
    AUTO_BUF Buf buf = {0};
    assert_string_equal(buf_text(&buf), "");
    for (size_t round = 0, size = 0; round < 1000; round++) {
        size_t more = seeded_below(100);
        memset(model + size, (int)round, more);
        buf_add(&buf, model + size, more);
        size += more;
        if (seeded_below(50) == 0) {
            size = seeded_below(size + 1);
            buf_resize(&buf, size);
        }
        model[size] = '\0';
        assert_int_equal(buf.size, size);
        assert_int_equal(memcmp(buf.data, model, size + 1), 0);
    }
}

TEST(a_buffer_can_be_given_its_own_bytes)
{
    AUTO_BUF Buf buf = {0};
    buf_add_char(&buf, 'x');
    for (int round = 0; round < 18; round++)
        buf_add(&buf, buf.data, buf.size);
    assert_int_equal(buf.size, 1 << 18);
    assert_true(holds_only(buf_bytes(&buf), 'x'));
}

TEST(a_vector_keeps_its_items_in_an_arena_and_on_the_heap)
{
    AUTO_ARENA Arena arena = {0};
    Arena *owners[] = {&arena, NULL};
    for (size_t i = 0; i < ARRAY_LEN(owners); i++) {
        VEC(int) numbers = {0};
        VEC_PUSH(owners[i], &numbers, 0);
        while (numbers.len < 1000)
            VEC_PUSH(owners[i], &numbers, numbers.items[numbers.len - 1] + 1);
        int expected = 0;
        VEC_EACH (number, &numbers)
            assert_int_equal(*number, expected++);
        assert_int_equal(expected, 1000);
        if (!owners[i])
            VEC_FREE(&numbers);
    }
}

TEST(strings_sort_by_bytes)
{
    Strings strings = {(const char *[]){"b", "a", "B"}, 3, 3};
    strings_sort(&strings);
    assert_string_equal(strings.items[0], "B");
    assert_string_equal(strings.items[2], "b");
    assert_true(strings_contain(&strings, "a"));
    assert_false(strings_contain(&strings, "A"));
}

TEST(an_error_wraps_its_own_message_and_keeps_errno)
{
    AUTO_ERROR Error error = {0};
    errno = ENOENT;
    assert_false(error_set(&error, "inner: %m"));
    error_set(&error, "outer: %s", error.message);
    assert_string_equal(error.message, "outer: inner: No such file or directory");
    assert_int_equal(errno, ENOENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_allocations_are_zeroed_aligned_and_apart),
        cmocka_unit_test(arena_copies_end_in_a_nul),
        cmocka_unit_test(a_size_that_would_wrap_round_exits_with_status_two),
        cmocka_unit_test(a_buffer_agrees_with_an_array_and_ends_in_a_nul),
        cmocka_unit_test(a_buffer_can_be_given_its_own_bytes),
        cmocka_unit_test(a_vector_keeps_its_items_in_an_arena_and_on_the_heap),
        cmocka_unit_test(strings_sort_by_bytes),
        cmocka_unit_test(an_error_wraps_its_own_message_and_keeps_errno),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
