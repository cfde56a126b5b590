#include "app/comments.h"

#include "app/queue.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

static const char *subject_of(const Record *record, CommentPlace place)
{
    const ReviewedBranch *branch = receipt_branch(&record->receipt);
    if (!place.file)
        return record->receipt.sha256;
    return branch ? branch->commit : record->receipt.id;
}

static const char *series_of(Arena *arena, const Record *record)
{
    const ReviewedBranch *branch = receipt_branch(&record->receipt);
    return branch ? queue_branch_series(arena, branch) : NULL;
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
    place.code = place.line ? secrets_mask_text(arena, place.code) : NULL;
    if (*text)
        VEC_PUSH(arena, &comments->list,
                 (Comment){arena_strdup(arena, subject_of(record, place)), place,
                           secrets_mask_text(arena, text), series_of(arena, record)});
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
    const char *series = series_of(arena, record);
    VEC_EACH (comment, &comments->list) {
        Comment listed = *comment;
        listed.is_earlier = !text_equal(listed.subject, subject_of(record, listed.place));
        if (!listed.is_earlier || (series && text_equal(listed.branch, series)))
            VEC_PUSH(arena, &list, listed);
    }
    VEC_SORT(&list, compare_places);
    return list;
}

void comments_note_sent(Comments *comments, const Record *record)
{
    AUTO_ARENA Arena arena = {0};
    const char *series = series_of(&arena, record);
    VEC_EACH (comment, &comments->list)
        if (text_equal(comment->branch, series))
            comment->branch = NULL;
}

const char *comments_place_name(Arena *arena, CommentPlace place)
{
    if (!place.line)
        return place.file ? place.file : "the code";
    return arena_printf(arena, "%sline %d%s%s", place.is_old ? "removed " : "", place.line,
                        place.file ? " of " : "", text_or_empty(place.file));
}
