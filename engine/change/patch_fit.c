#include "engine/change/patch_fit.h"

#include "engine/base/text.h"
#include "engine/lang/intake/lines.h"

#include <sys/param.h>

/* A step of work is to compare a line, or to pass over so many bytes. */
enum { MOST_WORK = 100 * 1000 * 1000, COMPARED_A_STEP = 256, READ_A_STEP = 2, SPLIT_STEPS = 4 };
enum { MOST_NAMED = 4 };

/* Codex looks for lines in each of these ways in turn. */
typedef enum { EXACT, RIGHT_TRIMMED, TRIMMED, PLAIN_PUNCTUATION, LENIENCY_COUNT } Leniency;

typedef struct {
    Bytes forms[LENIENCY_COUNT];
    const char *ending;
    size_t number; /* with `sign`, of one in a hunk */
    char sign;
    bool is_removed;
    VEC(HunkLine) added; /* before it */
} Line;

typedef VEC(Line) Lines;
typedef VEC(size_t) Matches;

typedef struct {
    Arena *arena;
    Patch *patch;
    PatchFit way;
    bool is_codex; /* the patch's form is */
    /* Two more follow them, for what is added at the end, and for what Codex puts after that. */
    Lines lines;
    const char *ending;
    size_t cursor;       /* the hunks so far lie before it */
    long shift, growth;  /* how far the last one was from its number; how many lines they add */
    VEC(Bytes) headings; /* of the next one */
} Fitting;

static char plain_form(int32_t code)
{
    static const struct {
        int32_t first, last;
        char plain;
    } ranges[] = {{0x2010, 0x2015, '-'}, {0x2212, 0x2212, '-'}, {0x2018, 0x201b, '\''},
                  {0x201c, 0x201f, '"'}, {0xa0, 0xa0, ' '},     {0x2002, 0x200a, ' '},
                  {0x202f, 0x202f, ' '}, {0x205f, 0x205f, ' '}, {0x3000, 0x3000, ' '}};
    for (size_t at = 0; code > 0x7f && at < ARRAY_LEN(ranges); at++)
        if (code >= ranges[at].first && code <= ranges[at].last)
            return ranges[at].plain;
    return 0;
}

static Line line_of(const Fitting *fitting, Bytes text, const char *ending)
{
    Line line = {{text, patch_right_trimmed(text), patch_trimmed(text)}, ending};
    Bytes rest = line.forms[TRIMMED];
    char *plain = arena_alloc(fitting->arena, fitting->way == FIT_AS_CODEX ? rest.size : 1);
    size_t used = 0;
    int32_t code;
    for (size_t step; fitting->way == FIT_AS_CODEX && rest.size; rest = line_skip(rest, step)) {
        step = text_next(rest, &code);
        if (!(plain[used] = plain_form(code)))
            memcpy(plain + used, rest.data, step);
        used += plain_form(code) ? 1 : step;
    }
    line.forms[PLAIN_PUNCTUATION] = (Bytes){plain, used};
    return line;
}

static bool spend(Fitting *fitting, size_t work)
{
    return (fitting->patch->work += (long)work) < MOST_WORK;
}

/* For Codex, a carriage return by itself ends a line too. */
static bool split(Fitting *fitting, Bytes text)
{
    Lines *lines = &fitting->lines;
    bool goes_on = spend(fitting, text.size / READ_A_STEP);
    while (goes_on && text.size && lines->len < PATCH_MOST_LINES) {
        const char *end = fitting->way == FIT_AS_CODEX ? strpbrk(text.data, "\r\n")
                                                       : memchr(text.data, '\n', text.size);
        Bytes line = {text.data, end ? (size_t)(end - text.data) : text.size};
        text = line_skip(text, line.size);
        if (text.size && line_ends(line, "\r"))
            text = (Bytes){line.data + --line.size, text.size + 1};
        const char *ending = line_take(&text, "\r\n") ? "\r\n"
                             : line_take(&text, "\r") ? "\r"
                             : line_take(&text, "\n") ? "\n"
                                                      : "";
        VEC_PUSH(fitting->arena, lines, line_of(fitting, line, ending));
        goes_on = spend(fitting, SPLIT_STEPS);
    }
    fitting->ending = lines->len && *lines->items->ending ? lines->items->ending : "\n";
    for (int more = 0; more < 2; more++)
        VEC_PUSH(fitting->arena, lines, (Line){.ending = ""});
    lines->len -= 2;
    return !text.size;
}

