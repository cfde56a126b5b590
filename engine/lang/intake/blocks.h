/* A chat answer or a Markdown page as its blocks, each with its language, and the prose between
 * them. Private to engine/lang/intake. */
#pragma once

#include "engine/lang/intake/forms.h"

typedef enum {
    BLOCK_TEXT, /* no label, or one that says nothing */
    BLOCK_PYTHON,
    BLOCK_OUTPUT,
    BLOCK_DATA, /* and any label that is not known */
    BLOCK_DIFF,
    BLOCK_SHELL,
    BLOCK_DOCKER,
    BLOCK_MAKE,
    BLOCK_SQL,
    BLOCK_PROGRAM, /* in any other language */
} BlockKind;

BlockKind block_kind_of(const char *label);

typedef enum {
    PLACE_PROSE,
    PLACE_INFO, /* behind a fence, and after its label */
    PLACE_BLOCK,
} BlockPlace;

typedef struct {
    BlockPlace place;
    Bytes text;
    BlockKind kind;
    const char *label; /* of a block: its language in lower case, or "" */
    Bytes prose, lead; /* the text since the last block, and its last line */
    Bytes info;        /* all that stands behind its fence */
    Bytes whole;       /* with its fences, within the answer; empty if it lies in another block */
    bool is_cut_off;

    AnswerBlock *shown;
    bool is_aside; /* it is surely no part of the program */
} Block;

typedef VEC(Block) Blocks;

/* All of the text, in order. Blocks stand between fences, or between tags such as <code>. */
Blocks blocks_split(Intake *intake, Bytes text);

bool blocks_is_opening(Bytes line);

/* "It prints:" and "Output (it varies):" do, and "To print it:" does not. */
bool blocks_announce_output(Bytes lead);

/* Takes the block that `rest` begins with off it, if there is one. */
bool blocks_skip(Bytes *rest);
