/* Which blocks of an answer stand in the place of others: a before and its after, a part and the
 * whole, and the ways that it offers to one end. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/reading.h"
#include "engine/lang/intake/script.h"
#include "engine/lang/intake/unmarked.h"

enum { LONGEST_LEAD = 1024 };

static bool finds(Pattern *words, Bytes line)
{
    return line.size <= LONGEST_LEAD && pattern_finds(words, line_trimmed(line));
}

static bool is_brought_in_by(Pattern *words, const Piece *piece)
{
    return finds(words, piece->part->lead) || finds(words, piece->heading);
}

/* Or labelled so in its first comment. */
static bool is_called(Pattern *words, const Piece *piece)
{
    Bytes rest = piece->part->text, first = line_take_until(&rest, "\n");
    return is_brought_in_by(words, piece) ||
           ((line_starts(first, "# ") || line_starts(first, "//")) && finds(words, first));
}

static bool is_before_and_after(const Piece *first, const Piece *second)
{
    static Pattern before = {
        "(?i)^[\\W\\d_]*+(?:before|original|old|current|previous|buggy|wrong|incorrect|broken|bad|"
        "problem(?:atic)?|instead of|from|find|replace|change)(?: (?:code|version|script|function|"
        "lines?|way|this|(?:the )?(?:fix|change|refactor\\w*+)))*+[ *_]*+(?:[:(—–-].*)?$|❌|"
        "\\b(?:change|replace|swap)(?: from)?:\\W*+$|"
        "^(?!.*\\b(?:with|to) (?:this|these|the following))(?=.*:\\W*+$).*\\b(?:(?:replace|change|"
        "swap|find|locate|instead of)\\b.{0,80}\\b(?:this|these|following|lines?|from)\\b|"
        "your (?:current|original|existing|old) |(?:problem|bug|issue|culprit) is |you "
        "(?:currently "
        ")?(?:have|had|wrote)\\b)"};
    static Pattern after = {
        "(?i)^[\\W\\d_]*+(?:after|new|updated|improved|refactored|good|better|right|correct|with|"
        "to|"
        "use|do|write|try|fix|solution|becomes)\\b|✅|\\b(?:(?:with|to) (?:this|these|the "
        "following)|(?:replace|change) (?:it|that|them)|should (?:be|read)|fixed|corrected|"
        "instead|(?:updated|new|improved|refactored) (?:version|code|function))\\b"};
    return first->language == second->language && first->language != &language_diff &&
           (first->language || text_equal(first->part->label, second->part->label)) &&
           is_called(&before, first) && is_called(&after, second);
}

typedef struct {
    size_t all, shared;
} Overlap;

/* How many of its lines the other has as code. */
static Overlap overlap(const Piece *piece, const Map *lines)
{
    Overlap count = {0};
    for (Bytes rest = piece->code, line; line_next(&rest, &line);)
        if (line_is_statement(line) && !line_is(line_trimmed(line), "...")) {
            count.all++;
            count.shared += map_get(lines, line_trimmed(line)) != NULL;
        }
    return count;
}

static size_t count_shared_definitions(const Piece *piece, const Piece *other, size_t *all)
{
    size_t shared = 0;
    const Unit *twin;
    *all = 0;
    VEC_EACH (unit, &piece->units)
        if (unit_is_definition(unit) && ++*all <= MOST_COMPARED)
            shared += units_find(&other->units, unit->name, &twin) > 0;
    return shared;
}

static bool may_be_one_file(const Piece *a, const Piece *b)
{
    return a != b && piece_is_live(a) && piece_is_live(b) && a->language == b->language &&
           a->language != &language_diff &&
           (!a->shown->name || !b->shown->name || text_equal(a->shown->name, b->shown->name));
}

/* "Here is the complete script", after its parts; or a file that is given a second time. */
static bool supersedes(const Piece *later, const Piece *earlier, Overlap lines)
{
    static Pattern whole = {
        "(?i)\\b(?:complete|full|final|entire|whole|combined|finished|fixed|corrected|updated|"
        "revised)(?: \\w++){0,2}? (?:script|code|program|version|solution|example|file)\\b|"
        "(?:all|everything|it) together"};
    size_t defined, shared = count_shared_definitions(earlier, later, &defined);
    bool is_same_file = earlier->shown->name && later->shown->name;
    return (is_same_file || is_brought_in_by(&whole, later)) &&
           (2 * lines.shared >= lines.all || (defined && shared == defined)) &&
           (units_act(&later->units) || !units_act(&earlier->units));
}

static void find_successors(Reading *reading)
{
    Piece *last = NULL;
    VEC_EACH (piece, &reading->pieces) {
        if (piece->shown->use == USE_COMMANDS || (last && last->language && !piece->language))
            continue;
        if (last && is_before_and_after(last, piece)) {
            last->successor = (size_t)piece->shown->number;
            piece->shown->name = piece->shown->name ? piece->shown->name : last->shown->name;
            if (last->language)
                piece_set_aside(last, USE_BEFORE);
        }
        last = piece;
    }
}

