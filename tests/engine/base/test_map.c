#include "engine/base/hash.h"
#include "engine/base/map.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

#include <stdbool.h>

TEST(a_map_agrees_with_an_array_as_it_grows)
{
    enum { KEYS = 3000 };
    static char values[KEYS];
    static void *model[KEYS];
    AUTO_ARENA Arena arena = {0};
    Map map = {0};
    size_t distinct = 0;
    for (int round = 0; round < 20000; round++) {
        size_t number = seeded_below(KEYS);
        Bytes key = bytes_of(arena_printf(&arena, "%zu", number));
        assert_ptr_equal(map_get(&map, key), model[number]);
        if (seeded_below(2)) {
            void **slot = map_put(&arena, &map, key);
            assert_ptr_equal(*slot, model[number]);
            distinct += !model[number];
            *slot = model[number] = &values[seeded_below(KEYS)];
        }
        assert_int_equal(map.len, distinct);
    }
}

TEST(keys_differ_by_length_and_by_bytes_after_a_nul)
{
    Bytes keys[] = {{"a\0b", 3}, {"a\0c", 3}, {"a\0", 2}, {"a", 1}, {"", 0}};
    AUTO_ARENA Arena arena = {0};
    Map map = {0};
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        *map_put(&arena, &map, keys[i]) = &keys[i];
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        assert_ptr_equal(map_get(&map, keys[i]), &keys[i]);
}

TEST(zeroed_bytes_are_the_empty_key)
{
    AUTO_ARENA Arena arena = {0};
    Map map = {0};
    *map_put(&arena, &map, (Bytes){0}) = &map;
    assert_ptr_equal(*map_put(&arena, &map, (Bytes){0}), &map);
    assert_ptr_equal(map_get(&map, bytes_of("")), &map);
    assert_ptr_equal(map_get(&map, (Bytes){0}), &map);
    assert_int_equal(map.len, 1);
}

TEST(hashes_of_a_run_of_numbers_spread_over_a_table)
{
    enum { SLOTS = 1 << 12 };
    for (uint64_t step = 1; step <= 1 << 20; step *= 16) {
        bool taken[SLOTS] = {0};
        size_t distinct = 0;
        for (uint64_t i = 0; i < SLOTS; i++) {
            uint32_t slot = hash_of_number(i * step) % SLOTS;
            distinct += !taken[slot];
            taken[slot] = true;
        }
        assert_in_range(distinct, SLOTS / 4, SLOTS); /* chance fills 63% */
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_as_it_grows),
        cmocka_unit_test(keys_differ_by_length_and_by_bytes_after_a_nul),
        cmocka_unit_test(zeroed_bytes_are_the_empty_key),
        cmocka_unit_test(hashes_of_a_run_of_numbers_spread_over_a_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
