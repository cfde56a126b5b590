#include "engine/git/merge.h"

#include "engine/git/diff.h"

typedef struct {
    const DiffLine *at, *end;
    Buf text; /* of the stretch that is being read */
    bool changed;
} Side;

static void take_added(Side *side)
{
    for (; side->at < side->end && side->at->kind == DIFF_ADDED; side->at++) {
        buf_add(&side->text, side->at->text.data, side->at->text.size);
        side->changed = true;
    }
}

static void add_whole_lines(Buf *out, const char *mark, const Buf *text)
{
    buf_add_text(out, mark);
    buf_add(out, text->data, text->size);
    if (text->size && text->data[text->size - 1] != '\n')
        buf_add_char(out, '\n');
}

/* Returns whether it was a conflict. */
static bool end_stretch(Side *mine, Side *theirs, Buf *out)
{
    bool conflict = mine->changed && theirs->changed &&
                    !bytes_equal(buf_bytes(&mine->text), buf_bytes(&theirs->text));
    const Buf *chosen = mine->changed ? &mine->text : &theirs->text;
    if (conflict) {
        add_whole_lines(out, MERGE_MARK, &mine->text);
        add_whole_lines(out, "=======\n", &theirs->text);
        buf_add_text(out, ">>>>>>> in the file\n");
    } else {
        buf_add(out, buf_text(chosen), chosen->size);
    }
    buf_free(&mine->text);
    buf_free(&theirs->text);
    mine->changed = theirs->changed = false;
    return conflict;
}

/* Both diffs pass each line of the base once, and a line that both keep ends a stretch. */
size_t merge_texts(Bytes base, Bytes mine, Bytes theirs, Buf *out)
{
    AUTO_ARENA Arena arena = {0};
    DiffPair pairs[] = {{base, mine}, {base, theirs}};
    diff_pairs(&arena, pairs, ARRAY_LEN(pairs));
    Side sides[ARRAY_LEN(pairs)], *a = &sides[0], *b = &sides[1];
    for (size_t at = 0; at < ARRAY_LEN(pairs); at++) {
        const Diff *diff = &pairs[at].diff;
        sides[at] = (Side){diff->items, diff->len ? diff->items + diff->len : diff->items};
    }
    size_t conflicts = 0;
    for (take_added(a), take_added(b); a->at < a->end && b->at < b->end;
         a->at++, b->at++, take_added(a), take_added(b)) {
        if (a->at->kind == DIFF_SAME && b->at->kind == DIFF_SAME) {
            conflicts += end_stretch(a, b, out);
            buf_add(out, a->at->text.data, a->at->text.size);
            continue;
        }
        for (Side *side = a; side <= b; side++) {
            side->changed |= side->at->kind == DIFF_REMOVED;
            if (side->at->kind == DIFF_SAME)
                buf_add(&side->text, side->at->text.data, side->at->text.size);
        }
    }
    return conflicts + end_stretch(a, b, out);
}
