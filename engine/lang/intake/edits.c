/* An answer that is no program, but a change to the user's files: definitions that replace theirs,
 * a before and an after, hunks that name no file, or whole files. It becomes one diff. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/diff.h"
#include "engine/lang/intake/reading.h"
#include "engine/lang/intake/splice.h"

#include <sys/param.h>

enum { MOST_NAMED = 5, MOST_HUNKS = 200 };

typedef struct {
    const char *name;
    Bytes before, after; /* `before` has no data for a new file */
} Rewritten;

typedef struct {
    Reading *reading;
    const Paste *paste;
    Arena *arena;
    const char *into; /* the one file that was named, or NULL */
    bool saves;       /* each file that the answer names */
    bool is_listed;
    Strings listing;
    VEC(Rewritten) files;
} Editing;

static Rewritten *edited(Editing *editing, const char *name)
{
    VEC_EACH (file, &editing->files)
        if (text_equal(file->name, name))
            return file;
    return NULL;
}

static Bytes text_of(Editing *editing, Arena *arena, const char *name)
{
    const Rewritten *file = edited(editing, name);
    if (file)
        return file->after;
    Bytes text = editing->paste->files->read(editing->paste->context, arena, name);
    if (!text.data || text_valid_size(text) < text.size)
        return (Bytes){0};
    line_take(&text, BYTE_ORDER_MARK);
    return text_with_newlines(arena, text);
}

static const Piece *before_of(const Editing *editing, const Piece *piece)
{
    VEC_EACH (other, &editing->reading->pieces)
        if (other->successor == (size_t)piece->shown->number &&
            other->shown->use != USE_SUPERSEDED && other->shown->use != USE_OTHER_WAY &&
            !other->is_picked)
            return other;
    return NULL;
}

/* Without a comment that only names or labels the block. */
static Bytes body_of(Editing *editing, const Piece *piece)
{
    static Pattern label = {"(?i)^(?:#|//)\\W*+(?:before|after|old|new)\\b"};
    Bytes rest = piece->code, line = bytes_of("");
    line_next(&rest, &line);
    return pattern_finds(&label, line) || names_in_comment(editing->arena, line, piece)
               ? rest
               : piece->code;
}

static bool only_defines(const Piece *piece)
{
    return !units_act(&piece->units) &&
           (units_have(&piece->units, UNIT_FUNCTION) || units_have(&piece->units, UNIT_CLASS));
}

/* Takes a hunk off a diff, as the lines before it and after it. */
static bool take_hunk(Arena *arena, Bytes *rest, Bytes sides[2])
{
    AUTO_BUF Buf old = {0}, new = {0};
    bool changes = false;
    for (Bytes line; line_next(rest, &line);) {
        if (line_starts(line, "@@") || line_is(line_trimmed(line), "...")) {
            if (changes)
                break;
            old.size = new.size = 0;
            continue;
        }
        bool adds = line_take(&line, "+"), removes = !adds && line_take(&line, "-");
        changes |= adds || removes;
        if (!adds && !removes)
            line_take(&line, " ");
        if (!adds)
            line_add(&old, line);
        if (!removes)
            line_add(&new, line);
    }
    sides[0] = arena_bytes(arena, buf_bytes(&old));
    sides[1] = arena_bytes(arena, buf_bytes(&new));
    return changes;
}

/* How well the file's text fits what the block would replace; 0 if not at all. */
static size_t fit_of(Editing *editing, const Piece *piece, Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    const Piece *before = before_of(editing, piece);
    Bytes rest = piece->code, sides[2], place;
    if (piece->language == &language_diff)
        return take_hunk(&scratch, &rest, sides) && splice_find(text, sides[0], &place);
    if (before && splice_find(text, body_of(editing, before), &place))
        return SIZE_MAX;
    return only_defines(piece) ? splice_count_known(piece->language, text, &piece->units) : 0;
}

