/* The names that an answer gives its files: behind the fence, in a first comment, in the heading or
 * the sentence before the block, or in the sentence after it. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/reading.h"

/* Under the working folder, and not hidden. */
#define FILE_NAME                                                                                  \
    "((?:\\./)?+(?:\\w[\\w.-]{0,99}+/){0,9}+\\w[\\w.-]{0,99}\\.[A-Za-z][A-Za-z\\d]{0,4}+)"         \
    "(?![\\w/(-]|\\.\\w)"

enum { LONGEST_LINE = 2000 };

bool names_is_data(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && text_is_among(dot + 1, "csv tsv json jsonl yaml yml toml ini cfg conf txt xml "
                                         "html css md sql log dat");
}

static bool fits(const Piece *piece, const char *name)
{
    static const char *const synonyms[] = {"yaml yml",    "ini cfg conf", "json jsonl",
                                           "md markdown", "csv tsv",      "sql sqlite"};
    if (text_is_among(name, "Node.js node.js Express.js Vue.js Next.js Chart.js D3.js React.js"))
        return false;
    if (piece->language == &language_diff)
        return language_of_name(name) || names_is_data(name) || strchr(name, '/');
    /* Python under any other ending would be neither imported nor scanned. */
    if (piece->language == &language_python)
        return text_ends(name, ".py");
    if (piece->language)
        return language_of_name(name) == piece->language;
    const char *ending = strrchr(name, '.') + 1, *label = piece->part->label;
    bool is_same = text_equal(ending, label);
    for (size_t at = 0; at < ARRAY_LEN(synonyms); at++)
        is_same |= text_is_among(ending, synonyms[at]) && text_is_among(label, synonyms[at]);
    return piece->shown->use != USE_TREE &&
           (is_same || (piece->part->kind == BLOCK_TEXT && names_is_data(name)));
}

const char *names_in_comment(Arena *arena, Bytes line, const Piece *piece)
{
    static Pattern comment = {"^(?:#++|//|--|<!--|/\\*)[ =*#─-]*+(?i:(?:file ?(?:name|path|\\d)?|"
                              "path|save (?:this )?as):? ++)?`?" FILE_NAME
                              "`?(?:[ =*#─/>-]*+$| [-–—(]|:)"};
    const char *name = line.size > LONGEST_LINE ? NULL : pattern_group(arena, &comment, line);
    return name && fits(piece, name = path_normal(arena, name)) ? name : NULL;
}

/* A block is not the file that it imports or starts. */
static bool is_other_file(const Piece *piece, const char *name)
{
    if (piece->language == &language_shell)
        return !line_starts(piece->code, "#!") && line_has(piece->code, path_base(name));
    return files_imports(piece, name);
}

/* The one that follows a word such as "save"; or else, unless it `needs_cue`, the first. */
static const char *name_in_line(Arena *arena, Bytes line, const Piece *piece, bool needs_cue)
{
    static Pattern named = {"(?<![\\w./~-])" FILE_NAME};
    static Pattern cue = {"(?i)\\b(?:save\\b.{0,40}\\b(?:as|in|to)|named|called|create(?: a)?"
                          "(?: new)?(?: file)?|file(?:name)?)[ :*`\"'(]*+$"};
    static Pattern elsewhere = {
        "(?i)\\b(?:next to|beside|alongside|(?:folder|directory) as|imports?|uses?|using|calls?|"
        "run|runs|running|reads?|output of|tests? for|instead of)(?: the| your)?[ *`\"']*+$"};
    const char *first = NULL;
    if (line.size > LONGEST_LINE)
        return NULL;
    line = text_replace(arena, line, bytes_of("\\_"), "_");
    PatternMatch match;
    for (Bytes rest = line; pattern_take(&named, &rest, &match);) {
        const char *name = path_normal(arena, arena_text(arena, match.group[1]));
        Bytes before = line_before(line, match.group[0]);
        if (!fits(piece, name) || is_other_file(piece, name) || pattern_finds(&elsewhere, before))
            continue;
        if (pattern_finds(&cue, before))
            return name;
        first = first || needs_cue ? first : name;
    }
    return first;
}

