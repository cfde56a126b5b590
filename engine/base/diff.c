/* Myers' greedy algorithm. A path's diagonal k is x - y, where it has used x old and y new lines.
 */
#include "engine/base/diff.h"

#include <string.h>

enum { MOST_WORK = 1 << 27, WORK_PER_LINE = 8 }; /* in bytes compared */

typedef struct {
    const DiffLine *old, *new;
    int old_count, new_count;
    int *furthest[DIFF_MOST_EDITS + 1]; /* by edits, then by diagonal: the largest x */
} Graph;

static Diff split(Arena *arena, Bytes text, DiffKind kind)
{
    Diff lines = {0};
    while (text.size) {
        const char *end = memchr(text.data, '\n', text.size);
        size_t size = end ? (size_t)(end - text.data) + 1 : text.size;
        VEC_PUSH(arena, &lines, (DiffLine){kind, (int)lines.len + 1, {text.data, size}});
        text = (Bytes){text.data + size, text.size - size};
    }
    return lines;
}

static bool equal(const DiffLine *a, const DiffLine *b)
{
    return bytes_equal(a->text, b->text);
}

/* Whether the best path with this many edits to diagonal k ends by adding a line. */
static bool adds(const Graph *graph, int edits, int k)
{
    const int *before = graph->furthest[edits - 1];
    return k == -edits || (k != edits && before[k - 1] < before[k + 1]);
}

static int after_edit(const Graph *graph, int edits, int k)
{
    const int *before = graph->furthest[edits - 1];
    return adds(graph, edits, k) ? before[k + 1] : before[k - 1] + 1;
}

/* The fewest edits, or -1 past the bounds. */
static int explore(Arena *arena, Graph *graph)
{
    size_t work = 0;
    for (int edits = 0; edits <= DIFF_MOST_EDITS; edits++) {
        int *row = arena_alloc(arena, (2 * (size_t)edits + 1) * sizeof *row);
        graph->furthest[edits] = row + edits;
        for (int k = -edits; k <= edits && work < MOST_WORK; k += 2) {
            int x = edits ? after_edit(graph, edits, k) : 0;
            for (; x < graph->old_count && x - k < graph->new_count; x++) {
                work += WORK_PER_LINE + graph->old[x].text.size;
                if (!equal(&graph->old[x], &graph->new[x - k]))
                    break;
            }
            graph->furthest[edits][k] = x;
            if (x >= graph->old_count && x - k >= graph->new_count)
                return edits;
        }
    }
    return -1;
}

static void add_same(Arena *arena, Diff *diff, const DiffLine *lines, int from, int to)
{
    for (; from < to; from++)
        VEC_PUSH(arena, diff, (DiffLine){DIFF_SAME, lines[from].number, lines[from].text});
}

static void add_path(Arena *arena, Diff *diff, const Graph *graph, int edits)
{
    int diagonals[DIFF_MOST_EDITS + 1];
    diagonals[edits] = graph->old_count - graph->new_count;
    for (int at = edits; at > 0; at--)
        diagonals[at - 1] = diagonals[at] + (adds(graph, at, diagonals[at]) ? 1 : -1);
    for (int at = 0; at <= edits; at++) {
        int k = diagonals[at], x = at ? after_edit(graph, at, k) : 0;
        if (at)
            VEC_PUSH(arena, diff, adds(graph, at, k) ? graph->new[x - k - 1] : graph->old[x - 1]);
        add_same(arena, diff, graph->new, x - k, graph->furthest[at][k] - k);
    }
}

static void add_middle(Arena *arena, Diff *diff, Graph *graph)
{
    AUTO_ARENA Arena scratch = {0};
    int edits = explore(&scratch, graph);
    if (edits >= 0) {
        add_path(arena, diff, graph, edits);
        return;
    }
    for (int at = 0; at < graph->old_count; at++)
        VEC_PUSH(arena, diff, graph->old[at]);
    for (int at = 0; at < graph->new_count; at++)
        VEC_PUSH(arena, diff, graph->new[at]);
}

Diff diff_lines(Arena *arena, Bytes old, Bytes new)
{
    AUTO_ARENA Arena scratch = {0};
    Diff from = split(&scratch, old, DIFF_REMOVED), to = split(&scratch, new, DIFF_ADDED);
    if (!from.items || !to.items)
        return from.items ? split(arena, old, DIFF_REMOVED) : split(arena, new, DIFF_ADDED);
    int start = 0, old_end = (int)from.len, new_end = (int)to.len;
    while (start < old_end && start < new_end && equal(&from.items[start], &to.items[start]))
        start++;
    while (start < old_end && start < new_end &&
           equal(&from.items[old_end - 1], &to.items[new_end - 1]))
        old_end--, new_end--;

    Diff diff = {0};
    Graph graph = {from.items + start, to.items + start, old_end - start, new_end - start};
    add_same(arena, &diff, to.items, 0, start);
    add_middle(arena, &diff, &graph);
    add_same(arena, &diff, to.items, new_end, (int)to.len);
    return diff;
}