static bool may_hold(const Piece *piece, const char *name)
{
    const char *given = piece->shown->name, *dot = strrchr(name, '.');
    if (given)
        return text_equal(path_base(name), path_base(given)) && text_ends(name, given);
    if (piece->language == &language_diff)
        return language_of_name(name) || (names_is_data(name) && !text_ends(name, ".md"));
    return piece->language ? language_of_name(name) == piece->language
                           : dot && text_equal(dot + 1, piece->part->label);
}

/* The files that the block may mean: the one that it names, or those that fit it best. */
static Strings find_files(Editing *editing, const Piece *piece)
{
    const Paste *paste = editing->paste;
    const char *named = editing->into ? editing->into : piece->shown->name;
    Strings found = {0}, spoken_of = {0};
    if (named && (editing->into || reading_user_has(editing->reading, named))) {
        VEC_PUSH(editing->arena, &found, named);
        return found;
    }
    if (!named && !only_defines(piece) && !before_of(editing, piece) &&
        piece->language != &language_diff)
        return found;
    if (!editing->is_listed)
        editing->listing = paste->files->list(paste->context, editing->arena);
    editing->is_listed = true;
    size_t best = 1;
    VEC_EACH (name, &editing->listing) {
        AUTO_ARENA Arena scratch = {0};
        Bytes text = may_hold(piece, *name) ? text_of(editing, &scratch, *name) : (Bytes){0};
        size_t fit = text.data ? fit_of(editing, piece, text) : 0;
        if (fit > best)
            best = fit, found.len = spoken_of.len = 0;
        if (fit == best)
            VEC_PUSH(editing->arena, &found, *name);
        if (fit == best && strstr(editing->reading->answer->prose, path_base(*name)))
            VEC_PUSH(editing->arena, &spoken_of, *name);
    }
    return spoken_of.len ? spoken_of : found;
}

static bool replace_lines(Editing *editing, Bytes *text, const Bytes sides[2], Error *error)
{
    Bytes place, new = sides[1];
    size_t count = splice_find(*text, sides[0], &place);
    if (count != 1)
        return error_set(error,
                         "the lines that it replaces stand there %s; ask for the change with "
                         "more of the lines around it",
                         count ? arena_printf(editing->arena, "%zu times", count) : "nowhere");
    line_take_any(&new, "\n");
    while (line_ends(new, "\n\n"))
        new.size--;
    *text = splice_replace(editing->arena, *text, place, arena_bytes(editing->arena, new));
    return true;
}

/* Whether a block is a new version of all of the file, and not a part of it. */
static bool is_whole(const Piece *piece, Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    Units units = piece->language ? units_read(&scratch, piece->language, text) : (Units){0};
    size_t defined = 0, kept = 0;
    const Unit *twin;
    VEC_EACH (unit, &units)
        if (unit_is_definition(unit) && ++defined <= MOST_COMPARED)
            kept += units_find(&piece->units, unit->name, &twin) > 0;
    return !splice_is_abridged(piece->code) &&
           (2 * kept > MIN(defined, MOST_COMPARED) ||
            2 * lines_count_filled(piece->code) >= lines_count_filled(text));
}

/* A file that is given anew repeats what does not change in it, and all that is no definition. */
static bool is_given_anew(const Piece *piece, Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    Units units = units_read(&scratch, piece->language, text);
    bool repeats = false, lacks = units.len > piece->units.len || units.len > MOST_COMPARED;
    for (size_t at = 0; !lacks && at < units.len; at++) {
        bool is_kept = splice_find(piece->code, units.items[at].text, &(Bytes){0});
        repeats |= is_kept && unit_is_definition(&units.items[at]);
        lacks |= !is_kept && !unit_is_definition(&units.items[at]);
    }
    return piece->shown->name && repeats && !lacks && !splice_is_abridged(piece->code);
}