/* The lines of the hunk that have not this sign. */
static Lines side_of(const Fitting *fitting, const Hunk *hunk, char without)
{
    Lines side = {0};
    VEC_EACH (each, &hunk->lines)
        if (each->sign != without) {
            Line line = line_of(fitting, each->text, each->ending);
            line.sign = each->sign;
            line.number = each->number;
            VEC_PUSH(fitting->arena, &side, line);
        }
    return side;
}

/* How many of the wanted lines stand there. Context that lost its sign has lost a space. */
static size_t count_same(Fitting *fitting, const Lines *wanted, size_t place, Leniency form)
{
    size_t same = 0;
    for (; same < wanted->len && place + same < fitting->lines.len; same++) {
        const Line *line = &wanted->items[same];
        Bytes there = fitting->lines.items[place + same].forms[form];
        if (fitting->way == FIT_SURELY && line->sign == ' ' &&
            there.size == line->forms[form].size + 1)
            line_take(&there, " ");
        if (!spend(fitting, 1 + there.size / COMPARED_A_STEP) ||
            !bytes_equal(there, line->forms[form]))
            break;
    }
    return same;
}

static bool stands_at(Fitting *fitting, const Lines *wanted, size_t place)
{
    return place <= fitting->lines.len &&
           count_same(fitting, wanted, place, RIGHT_TRIMMED) == wanted->len;
}

/* Added lines end as the file's do, unless the hunk shows that it knows how that is. Gives false if
 * another hunk has changed the same place. */
static bool mark(Fitting *fitting, const Hunk *hunk, const Lines *old, size_t place)
{
    Line *line = &fitting->lines.items[place], *end = line + old->len;
    bool is_apart = true, knows = fitting->way == FIT_SURELY && (old->len || hunk->is_counted);
    for (size_t at = 0; at < old->len; at++)
        knows &= text_equal(line[at].ending, old->items[at].ending);
    const char *ending =
        fitting->way == FIT_SURELY && *line->ending ? line->ending : fitting->ending;
    VEC_EACH (each, &hunk->lines) {
        if (each->sign != '+' && line == end)
            continue;
        if (each->sign == '+') {
            HunkLine added = *each;
            added.ending = knows || !*each->ending ? each->ending : ending;
            is_apart &= !line->added.len || (each > hunk->lines.items && each[-1].sign == '+');
            VEC_PUSH(fitting->arena, &line->added, added);
        } else {
            is_apart &= each->sign == ' ' || !line->is_removed;
            line++->is_removed |= each->sign == '-';
        }
        fitting->growth += (each->sign == '+') - (each->sign == '-');
        if (each->sign != ' ' && fitting->way == FIT_SURELY)
            fitting->cursor = (size_t)(line - fitting->lines.items);
    }
    return is_apart;
}

static bool seek_as_codex(Fitting *fitting, const Lines *wanted, bool at_end)
{
    if (!wanted->len || wanted->len > fitting->lines.len)
        return !wanted->len;
    size_t last = fitting->lines.len - wanted->len;
    for (Leniency form = 0; form < LENIENCY_COUNT; form++)
        for (size_t at = at_end && last > fitting->cursor ? last : fitting->cursor; at <= last;
             at++)
            if (count_same(fitting, wanted, at, form) == wanted->len) {
                fitting->cursor = at;
                return true;
            }
    return false;
}

