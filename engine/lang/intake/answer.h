/* A model's answer as a person is to see it: its prose, and each block with what was made of it.
 * All of its text is untrusted. */
#pragma once

#include "engine/base/error.h"
#include "engine/lang/language.h"

typedef enum {
    USE_LEFT_OUT,
    USE_PROGRAM,    /* alone, or joined with others */
    USE_FILE,       /* it lies beside the program */
    USE_TEST,       /* and so does this */
    USE_EDIT,       /* it changes a file of the user's */
    USE_OTHER_WAY,  /* an alternative, or code that was not picked */
    USE_SUPERSEDED, /* a later block has the whole of it, or a new version */
    USE_BEFORE,     /* the code that another block is to replace */
    USE_REPEATED,   /* another block has all its lines */
    USE_SAMPLE,     /* of a file that the user has, or that the program writes */
    USE_COMMANDS,   /* they only install or start the program */
    USE_OUTPUT,
    USE_TREE,
    USE_UNCHECKED, /* it could run, and is quoted as INTAKE_UNCHECKED */
    USE_COUNT
} BlockUse;

typedef struct {
    int number;        /* from 1 */
    const char *label; /* of its fence, in lower case; or "" */
    const char *name;  /* of its file, or NULL */
    BlockUse use;
    bool is_choice;   /* picking it would give another program that the answer offers */
    const char *lead; /* the heading or the line that brings it in, or "" */
    const char *text;

    const Language *language; /* where it is code that could be picked; never stored */
    bool is_cut_off;          /* its fence is not closed; never stored */
} AnswerBlock;

struct ChatAnswer {
    VEC(AnswerBlock) blocks;
    const char *pick, *into; /* as the person gave them, or NULL */

    /* Never stored here. */
    const char *prose;       /* with a line such as "[2]" in the place of each block */
    Strings arguments;       /* of its usage line */
    const char *imported_as; /* its program's name, if a file beside it needs that; or NULL */
    bool is_tests;           /* its program only defines tests, for pytest to run */
};

/* A diff is no program, and is only named. */
extern const Language language_diff;

const char *block_use_name(BlockUse use);
bool block_lies_beside(const AnswerBlock *block);

/* By its label or its name; or NULL. */
const Language *block_language(const AnswerBlock *block);

/* The blocks of a text, of which nothing is made. */
ChatAnswer answer_list(Arena *arena, Bytes text);

/* Adds its arguments, and the files beside its program, each of all the blocks that have its name.
 * What was given already stays, and makes a sample of its block. Accepts NULL. */
bool answer_add_files(Arena *arena, ChatAnswer *answer, Inputs *inputs, Error *error);

/* The first heading or sentence before its code that tells something; or NULL. Mask the prose
 * first. */
const char *answer_title(Arena *arena, const char *prose);
