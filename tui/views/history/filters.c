/* The menus that put a filter into the search line. */
#include "app/query.h"
#include "tui/views/history/state.h"
#include "tui/widgets/menu.h"

static const char *line_of(const HistoryView *view)
{
    return buf_text(&view->browser.search.text);
}

static void value_chosen(Console *console, void *state, size_t index)
{
    (void)console;
    HistoryView *view = state;
    bool is_typed = index == view->choices.len - 1;
    const char *value = is_typed ? "" : index ? view->choices.items[index] : NULL;
    search_set(&view->browser, query_with(&view->asking, line_of(view), view->asked, value));
    view->browser.searching = is_typed;
}

static void key_chosen(Console *console, void *state, size_t index)
{
    AUTO_ERROR Error shown_by_the_list = {0};
    HistoryView *view = state;
    Arena *arena = &view->asking;
    view->asked = view->choices.items[index];
    Strings values = query_values(console_db(console, &shown_by_the_list), arena, view->asked, "");
    view->choices = (Strings){0};
    VEC_PUSH(arena, &view->choices, "any");
    strings_add_all(arena, &view->choices, &values);
    VEC_PUSH(arena, &view->choices, "another...");
    menu_open(console, view->asked, view->choices.items, view->choices.len, value_chosen, view);
}

void history_ask_filter(Console *console, void *state)
{
    HistoryView *view = state;
    arena_free(&view->asking);
    view->choices = query_keys(&view->asking);
    menu_open(console, "Filter", view->choices.items, view->choices.len, key_chosen, view);
}