/* Each of the two gives why the hunk is refused, or NULL. */
static const char *fit_as_codex(Fitting *fitting, const Hunk *hunk)
{
    static const char missing[] = "has lines that were not found in the file";
    if (hunk->header.size) {
        Line heading = line_of(fitting, line_skip(hunk->header, 1), "");
        if (!seek_as_codex(fitting, &(Lines){&heading, 1}, false))
            return missing;
        fitting->cursor++;
    }
    Lines old = side_of(fitting, hunk, '+');
    /* Lines with nothing to place them by go at the end, whatever the heading. */
    size_t place = fitting->lines.len + 1;
    if (old.len) {
        /* A last empty line may stand for the file's last line end. */
        if (!seek_as_codex(fitting, &old, hunk->at_end) &&
            (old.items[--old.len].forms[EXACT].size || !seek_as_codex(fitting, &old, hunk->at_end)))
            return missing;
        place = fitting->cursor;
        fitting->cursor += old.len;
    }
    mark(fitting, hunk, &old, place);
    return NULL;
}

static bool is_heading(const Line *line, Bytes heading)
{
    Bytes text = line->forms[TRIMMED];
    return text.size >= heading.size && bytes_equal((Bytes){text.data, heading.size}, heading);
}

/* Whether each heading is this line, the one before it, or one that it is indented under. */
static bool is_under_headings(Fitting *fitting, size_t place)
{
    size_t left = fitting->headings.len, indent = SIZE_MAX;
    for (size_t at = place + 1; left && indent && at-- && spend(fitting, 1);) {
        const Line *line = &fitting->lines.items[at];
        size_t its = (size_t)(line->forms[TRIMMED].data - line->forms[EXACT].data);
        if (!line->forms[TRIMMED].size || its >= indent)
            continue;
        indent = at < place ? its : indent;
        left -= is_heading(line, fitting->headings.items[left - 1]);
    }
    return !left;
}

static bool is_in_order(Fitting *fitting, size_t place)
{
    return place >= fitting->cursor;
}

/* Keeps those that pass, if any do. */
static void narrow(Fitting *fitting, Matches *places, size_t lead,
                   bool (*passes)(Fitting *, size_t))
{
    size_t kept = 0;
    VEC_EACH (place, places)
        if (places->len > 1 && passes(fitting, *place + lead))
            places->items[kept++] = *place;
    places->len = kept ? kept : places->len;
}

/* In Codex's form, a hunk never lies before its heading. */
static size_t first_place(Fitting *fitting)
{
    for (size_t at = 0; fitting->is_codex && fitting->headings.len && at < fitting->lines.len; at++)
        if (!spend(fitting, 1) || is_heading(&fitting->lines.items[at], *fitting->headings.items))
            return at;
    return 0;
}

static const char *find_only_place(Fitting *fitting, const Hunk *hunk, const Lines *old,
                                   size_t *place)
{
    Arena *arena = fitting->arena;
    size_t size = fitting->lines.len, most = 0, lead = 0;
    *place = size;
    if (!old->len)
        return !size || hunk->at_end || (fitting->is_codex && !fitting->headings.len)
                   ? NULL
                   : "is ambiguous: it has no line of the file to place it by";
    Matches places = {0};
    for (size_t at = hunk->at_end && size > old->len ? size - old->len : first_place(fitting);
         at < size && spend(fitting, 0); at++) {
        size_t same = count_same(fitting, old, at, RIGHT_TRIMMED);
        most = MAX(same, most);
        if (same == old->len)
            VEC_PUSH(arena, &places, at);
    }
    if (!places.len) {
        Lines new = side_of(fitting, hunk, '-');
        new.len -= hunk->blanks;
        for (size_t at = 0; new.len > 1 && at < size &&spend(fitting, 0); at++)
            if (stands_at(fitting, &new, at))
                return "matches nowhere, and the file already has what it would leave";
        return arena_printf(arena,
                            "matches nowhere: the file differs from line %zu of the patch on",
                            old->items[most].number);
    }
    while (hunk->lines.items[lead].sign == ' ')
        lead++;
    narrow(fitting, &places, 0, is_under_headings);
    narrow(fitting, &places, lead, is_in_order);
    *place = *places.items;
    Strings numbers = {0};
    VEC_EACH (each, &places)
        VEC_PUSH(arena, &numbers,
                 numbers.len < MOST_NAMED ? arena_printf(arena, "%zu", *each + 1) : "");
    return places.len == 1 ? NULL
                           : arena_printf(arena, "is ambiguous: it matches at lines %s",
                                          text_some_of(arena, numbers, MOST_NAMED));
}