static void find_parts_of_wholes(Reading *reading)
{
    VEC_EACH (whole, &reading->pieces) {
        AUTO_ARENA Arena scratch = {0};
        AnswerContext known = {&scratch};
        VEC_EACH (piece, &reading->pieces) {
            if (!may_be_one_file(piece, whole) || (piece->way && whole->way != piece->way))
                continue;
            if (!known.lines.len)
                statements_learn(&known, whole->code);
            Overlap lines = overlap(piece, &known.lines);
            /* A command may well be given twice. */
            bool is_script = piece->language != &language_shell || line_starts(whole->code, "#!");
            if (is_script && lines.shared == lines.all && piece->code.size < whole->code.size &&
                (lines.all || !piece->shown->name) && (!whole->way || whole->way == piece->way)) {
                piece_set_aside(piece, USE_REPEATED);
            } else if (piece < whole && whole->way == piece->way &&
                       supersedes(whole, piece, lines)) {
                piece_set_aside(piece, USE_SUPERSEDED);
                piece->successor = (size_t)whole->shown->number;
            }
        }
    }
}

/* A module or a test under a name of its own serves every way. */
static bool is_common(const Reading *reading, const Piece *piece)
{
    bool is_needed = piece->is_test;
    VEC_EACH (other, &reading->pieces) {
        if (other != piece && other->language && piece->shown->name &&
            text_equal(other->shown->name, piece->shown->name))
            return false;
        is_needed |=
            other != piece && other->language && other->shown->name && files_needs(other, piece);
    }
    return is_needed;
}

/* Two blocks that each are a whole script, or define the same thing, are not meant to be joined. */
static bool clashes(const Reading *reading, const Piece *piece)
{
    size_t defined;
    VEC_EACH (other, &reading->pieces)
        if (other < piece && may_be_one_file(other, piece) && other->way == piece->way &&
            !other->is_test && !piece->is_test &&
            (count_shared_definitions(piece, other, &defined) ||
             (line_starts(piece->code, "#!") && line_starts(other->code, "#!"))))
            return true;
    return false;
}

#define WAY_WORD "(?i)^[\\W\\d_]*+(?:option|method|approach|solution|way|alternative|version) #?"

/* Where the prose offers a block in the place of an earlier one, or to take that back, a new way
 * begins. What follows may be its next steps. */
static void find_ways(Reading *reading, bool by_words)
{
    static Pattern first = {WAY_WORD "[1a]\\b"}, numbered = {WAY_WORD "[2-9b-e]\\b"};
    static Pattern another = {
        "(?i)(?:^|[.!] )[\\W\\d_]*+(?:or|alternative(?:ly|s)?|optional(?:ly)?|bonus|another (?:way|"
        "option|approach)|if you(?:'d|’d| would)? (?:prefer|rather)|(?:on|for) (?:mac ?os|mac|os x|"
        "bsd|windows)|to (?:undo|revert|reverse|roll back))\\b|\\b(?:you (?:can|could) also (?:use|"
        "do)|instead:|(?:alternative|simpler|shorter|advanced|robust|enhanced|improved|one-liner?)"
        " (?:version|way|approach)|(?:way|is) to do (?:it|this) (?:in|with|using))"};
    static Pattern for_all = {"(?i)\\b(?:usage|example|either|both|whichever|step \\d|finally)\\b"};
    static Pattern by_means = {"(?i)^(?:#++ |\\*\\*)[\\W\\d_]*+(?:using|with|via|one-liner)\\b(?! "
                               "(?:it|this|the|them|your)\\b)"};
    static Pattern several = {
        "(?i)\\b(?:two|three|four|few|several|some|multiple|couple(?: of)?|\\d) (?:\\w++ "
        ")?(?:ways|options|approaches|methods|solutions|alternatives)\\b"};
    static Pattern item = {"^(?:#++ |\\*\\*)?+[^\\w]*+\\d[.)]"};
    /* Numbered headings are steps, unless the answer begins by promising several ways. */
    bool lists_ways = pattern_finds(&several, reading->parts.items->text);
    int way = 0, opened = 0;
    bool has_code = false, opens_first = false, opens_next = false;
    const Piece *opener = NULL;
    VEC_EACH (piece, &reading->pieces) {
        opens_first |= by_words && is_brought_in_by(&first, piece);
        opens_next |=
            by_words && (is_brought_in_by(&numbered, piece) || is_brought_in_by(&by_means, piece) ||
                         (lists_ways && finds(&item, piece->heading)));
        if (!piece_is_live(piece) || (!by_words && piece->way) || is_common(reading, piece))
            continue;
        piece->way = way;
        bool opens =
            opens_next || (by_words ? is_brought_in_by(&another, piece) &&
                                          !piece[-(piece > reading->pieces.items)].successor
                                    : clashes(reading, piece));
        if (opens && has_code && !opened) {
            VEC_EACH (earlier, &reading->pieces)
                if (earlier < piece && piece_is_live(earlier) && !is_common(reading, earlier))
                    earlier->way = opened = 1;
        }
        if ((opens && has_code) || (opens_first && !opened)) {
            way = ++opened;
            opener = piece;
        } else if (opener &&
                   (reading_rank(reading, piece->language) >
                        reading_rank(reading, opener->language) ||
                    (way > 1 && piece == opener + 1 && is_brought_in_by(&for_all, piece) &&
                     opener[-1].way == 1 && !units_act(&opener[-1].units)))) {
            way = 0;
        }
        piece->way = way;
        has_code = true;
        opens_first = opens_next = false;
    }
}