/* "Save it as a.py" speaks of the block above it, unless it brings in the next. */
static bool speaks_of_last(Bytes line)
{
    static Pattern saves = {"(?i)\\bsave (?:this|it|that|the (?:above|code|script|file))\\b"};
    static Pattern leads = {"(?i)\\b(?:below|following)\\b|\\.[a-z]++\\W*:\\W*+$"};
    return line.size <= LONGEST_LINE && pattern_finds(&saves, line) && !pattern_finds(&leads, line);
}

static const char *name_of(Arena *arena, Piece *piece)
{
    const Block *part = piece->part;
    const char *name = name_in_line(arena, part->info, piece, false);
    Bytes rest = part->text, line = bytes_of("");
    while (line_next(&rest, &line) && line_starts(line, "#!"))
        continue;
    const char *commented = names_in_comment(arena, line, piece);
    /* Most data has no comments. */
    if (commented && !piece->language)
        piece->code = rest;
    name = name ? name : commented;
    name = name ? name : name_in_line(arena, piece->heading, piece, false);
    bool is_first = piece->shown->number == 1;
    if (!name && (is_first || !speaks_of_last(part->lead)))
        name = name_in_line(arena, part->lead, piece, false);
    Bytes section = piece->heading.size ? line_onward(part->prose, piece->heading) : part->prose;
    while (!name && piece->language && line_next(&section, &line))
        name = is_first || !speaks_of_last(line) ? name_in_line(arena, line, piece, true) : NULL;
    return name;
}

static const char *name_after(Reading *reading, const Piece *piece)
{
    const Block *end = reading->parts.items + reading->parts.len, *after = piece->part + 1;
    Bytes prose = after < end && after->place == PLACE_PROSE ? after->text : bytes_of("");
    Bytes rest = lines_find(
        text_replace(reading->intake->arena, prose, bytes_of(NO_BREAK_SPACE), " "), speaks_of_last);
    Bytes line = bytes_of("");
    line_next(&rest, &line);
    const char *name = name_in_line(reading->intake->arena, line, piece, true);
    VEC_EACH (other, &reading->pieces)
        if (text_equal(other->shown->name, name))
            return NULL;
    return name;
}

/* `from shapes import area` names the block that defines it, in a test, or if the answer speaks of
 * that file. */
static const char *name_by_import(Reading *reading, const Piece *piece)
{
    Arena *arena = reading->intake->arena;
    const Unit *unit;
    VEC_EACH (other, &reading->pieces)
        VEC_EACH (import, &other->imports) {
            if (other == piece || !strchr(*import, '/') ||
                !units_find(&piece->units, bytes_of(path_base(*import)), &unit))
                continue;
            const char *name = arena_printf(arena, "%s.py", path_folder(arena, *import));
            if (!is_other_file(piece, name) &&
                (line_has(other->code, "def test") || strstr(reading->answer->prose, name)))
                return name;
        }
    return NULL;
}

/* `sqlite3 app.db < migrate.sql` names the SQL before it, unless that file is there already. */
static const char *name_by_reader(Reading *reading, const Piece *piece)
{
    static Pattern named = {"(?<![\\w./~-])(?<!>)(?<!> )" FILE_NAME};
    Arena *arena = reading->intake->arena;
    PatternMatch match;
    VEC_EACH (code, &reading->pieces)
        for (Bytes rest = code->code;
             code > piece && code->language && pattern_take(&named, &rest, &match);) {
            const char *name = path_normal(arena, arena_text(arena, match.group[1]));
            bool is_free = text_ends(name, ".sql") && !reading_user_has(reading, name);
            VEC_EACH (other, &reading->pieces)
                is_free = is_free && !text_equal(other->shown->name, name);
            if (is_free)
                return name;
        }
    return NULL;
}

void names_give(Reading *reading)
{
    VEC_EACH (piece, &reading->pieces)
        piece->shown->name = name_of(reading->intake->arena, piece);
    VEC_EACH (piece, &reading->pieces) {
        if (!piece->shown->name && piece->language)
            piece->shown->name = name_after(reading, piece);
        if (!piece->shown->name && piece->language == &language_python &&
            piece->units.len <= MOST_COMPARED)
            piece->shown->name = name_by_import(reading, piece);
        if (!piece->shown->name && text_is_among(piece->part->label, "sql sqlite"))
            piece->shown->name = name_by_reader(reading, piece);
    }
}