/* A hunk that only adds to one side of its context would fit a second time. */
static bool is_there_already(Fitting *fitting, const Hunk *hunk, const Lines *old, size_t place)
{
    Lines new = side_of(fitting, hunk, '-');
    if (!old->len || new.len <= old->len || new.len != hunk->lines.len)
        return false;
    return (new.items[new.len - 1].sign == '+' && stands_at(fitting, &new, place)) ||
           (new.items->sign == '+' &&
            place + old->len >= new.len &&stands_at(fitting, &new, place + old->len - new.len));
}

static const char *fit_surely(Fitting *fitting, const Hunk *hunk)
{
    if (hunk->heading.size)
        VEC_PUSH(fitting->arena, &fitting->headings, hunk->heading);
    bool changes = false;
    VEC_EACH (line, &hunk->lines)
        changes |= line->sign != ' ';
    if (!changes) {
        fitting->headings.len = hunk->lines.len ? 0 : fitting->headings.len;
        return NULL;
    }
    Lines old = side_of(fitting, hunk, '+');
    size_t place = (size_t)(hunk->start + fitting->shift);
    /* With no lines to check them by, numbers must agree with each other. */
    bool is_there =
        hunk->is_counted && stands_at(fitting, &old, place) &&
        (!hunk->at_end || place + old.len == fitting->lines.len) &&
        (old.len || (!fitting->shift && hunk->becomes == hunk->start + fitting->growth));
    if (!is_there && old.len)
        old.len -= hunk->blanks;
    const char *why = is_there ? NULL : find_only_place(fitting, hunk, &old, &place);
    if (why)
        return why;
    fitting->shift = hunk->is_counted ? (long)place - hunk->start : fitting->shift;
    fitting->headings.len = 0;
    if (is_there_already(fitting, hunk, &old, place))
        return "adds what the file already has there";
    return mark(fitting, hunk, &old, place) ? NULL : "changes what an earlier hunk changes";
}

/* Only the last line can lack an ending, and for Codex not even that. */
static void write_out(const Fitting *fitting, Buf *after)
{
    const char *owed = "";
    for (size_t at = 0; at < fitting->lines.len + 2; at++) {
        Line *line = &fitting->lines.items[at];
        bool stays = at < fitting->lines.len && !line->is_removed;
        for (size_t each = 0; each < line->added.len + stays; each++) {
            HunkLine out = each < line->added.len
                               ? line->added.items[each]
                               : (HunkLine){' ', line->forms[EXACT], line->ending};
            buf_add_text(after, owed);
            buf_add(after, out.text.data, out.text.size);
            buf_add_text(after, out.ending);
            owed = *out.ending ? "" : fitting->ending;
        }
    }
    buf_add_text(after, fitting->way == FIT_AS_CODEX ? owed : "");
}

/* A model does not see the mark that a file may begin with. */
static bool shows_mark(const FilePatch *file)
{
    VEC_EACH (hunk, &file->hunks)
        VEC_EACH (line, &hunk->lines)
            if (line_starts(line->text, BYTE_ORDER_MARK))
                return true;
    return file->kind == PATCH_DELETE;
}

bool patch_fit(Patch *patch, const FilePatch *file, PatchFit way, Bytes before, Buf *after,
               Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Fitting fitting = {&arena, patch, way, file->form == PATCH_CODEX};
    if (way == FIT_SURELY && !shows_mark(file) && line_take(&before, BYTE_ORDER_MARK))
        buf_add_text(after, BYTE_ORDER_MARK);
    if (!split(&fitting, before) && spend(&fitting, 0))
        return error_set(error, "the file has more than %d lines", PATCH_MOST_LINES);
    for (size_t at = 0; at < file->hunks.len && spend(&fitting, 0); at++) {
        const Hunk *hunk = &file->hunks.items[at];
        const char *why = (way == FIT_SURELY ? fit_surely : fit_as_codex)(&fitting, hunk);
        if (why && spend(&fitting, 0))
            return error_set(error, "hunk %zu, at line %zu of the patch, %s", at + 1, hunk->number,
                             why);
    }
    write_out(&fitting, after);
    return spend(&fitting, 0) || error_set(error, "the patch takes too much work to place");
}
