/* An answer while it is being decided what each of its blocks is. The steps, in order:
 * reading_of_answer, ways_choose, edits_make, files_arrange; and then the blocks that are left are
 * joined. Private to engine/lang/intake. */
#pragma once

#include "engine/base/map.h"
#include "engine/lang/intake/blocks.h"
#include "engine/lang/intake/units.h"

/* Blocks are compared with each other. Of more than these, or in a larger answer, all are joined.
 */
enum { MOST_COMPARED = 64, LARGEST_COMPARED = 1024 * 1024 };

/* A block, and what is known of it. */
typedef struct {
    Block *part;
    AnswerBlock *shown;
    const Language *language; /* NULL for what is no code, and for commands that only start it */
    Bytes code;               /* mended */
    Units units;
    Strings imports; /* as paths, such as "shapes/area" */
    Bytes heading;   /* the last in the prose before it; or empty */
    bool is_test, is_picked;
    int way;          /* among alternatives, from 1; or 0 for what they have in common */
    size_t successor; /* the number of the block that takes its place, or 0 */
} Piece;

typedef struct {
    Intake *intake;
    Bytes text;
    Blocks parts;
    VEC(Piece) pieces;
    ChatAnswer *answer;
    const Language *language; /* of the program */
    bool is_compared;
} Reading;

Reading reading_of_answer(Intake *intake, Bytes text);

/* Of code that came with no fence. */
Reading reading_of_code(Intake *intake, const Language *language, Bytes code);

bool reading_user_has(const Reading *reading, const char *file);

/* Code that has not been set aside. */
bool piece_is_live(const Piece *piece);
void piece_set_aside(Piece *piece, BlockUse use);

/* Python before JavaScript before a diff before the shell, whose commands may only start those. */
int reading_rank(const Reading *reading, const Language *language);

/* names.c */

/* The name in a comment that is all of this line, or NULL. */
const char *names_in_comment(Arena *arena, Bytes line, const Piece *piece);
void names_give(Reading *reading);
bool names_is_data(const char *name);

/* ways.c: sets aside what is not picked, or not the first of several ways. */
bool ways_choose(Reading *reading, Error *error);

/* edits.c: `diff` stays empty unless the blocks are changes to the user's files. */
bool edits_make(Reading *reading, Buf *diff, Error *error);

/* files.c */

/* Whether the code imports that file; and whether it imports or names that block's. */
bool files_imports(const Piece *piece, const char *name);
bool files_needs(const Piece *piece, const Piece *file);

/* Finds the program, and lays the other files beside it. */
void files_arrange(Reading *reading);

/* python.c: joins the Python that is left, wherever it stands, and quotes what else could run. */
bool python_join(Reading *reading, Bytes *text, Error *error);
