/* The menus that put a filter into the search line. */
#include "app/query.h"
#include "tui/views/history/state.h"
#include "tui/widgets/menu.h"

typedef struct {
    Browser *browser;
    const char *key;
    Strings values; /* as offered, after "any" and before "another..." */
} Asked;

static void value_chosen(Console *console, void *context, size_t index)
{
    (void)console;
    AUTO_ARENA Arena arena = {0};
    const Asked *asked = context;
    Browser *browser = asked->browser;
    bool is_typed = index > asked->values.len;
    const char *value = is_typed ? "" : index ? asked->values.items[index - 1] : NULL;
    search_set(browser, query_with(&arena, buf_text(&browser->search.text), asked->key, value));
    browser->searching = is_typed;
}

static void key_chosen(Console *console, void *browser, size_t index)
{
    AUTO_ERROR Error shown_by_the_list = {0};
    Arena arena = {0};
    Asked *asked = ARENA_NEW(&arena, Asked);
    *asked = (Asked){browser, query_keys(&arena).items[index]};
    asked->values = query_values(console_db(console, &shown_by_the_list), &arena, asked->key, "");
    Strings choices = {0};
    VEC_PUSH(&arena, &choices, "any");
    strings_add_all(&arena, &choices, &asked->values);
    VEC_PUSH(&arena, &choices, "another...");
    menu_open(console, asked->key, choices.items, choices.len, value_chosen, asked)->arena = arena;
}

void history_ask_filter(Console *console, void *browser)
{
    Arena arena = {0};
    Strings keys = query_keys(&arena);
    menu_open(console, "Filter", keys.items, keys.len, key_chosen, browser)->arena = arena;
}
