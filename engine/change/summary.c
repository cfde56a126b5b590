#include "engine/change/summary.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

enum { MOST_LISTED = 20000 };

void changes_summarise(Arena *arena, const Changes *changes, Rehearsed *rehearsed)
{
    VEC_EACH (change, &changes->list) {
        if (rehearsed->changes.len == MOST_LISTED)
            break;
        VEC_PUSH(arena, &rehearsed->changes,
                 (ListedChange){
                     path_normal(arena, path_join(arena, change->root, change->path)), change->kind,
                     change->kind == CHANGE_RENAMED ? path_join(arena, change->root, change->from)
                                                    : NULL});
        VEC_PUSH(
            arena, &rehearsed->summary,
            (SummaryRow){change_kind_name(change->kind), arena_strdup(arena, change->path), 1});
    }
    rehearsed->changes_omitted = changes->list.len - rehearsed->changes.len;
    rehearsed->totals = text_counted(arena, changes->list.len, "change", "changes");
}
