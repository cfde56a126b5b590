/* An answer's blocks as a list, over the text of the selected one. */
#pragma once

#include "engine/lang/intake/answer.h"
#include "tui/review/review.h"
#include "tui/widgets/list.h"

/* Set the first two, and leave the rest zero. What they point to must outlast it. */
typedef struct {
    const ChatAnswer *answer;
    bool says_use; /* something was made of the blocks; the prose is then the last row */
    ListView list;
    Pager text;
    int written; /* the row, from 1, whose text that is */
} BlockList;

void block_list_draw(BlockList *blocks, Rect area);

/* Up, Down and a digit select. The page keys and Space scroll the text. */
void block_list_key(BlockList *blocks, Key key);

/* NULL on the prose. */
const AnswerBlock *block_list_selected(const BlockList *blocks);

void block_list_free(BlockList *blocks);

/* Runs the answer again. Either may be NULL, and they are as --pick and --into take them. */
typedef void BlocksPicked(Console *console, void *review, const char *pick, const char *into);

/* The blocks of the receipt under review, or with none of this text. Without `picked`, they are
 * only to read. */
void block_list_open(Console *console, Review *review, Bytes text, BlocksPicked *picked);
