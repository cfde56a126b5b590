#include "app/comments.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

static const char *subject_of(const Record *record, CommentPlace place)
{
    return place.file ? record->receipt.id : record->receipt.sha256;
}

static Comment *find(const Comments *comments, const Record *record, CommentPlace place)
{
    VEC_EACH (comment, &comments->list)
        if (comment->place.line == place.line && comment->place.is_old == place.is_old &&
            text_equal(comment->place.file, place.file) &&
            text_equal(comment->subject, subject_of(record, place)))
            return comment;
    return NULL;
}

void comments_free(Comments *comments)
{
    arena_free(&comments->arena);
}

void comments_set(Comments *comments, const Record *record, CommentPlace place, const char *text)
{
    Arena *arena = &comments->arena;
    Comment *old = find(comments, record, place);
    if (old)
        *old = comments->list.items[--comments->list.len];
    comments->revision++;
    text = text_trim(arena, text);
    place.file = arena_strdup(arena, place.file);
    place.code = secrets_mask_text(arena, place.code);
    if (*text)
        VEC_PUSH(arena, &comments->list,
                 (Comment){arena_strdup(arena, subject_of(record, place)), place,
                           secrets_mask_text(arena, text)});
}

const char *comments_find(const Comments *comments, const Record *record, CommentPlace place)
{
    const Comment *comment = find(comments, record, place);
    return comment ? comment->text : NULL;
}

static int compare_places(const void *a, const void *b)
{
    const CommentPlace *one = &((const Comment *)a)->place, *other = &((const Comment *)b)->place;
    int by_file = strcmp(text_or_empty(one->file), text_or_empty(other->file));
    if (by_file)
        return by_file;
    return one->line != other->line ? one->line - other->line : other->is_old - one->is_old;
}

CommentList comments_of(const Comments *comments, const Record *record, Arena *arena)
{
    CommentList list = {0};
    VEC_EACH (comment, &comments->list)
        if (text_equal(comment->subject, subject_of(record, comment->place)))
            VEC_PUSH(arena, &list, *comment);
    VEC_SORT(&list, compare_places);
    return list;
}

const char *comments_place_name(Arena *arena, CommentPlace place)
{
    if (!place.line)
        return place.file ? place.file : "the code";
    return arena_printf(arena, "%sline %d%s%s", place.is_old ? "removed " : "", place.line,
                        place.file ? " of " : "", text_or_empty(place.file));
}
