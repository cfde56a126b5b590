/* The inputs that a batch's operands stand for. Private to cli/batch.c. */
#pragma once

#include "cli/command.h"
#include "engine/base/buf.h"
#include "engine/change/tree.h"

typedef struct {
    const char *word;  /* a path, "-" or a preset's name */
    const char *fault; /* why it cannot be judged, or NULL */
    Bytes bytes;       /* of a preset or standard input; data is NULL for a file */
    const char *root;  /* for SARIF */
    bool from_folder;
} BatchInput;

typedef struct {
    VEC(BatchInput) list;
    bool has_folder;
    Strings barren; /* folders in which nothing was found */
    Tree tree;
} BatchInputs;

/* The operands, or the preset. */
bool batch_inputs_choose(const Args *args, Strings *words, Error *error);

/* In the order of the words. A folder adds no file that is there already. */
BatchInputs batch_inputs_find(const Args *args, const Strings *words, const Strings *secret_globs);

const char *batch_inputs_name(const char *word);