static bool change_text(Editing *editing, const Piece *piece, Bytes *text, Error *error)
{
    const Piece *before = before_of(editing, piece);
    Bytes sides[2] = {before ? body_of(editing, before) : bytes_of(""), body_of(editing, piece)};
    Bytes place, rest = piece->code;
    if (piece->language == &language_diff) {
        for (size_t count = 0; take_hunk(editing->arena, &rest, sides); count++)
            if (count == MOST_HUNKS
                    ? !error_set(error, "it has too many hunks; ask for a whole diff")
                    : !replace_lines(editing, text, sides, error))
                return false;
        return true;
    }
    if (before && (splice_find(*text, sides[0], &place) == 1 || !only_defines(piece)))
        return replace_lines(editing, text, sides, error);
    if (only_defines(piece) && !is_given_anew(piece, *text))
        return splice_definitions(editing->arena, piece->language, text, &piece->units, error);
    if (!only_defines(piece) && !is_whole(piece, *text))
        return error_advise(error, REMEDY_PICK,
                            "it is only a part, and nothing says where it goes; ask for a diff, or "
                            "choose the other blocks");
    *text = sides[1];
    return true;
}

static bool edit(Editing *editing, Piece *piece, Error *error)
{
    Arena *arena = editing->arena;
    AnswerBlock *shown = piece->shown;
    Strings names = find_files(editing, piece);
    bool is_change = piece->language == &language_diff || before_of(editing, piece);
    if (names.len > 1 || (!names.len && is_change))
        return error_advise(error, REMEDY_INTO, "block %d fits %s; name the file that it is for",
                            shown->number,
                            names.len ? text_some_of(arena, names, MOST_NAMED) : "no file here");
    const char *name = names.len ? names.items[0] : shown->name;
    if (!name)
        return true;
    Bytes before = text_of(editing, arena, name), after = before;
    if (shown->is_cut_off)
        return error_set(error, "block %d is cut off, so %s is left alone; paste all of the answer",
                         shown->number, name);
    if (!before.data && (is_change || reading_user_has(editing->reading, name)))
        return error_set(error, "block %d is for %s, which is missing, a link, a secret or no text",
                         shown->number, name);
    if (!before.data)
        after = body_of(editing, piece);
    else if (!change_text(editing, piece, &after, error))
        return error_set(error, "block %d does not fit %s: %s", shown->number, name,
                         error->message);
    if (!edited(editing, name))
        VEC_PUSH(arena, &editing->files, (Rewritten){name, before});
    edited(editing, name)->after = after;
    shown->name = name;
    shown->use = USE_EDIT;
    return true;
}

static bool is_edit_of(const Editing *editing, const Piece *piece)
{
    const Paste *paste = editing->paste;
    bool has_code = false, is_wanted = !paste->pick || piece->is_picked;
    VEC_EACH (other, &editing->reading->pieces) {
        has_code |= piece_is_live(other) && other->language != &language_shell;
        is_wanted |= other->is_picked && other->way;
    }
    if (piece->part->is_aside || piece->successor || !is_wanted)
        return false;
    if (editing->into)
        return piece->is_picked ||
               (piece->language && !piece->is_test &&
                (piece->language == &language_diff ||
                 piece->language == language_of_name(editing->into)) &&
                (!piece->shown->name || text_ends(editing->into, path_base(piece->shown->name))));
    return piece->language || (!has_code && before_of(editing, piece)) ||
           (editing->saves && piece->shown->name && piece->shown->use == USE_LEFT_OUT);
}

