/* What a reviewer says about single lines, for whoever wrote them. They are not on record. */
#pragma once

#include "db/record.h"

typedef struct {
    const char *file; /* of a change; NULL for the receipt's own code */
    int line;         /* from 1; 0 for the whole file */
    bool is_old;      /* a line that was removed, counted in the old text */
    const char *code; /* what it says, masked; or NULL */
} CommentPlace;

typedef struct {
    const char *subject; /* the code's hash; for a change its receipt's id, or a branch's commit */
    CommentPlace place;
    const char *text;   /* masked */
    const char *branch; /* as queue_branch_series gives it, until the comment is sent; or NULL */
    bool is_earlier;    /* set by comments_of: it is on another commit of that */
} Comment;

typedef VEC(Comment) CommentList;

/* `Comments comments = {0}` is ready. */
typedef struct {
    Arena arena;
    CommentList list;
    uint64_t revision; /* grows with each change */
} Comments;

void comments_free(Comments *comments);

/* A place has one comment, and an empty text removes it. Everything is copied. */
void comments_set(Comments *comments, const Record *record, CommentPlace place, const char *text);

/* NULL if there is none. */
const char *comments_find(const Comments *comments, const Record *record, CommentPlace place);

/* Those on its code and its changes, by file and line. A push does not take away what was not sent
 * yet, so a branch has those on its earlier commits too. */
CommentList comments_of(const Comments *comments, const Record *record, Arena *arena);

void comments_note_sent(Comments *comments, const Record *record);

/* "line 3", "removed line 3 of a.py" */
const char *comments_place_name(Arena *arena, CommentPlace place);
