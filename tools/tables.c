/* Prints, as JSON, the tables that no command prints. scripts/manual.py writes the manual's from
 * them. */
#include "engine/base/json.h"
#include "engine/policy/host_lists.h"
#include "engine/policy/keys.h"

/* A limit has no help of its own, so its range stands in. */
static const char *takes(Arena *arena, const PolicyKey *key)
{
    if (key->help)
        return key->help;
    Policy least = {0}, most = {0};
    *(uint64_t *)((char *)&least + key->offset) = key->least;
    *(uint64_t *)((char *)&most + key->offset) = key->most;
    return arena_printf(arena, "%s to %s", key_values(key, &least, arena).items[0],
                        key_values(key, &most, arena).items[0]);
}

static json_t *policy(Arena *arena)
{
    json_t *rows = json_array();
    for (const PolicyKey *key = policy_keys; key->name; key++)
        json_array_append_new(rows,
                              json_pack("{ss, ss, ss, ss}", "section", key->section, "name",
                                        key->name, "usual", key->usual, "help", takes(arena, key)));
    return rows;
}

static json_t *words(const char *const *each)
{
    json_t *array = json_array();
    while (*each)
        json_array_append_new(array, json_string(*each++));
    return array;
}

static json_t *lists(void)
{
    json_t *rows = json_array();
    for (const HostList *list = host_lists; list->name; list++)
        json_array_append_new(rows,
                              json_pack("{ss, so, so}", "name", list->name, "hosts",
                                        words(list->hosts), "variables", words(list->variables)));
    return rows;
}

int main(void)
{
    AUTO_ARENA Arena arena = {0};
    json_t *tables = json_pack("{so, so}", "policy", policy(&arena), "lists", lists());
    int failed = json_dumpf(tables, stdout, 0);
    json_decref(tables);
    return failed || fflush(stdout);
}