static Piece *find_picked(Reading *reading, const char *word, Error *error)
{
    Piece *found = NULL;
    VEC_EACH (piece, &reading->pieces) {
        const char *name = piece->shown->name;
        if (text_is_made_of(word, DIGITS)
                ? strtol(word, NULL, 10) == piece->shown->number
                : name && (text_equal(word, name) || text_equal(word, path_base(name))))
            found = piece;
    }
    if (!found) {
        error_advise(error, REMEDY_PICK,
                     "the answer has %s, and none is \"%.80s\"; give a block's number or name",
                     text_counted(reading->intake->arena, reading->pieces.len, "block", "blocks"),
                     word);
        return NULL;
    }
    found->language = found->shown->language;
    if (!found->language && found->part->kind == BLOCK_TEXT)
        found->language = script_guess_language(found->code);
    if (!found->language && !reading->intake->paste->into) {
        error_advise(error, REMEDY_PICK,
                     "block %d is no Python, shell, JavaScript or diff; choose another",
                     found->shown->number);
        return NULL;
    }
    found->is_picked = true;
    return found;
}

/* A check runs only Python, so it takes the first way that has some. */
static int first_way(const Reading *reading)
{
    const Paste *paste = reading->intake->paste;
    const Language *wanted = paste->rehearses ? paste->language : &language_python;
    VEC_EACH (piece, &reading->pieces)
        if (piece->way && piece_is_live(piece) && piece->language == wanted)
            return piece->way;
    return 1;
}

/* Without a pick, a check leaves what it cannot scan to be held. */
static void take_way(Reading *reading, int way)
{
    const Paste *paste = reading->intake->paste;
    int last = 0;
    VEC_EACH (piece, &reading->pieces) {
        if (!piece_is_live(piece) || !piece->way || piece->way == way)
            continue;
        piece->shown->is_choice = piece->way != last;
        last = piece->way;
        piece_set_aside(piece, USE_OTHER_WAY);
        if (!paste->rehearses && !paste->pick && piece->language != &language_python) {
            piece->language = NULL;
            piece->part->is_aside = false;
        }
    }
}

/* One block of a way stands for that way, and one that was replaced for its successor. Otherwise
 * the blocks that are named are the whole program. */
static bool take_picked(Reading *reading, Error *error)
{
    Strings words = text_words(reading->intake->arena, reading->intake->paste->pick, ", ");
    Piece *picked = NULL;
    VEC_EACH (word, &words) {
        if (!(picked = find_picked(reading, *word, error)))
            return false;
        picked->part->is_aside = false;
        Piece *next = picked->successor ? &reading->pieces.items[picked->successor - 1] : NULL;
        if (next && words.len == 1) {
            piece_set_aside(next, USE_OTHER_WAY);
            next->shown->is_choice = true;
        }
    }
    if (!picked)
        return error_advise(error, REMEDY_PICK, "no block is named; give a block's number or name");
    bool is_in_place = words.len == 1 && (picked->way || picked->successor);
    VEC_EACH (piece, &reading->pieces)
        is_in_place |= words.len == 1 && piece->successor == (size_t)picked->shown->number;
    if (words.len == 1)
        take_way(reading, picked->way ? picked->way : first_way(reading));
    VEC_EACH (piece, &reading->pieces) {
        if (is_in_place || piece->is_picked || piece->part->is_aside ||
            (piece->shown->name && piece->language != &language_diff &&
             (!piece->way || words.len == 1)))
            continue;
        piece_set_aside(piece, piece->language ? USE_OTHER_WAY : piece->shown->use);
    }
    return true;
}

bool ways_choose(Reading *reading, Error *error)
{
    if (reading->pieces.len > 1 && reading->is_compared) {
        find_successors(reading);
        find_ways(reading, true);
        find_parts_of_wholes(reading);
        bool has_ways = false;
        VEC_EACH (piece, &reading->pieces)
            has_ways |= piece->way > 0;
        if (!has_ways)
            find_ways(reading, false);
    }
    if (reading->intake->paste->pick)
        return take_picked(reading, error);
    take_way(reading, first_way(reading));
    VEC_EACH (piece, &reading->pieces)
        piece->shown->is_choice |= piece->shown->use == USE_BEFORE;
    return true;
}