/* Where it has a program that does something, only words such as "replace" make it a change. */
static bool is_meant_as_edit(Editing *editing)
{
    static Pattern asks = {
        "(?i)\\b(?:replac|swap|updat|chang|modif|fix|correct|patch|rewr[io]t|"
        "refactor|renamed|drop-in|revis|improv|add (?:this|these|the following))"};
    Reading *reading = editing->reading;
    int top = 0;
    bool acts = false;
    VEC_EACH (piece, &reading->pieces)
        top = piece_is_live(piece) ? MAX(top, reading_rank(reading, piece->language)) : top;
    VEC_EACH (piece, &reading->pieces)
        acts |= piece_is_live(piece) && reading_rank(reading, piece->language) == top &&
                !piece->is_test && units_act(&piece->units) && !before_of(editing, piece);
    VEC_EACH (piece, &reading->pieces) {
        bool is_pair = before_of(editing, piece);
        if (!is_edit_of(editing, piece) || piece->is_test ||
            reading_rank(reading, piece->language) < top)
            continue;
        if (piece->language == &language_diff)
            return true;
        if (!is_pair &&
            (!only_defines(piece) || (acts && !pattern_finds(&asks, piece->part->prose) &&
                                      !pattern_finds(&asks, reading->parts.items->text))))
            continue;
        Strings names = find_files(editing, piece);
        Bytes text = names.len ? text_of(editing, editing->arena, names.items[0]) : (Bytes){0};
        if (text.data && (fit_of(editing, piece, text) || (!acts && !is_pair)))
            return true;
    }
    return false;
}

/* Such as a new config.json, with no code to run. */
static bool has_only_files(const Reading *reading)
{
    bool has_file = false, has_code = false;
    VEC_EACH (piece, &reading->pieces) {
        has_code |= piece->language || piece->successor;
        has_file |= piece->shown->name && piece->shown->use == USE_LEFT_OUT;
    }
    return has_file && !has_code;
}

static bool write_diff(Editing *editing, Buf *diff, Error *error)
{
    VEC_EACH (file, &editing->files) {
        if (file->before.data && bytes_equal(file->before, file->after))
            continue;
        buf_printf(diff, "--- %s%s\n+++ %s%s\n", file->before.data ? "a/" : "/dev/null",
                   file->before.data ? file->name : "", file->before.data ? "b/" : "", file->name);
        Diff lines = diff_lines(editing->arena, file->before.data ? file->before : bytes_of(""),
                                file->after);
        buf_add_text(diff, diff_hunks(editing->arena, &lines).data);
    }
    if (!editing->files.len)
        return error_advise(error, REMEDY_INTO, "no block of the answer is for %s; name the file",
                            editing->into ? editing->into : "a file that it names");
    if (diff->size)
        return true;
    const char *name = editing->files.items->name;
    if (editing->saves)
        return error_set(error, "%s has this code already, so there is nothing to change", name);
    /* Nobody asked for a change, so it is a program after all. */
    intake_step(editing->reading->intake, "%s has this code already.", name);
    VEC_EACH (piece, &editing->reading->pieces)
        if (piece->shown->use == USE_EDIT)
            piece->shown->use = USE_LEFT_OUT;
    return true;
}

bool edits_make(Reading *reading, Buf *diff, Error *error)
{
    const Paste *paste = reading->intake->paste;
    Arena *arena = reading->intake->arena;
    const char *into = paste->into ? path_normal(arena, paste->into) : NULL;
    Editing editing = {reading, paste, arena, text_equal(into, ".") ? NULL : into,
                       into || has_only_files(reading)};
    if (!paste->files || (!editing.saves && (!reading->is_compared || !is_meant_as_edit(&editing))))
        return true;
    if (!reading->is_compared)
        return error_set(error, "the answer has over %d blocks or 1 MB; give a part of it",
                         MOST_COMPARED);
    /* Of several blocks for one file, those that act only show how it is used. */
    bool has_definitions = false;
    VEC_EACH (piece, &reading->pieces)
        has_definitions |= is_edit_of(&editing, piece) && only_defines(piece);
    VEC_EACH (piece, &reading->pieces) {
        bool is_example = has_definitions && !piece->shown->name && units_act(&piece->units) &&
                          !before_of(&editing, piece) && !piece->is_picked;
        if (is_edit_of(&editing, piece) && !is_example && !edit(&editing, piece, error))
            return false;
    }
    VEC_EACH (piece, &reading->pieces)
        if (piece->successor &&
            reading->pieces.items[piece->successor - 1].shown->use == USE_EDIT) {
            piece->shown->is_choice = false;
            piece->shown->use = piece->language ? piece->shown->use : USE_BEFORE;
        }
    return write_diff(&editing, diff, error);
}
