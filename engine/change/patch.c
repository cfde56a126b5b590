#include "engine/change/patch.h"

#include "engine/base/text.h"
#include "engine/lang/intake/lines.h"

#include <sys/stat.h>
#include <utf8proc.h>

#define COMMIT_START "(?:From|commit) [0-9a-f]{40}|Subject: \\[PATCH"
#define FENCE "(?:```|~~~)"
#define DIFF_LABEL "(?i:u?diff|patch)"

enum { MOST_STEPS = 20 };

typedef struct {
    Arena *arena;
    Patch *patch;
    Error *error;
    VEC(Bytes) lines; /* with their carriage returns */
    size_t at;
    bool failed;
    bool in_file;       /* a hunk here would be the last file's */
    bool in_mail;       /* or in a log, where all but the diffs is a message */
    bool begins_commit; /* the next file does */
    size_t fence;       /* the line that opened the present block, from 1; or 0 */
    size_t files;       /* how many there were then */
} PatchReader;

static bool is_space(int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);
    return (code >= '\t' && code <= '\r') || code == 0x85 || category == UTF8PROC_CATEGORY_ZS ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

Bytes patch_right_trimmed(Bytes line)
{
    size_t end = 0;
    int32_t code;
    for (size_t at = 0; at < line.size;) {
        at += text_next(line_skip(line, at), &code);
        end = code >= 0 && is_space(code) ? end : at;
    }
    return (Bytes){line.data, end};
}

Bytes patch_trimmed(Bytes line)
{
    int32_t code;
    for (size_t step; line.size && (step = text_next(line, &code)) && code >= 0 && is_space(code);)
        line = line_skip(line, step);
    return patch_right_trimmed(line);
}

/* The first fault is the one that is told. */
static void fail(PatchReader *reader, size_t at, const char *what)
{
    if (!reader->failed)
        error_set(reader->error, "line %zu of the patch %s", at + 1, what);
    reader->failed = true;
}

/* Without a carriage return; and empty past the end. */
static Bytes line_at(const PatchReader *reader, size_t at)
{
    Bytes line = at < reader->lines.len ? reader->lines.items[at] : bytes_of("");
    line.size -= line_ends(line, "\r");
    return line;
}

/* The quoted name that `rest` begins with, in C's escapes. */
static Bytes unquoted(Arena *arena, Bytes rest)
{
    enum { OCTAL = 8, OCTAL_DIGITS = 3 };
    static const char letters[] = "abtnvfr";
    char *name = arena_alloc(arena, rest.size);
    size_t size = 0;
    for (rest = line_skip(rest, 1); rest.size && *rest.data != '"'; size++) {
        bool escaped = rest.size > 1 && line_take(&rest, "\\");
        size_t digits = 0;
        for (; escaped && digits < OCTAL_DIGITS && line_starts_with_any(rest, "01234567");
             digits++) {
            name[size] = (char)(name[size] * OCTAL + *rest.data - '0');
            rest = line_skip(rest, 1);
        }
        if (digits)
            continue;
        const char *letter = escaped && *rest.data ? strchr(letters, *rest.data) : NULL;
        name[size] = (char)(letter ? '\a' + (letter - letters) : *rest.data);
        rest = line_skip(rest, 1);
    }
    return (Bytes){name, size};
}

static const char *name_of(PatchReader *reader, Bytes name)
{
    name = line_starts(name, "\"") ? unquoted(reader->arena, name) : name;
    if (memchr(name.data, '\0', name.size))
        fail(reader, reader->at, "has a NUL in a file's name");
    return arena_text(reader->arena, name);
}

static FilePatch *add_file(PatchReader *reader, FilePatch file)
{
    file.begins_commit = reader->begins_commit;
    reader->begins_commit = false;
    reader->in_file = true;
    VEC_PUSH(reader->arena, &reader->patch->files, file);
    return &reader->patch->files.items[reader->patch->files.len - 1];
}

/* Hunks */

/* Takes its @@ line, if it has one. Gives the counts, or -1. */
static Hunk begin_hunk(PatchReader *reader, long counts[2])
{
    static Pattern numbers = {
        "^ *+-(\\d{1,9}+)(?:,(\\d{1,9}+))? ++\\+(\\d{1,9}+)(?:,(\\d{1,9}+))?"};
    static Pattern rest_of_numbers = {"^[^@]{0,64}+@@"};
    Hunk hunk = {.number = reader->at + 1,
                 .header = patch_right_trimmed(line_at(reader, reader->at))};
    if (line_take(&hunk.header, "@@"))
        reader->at++;
    else
        hunk.header.size = 0;
    Bytes rest = hunk.header;
    PatternMatch match;
    counts[0] = counts[1] = -1;
    long *starts[] = {&hunk.start, &hunk.becomes};
    bool has_numbers = pattern_take(&numbers, &rest, &match);
    for (size_t side = 0; has_numbers && side < 2; side++) {
        const Bytes *group = &match.group[1 + 2 * side];
        counts[side] = group[1].size ? strtol(group[1].data, NULL, 10) : 1;
        *starts[side] = strtol(group->data, NULL, 10) - (counts[side] > 0);
    }
    pattern_take(&rest_of_numbers, &rest, NULL);
    hunk.heading = patch_trimmed(rest);
    return hunk;
}

/* With `plain`, a carriage return is the diff's own, and not the file's. */
static void take_line(PatchReader *reader, Hunk *hunk, bool plain)
{
    Bytes line = reader->lines.items[reader->at++];
    line.size -= plain && line_ends(line, "\r");
    if (line_starts(line, "\\ ") && hunk->lines.len) {
        HunkLine *last = &hunk->lines.items[hunk->lines.len - 1];
        last->text.size += *last->ending == '\r';
        last->ending = "";
        hunk->at_end |= last->sign != '+';
        return;
    }
    bool has_return = !plain && line_ends(line, "\r"), has_sign = line_starts_with_any(line, " +-");
    line.size -= has_return;
    hunk->blanks = line.size ? 0 : hunk->blanks + 1;
    VEC_PUSH(reader->arena, &hunk->lines,
             (HunkLine){has_sign ? *line.data : ' ', line_skip(line, has_sign),
                        has_return ? "\r\n" : "\n", reader->at});
}

/* A new file has no context, so an empty line amid its own has lost its sign. */
static void add_hunk(PatchReader *reader, FilePatch *file, Hunk hunk)
{
    for (size_t at = 0; file->kind == PATCH_ADD && at + hunk.blanks < hunk.lines.len; at++)
        if (hunk.lines.items[at].sign == ' ' && !hunk.lines.items[at].text.size)
            hunk.lines.items[at].sign = '+';
    VEC_PUSH(reader->arena, &file->hunks, hunk);
}

static bool has_names_at(const PatchReader *reader, size_t at)
{
    return line_starts(line_at(reader, at), "--- ") && line_starts(line_at(reader, at + 1), "+++ ");
}

/* Where the hunk ends by these counts, or 0 if they cannot be right. Counts that are one too high
 * would take in the next file's names. */
static size_t counted_end(const PatchReader *reader, long old, long new)
{
    static Pattern names = {
        "^--- (?:[^/\\s]*+/)?(\\S++)[^\\n]*+\\n\\+{3} (?:[^/\\s]*+/)?\\1(?!\\S)|"
        "(?:^---|\\n\\+{3}) /dev/null"};
    size_t at = reader->at;
    for (; (old > 0 || new > 0) && at < reader->lines.len; at++) {
        Bytes line = line_at(reader, at);
        if ((line.size && !line_starts_with_any(line, " +-\\")) ||
            (has_names_at(reader, at) && line_starts(line_at(reader, at + 2), "@@") &&
             pattern_finds(&names, line_before(line, line_at(reader, at + 2)))))
            return 0;
        old -= !line_starts_with_any(line, "+\\");
        new -= !line_starts_with_any(line, "-\\");
    }
    return old || new ? 0 : at + line_starts(line_at(reader, at), "\\ ");
}

static bool ends_hunk(const PatchReader *reader, size_t at)
{
    static Pattern next = {
        "^(?:@@|diff |\\*\\*\\* (?:Begin|End) Patch|\\.\\.\\.$|Binary files |" FENCE
        "|" COMMIT_START ")"};
    Bytes line = line_at(reader, at);
    bool is_signature = line_is(line, "-- ") || line_is(line, "--");
    return at == reader->lines.len || has_names_at(reader, at) ||
           (reader->in_mail && is_signature) ||
           (!line_starts_with_any(line, " +-") && pattern_finds(&next, line));
}

/* Prose has lists and rules. */
static bool is_change(Bytes line, bool may_be_prose)
{
    static Pattern prose = {"^(?:- (?:[\\w`\\[]|\\*\\*)|-{3,}+\\s*+$)"};
    return line_starts_with_any(line, "+-") && !(may_be_prose && pattern_finds(&prose, line));
}

/* Counts only say how far a hunk surely goes. No change after that is dropped: what stands between
 * has to be context. */
static void read_hunk(PatchReader *reader, FilePatch *file)
{
    bool plain = line_ends(reader->lines.items[reader->at - 1], "\r") &&
                 line_ends(reader->lines.items[reader->at], "\r");
    long counts[2];
    Hunk hunk = begin_hunk(reader, counts);
    size_t counted = counted_end(reader, counts[0], counts[1]),
           end = counted ? counted : reader->at;
    bool in_prose = false, takes_all = reader->fence && file->kind == PATCH_ADD;
    for (size_t at = end; !ends_hunk(reader, at); at++) {
        Bytes line = line_at(reader, at);
        in_prose |= line.size ? !line_starts_with_any(line, " +-\\") : at == counted;
        in_prose &= !is_change(line, !reader->fence);
        end = line.size && (takes_all || !in_prose) ? at + 1 : end;
    }
    hunk.is_counted = end == counted;
    while (reader->at < end)
        take_line(reader, &hunk, plain);
    add_hunk(reader, file, hunk);
}

/* Names */

/* `is_absent` is for /dev/null, and for the time that `diff -N` gives a file that is not there. */
static const char *take_name(PatchReader *reader, bool *is_absent)
{
    static Pattern stamp = {"\\t.*| \\d{4}-\\d\\d-\\d\\d \\d\\d:.*"};
    static Pattern epoch = {"^\\s(?:1970-01-01|1969-12-31) \\d\\d:\\d\\d:00(?:\\.0++)? "};
    Bytes line = line_skip(line_at(reader, reader->at), strlen("--- ")), rest = line;
    PatternMatch match;
    bool has_stamp = pattern_take(&stamp, &rest, &match);
    line = has_stamp ? line_before(line, match.group[0]) : line;
    const char *name = name_of(
        reader, has_stamp && line_starts(match.group[0], "\t") ? line : patch_trimmed(line));
    *is_absent = has_stamp && pattern_finds(&epoch, match.group[0]);
    reader->at++;
    return text_equal(name, "/dev/null") ? NULL : name;
}

static bool has_prefix(const char *name)
{
    return text_starts(name, "a/") || text_starts(name, "b/");
}

/* Two names after a/ and b/ are a rename, unless one is the other with a suffix. */
static FilePatch read_names(PatchReader *reader)
{
    static Pattern from_nothing = {"^@@ -0,0 "}, to_nothing = {"^@@ -[\\d,]++ \\+0,0 "};
    bool old_absent, new_absent;
    const char *old = take_name(reader, &old_absent), *new = take_name(reader, &new_absent);
    Bytes header = line_at(reader, reader->at);
    FilePatch file = {.old = old ? old : text_or_empty(new), .new = new ? new : text_or_empty(old)};
    bool are_prefixed = has_prefix(file.old) && has_prefix(file.new);
    file.old += are_prefixed ? strlen("a/") : 0;
    file.new += are_prefixed ? strlen("b/") : 0;
    if (!old || (old_absent && pattern_finds(&from_nothing, header)))
        file.kind = PATCH_ADD;
    else if (!new || (new_absent && pattern_finds(&to_nothing, header)))
        file.kind = PATCH_DELETE;
    else if (are_prefixed && !text_starts(file.old, file.new) && !text_starts(file.new, file.old))
        file.kind = PATCH_RENAME;
    return file;
}

/* Names may hold spaces, so only one that stands there twice can be told. Otherwise NULL. */
static const char *name_in_git_line(PatchReader *reader, Bytes both)
{
    size_t half = both.size / 2;
    if (!half || both.data[half] != ' ')
        return NULL;
    const char *old = name_of(reader, (Bytes){both.data, half});
    const char *new = name_of(reader, line_skip(both, half + 1));
    if (text_equal(old, new))
        return old;
    const char *name = strchr(new, '/');
    return name && text_equal(strchr(old, '/'), name) ? name + 1 : NULL;
}

static bool take_git_field(PatchReader *reader, FilePatch *file)
{
    enum { FIELD = 1, VALUE, OCTAL = 8 };
    static Pattern field = {
        "^(old mode|new mode|(?:new|deleted) file mode|(?:rename|copy) (?:from|to)|"
        "(?:dis)?similarity index|index \\S*+) ?(.*)"};
    Bytes line = line_at(reader, reader->at);
    PatternMatch match;
    if (!pattern_take(&field, &line, &match))
        return false;
    Bytes name = match.group[FIELD];
    const char *value = name_of(reader, match.group[VALUE]);
    if (line_ends(name, " from") || line_ends(name, " to")) {
        file->kind = line_starts(name, "copy") ? PATCH_COPY : PATCH_RENAME;
        *(line_ends(name, " to") ? &file->new : &file->old) = value;
    } else if (!line_has(name, "similarity") && *value) {
        mode_t mode = (mode_t)strtoul(value, NULL, OCTAL);
        if (!S_ISREG(mode) && !S_ISLNK(mode))
            fail(reader, reader->at, "is of a submodule, or has a mode that no file has");
        *(line_starts(name, "new") ? &file->new_mode : &file->old_mode) = mode;
    }
    if (line_has(name, " file "))
        file->kind = line_starts(name, "new") ? PATCH_ADD : PATCH_DELETE;
    reader->at++;
    return true;
}

static void read_git_header(PatchReader *reader, Bytes names)
{
    size_t first = reader->at;
    FilePatch file = {PATCH_GIT};
    file.old = file.new = name_in_git_line(reader, names);
    for (reader->at++; take_git_field(reader, &file);)
        continue;
    size_t after = reader->at;
    if (has_names_at(reader, after)) {
        FilePatch named = read_names(reader);
        /* Those of another file begin a change of their own. */
        if (file.new && !text_ends(named.new, file.new) && !text_ends(file.new, named.new))
            reader->at = after;
        else if (!file.kind && !(file.new &&named.kind == PATCH_RENAME))
            file.kind = named.kind;
        file.old = file.old ? file.old : named.old;
        file.new = file.new ? file.new : named.new;
    }
    if (file.old && file.new)
        add_file(reader, file);
    else
        fail(reader, first, "does not make clear which file it means");
}

/* Codex's form */

static bool take_marker(PatchReader *reader, const char *marker, const char **name)
{
    Bytes line = patch_trimmed(line_at(reader, reader->at));
    if (!line_take(&line, marker))
        return false;
    if (name)
        *name = line_starts(line, "\"") ? arena_text(reader->arena, line) : name_of(reader, line);
    reader->at++;
    return true;
}

static void read_codex_hunks(PatchReader *reader, FilePatch *file, size_t end)
{
    const char *signs = file->kind == PATCH_ADD ? "+" : " +-";
    for (size_t start = 0; start < reader->at && reader->at < end;) {
        start = reader->at;
        Hunk hunk = begin_hunk(reader, (long[2]){0});
        for (Bytes line; reader->at < end && (!(line = line_at(reader, reader->at)).size ||
                                              line_starts_with_any(line, signs));)
            take_line(reader, &hunk, true);
        hunk.at_end = reader->at < end && take_marker(reader, "*** End of File", NULL);
        while (hunk.at_end && reader->at < end && !patch_trimmed(line_at(reader, reader->at)).size)
            reader->at++;
        if (start < reader->at)
            add_hunk(reader, file, hunk);
    }
}

/* An indented last line counts only where there is no other, since it could be context. */
static size_t codex_end(const PatchReader *reader)
{
    size_t end = 0;
    for (size_t at = reader->at; at < reader->lines.len; at++) {
        end = line_is(patch_trimmed(line_at(reader, at)), "*** End Patch") ? at : end;
        if (end == at && line_starts(line_at(reader, at), "*"))
            break;
    }
    return end;
}

static void read_codex(PatchReader *reader)
{
    size_t end = codex_end(reader);
    if (!end) {
        fail(reader, reader->at - 1, "begins what no `*** End Patch` ends, so it may be cut off");
        end = reader->lines.len;
    }
    take_marker(reader, "*** Environment ID:", NULL);
    while (reader->at < end) {
        FilePatch file = {PATCH_CODEX};
        reader->begins_commit = true;
        if (take_marker(reader, "*** Add File: ", &file.old))
            file.kind = PATCH_ADD;
        else if (take_marker(reader, "*** Delete File: ", &file.old))
            file.kind = PATCH_DELETE;
        else if (!take_marker(reader, "*** Update File: ", &file.old)) {
            if (patch_trimmed(line_at(reader, reader->at++)).size)
                fail(reader, reader->at - 1, "is neither a file's heading nor a change");
            continue;
        }
        file.new = file.old;
        if (!file.kind && line_starts(line_at(reader, reader->at), "*") &&
            take_marker(reader, "*** Move to: ", &file.new))
            file.kind = PATCH_RENAME;
        read_codex_hunks(reader, add_file(reader, file), file.kind == PATCH_DELETE ? 0 : end);
    }
    reader->at = end + 1;
    reader->in_file = false;
}

/* What stands around the changes */

/* The lines of a block in a list or a quotation lose the margin that its fence has. */
static void pass_fence(PatchReader *reader, Bytes margin)
{
    static Pattern fence = {"^" FENCE};
    Patch *patch = reader->patch;
    if (reader->fence && reader->files == patch->files.len && patch->steps.len < MOST_STEPS)
        strings_printf(reader->arena, &patch->steps,
                       "Left out the block at line %zu, which is no diff.", reader->fence);
    reader->at++;
    reader->fence = reader->fence ? 0 : reader->at;
    reader->files = patch->files.len;
    reader->in_file = false;
    for (size_t at = reader->at; reader->fence && margin.size && at < reader->lines.len; at++) {
        Bytes *line = &reader->lines.items[at];
        size_t same = 0;
        while (same < margin.size && same < line->size && line->data[same] == margin.data[same])
            same++;
        if (same < margin.size && same < line_at(reader, at).size)
            break;
        *line = line_skip(*line, same);
        if (pattern_finds(&fence, *line))
            break;
    }
}

/* No change is passed over, since a hunk may have been taken to end too early. */
static void pass_other_line(PatchReader *reader, Bytes line)
{
    static Pattern commit = {"^(?:" COMMIT_START ")"}, of_diff = {FENCE " *+" DIFF_LABEL};
    static Pattern not_text = {"^(?:Binary files .* differ|GIT binary patch)$"};
    static Pattern unknown = {"^(?:diff --(?:cc|combined) |\\*{15}$|\\*\\*\\* \\w++ File: )"};
    bool in_diff = reader->fence && pattern_finds(&of_diff, line_at(reader, reader->fence - 1));
    if (pattern_finds(&commit, line)) {
        reader->in_mail = reader->begins_commit = true;
        reader->in_file = false;
    } else if (pattern_finds(&not_text, line))
        fail(reader, reader->at,
             "changes a file that is not text; rehearse `git apply` with it, or leave that file "
             "out");
    else if (pattern_finds(&unknown, line))
        fail(reader, reader->at, "is of a form that cannot be read; make the patch with `diff -u`");
    else if (!reader->in_mail &&
             (line_starts(line, "@@") ||
              ((in_diff || reader->patch->files.len) && is_change(line, !in_diff))))
        fail(reader, reader->at,
             "looks like a change, but to no named file; put `--- a/FILE` and `+++ b/FILE` before "
             "it, or leave it out");
    reader->at++;
}

/* A file's first hunk may lack its @@, and `...` may stand for a later one's. */
static bool opens_hunk(PatchReader *reader, const FilePatch *file, Bytes line)
{
    reader->at += line_is(line, "...") && !ends_hunk(reader, reader->at + 1);
    return !line_starts(line, "@@@") &&
           (line_starts(line, "@@") ||
            ((line_is(line, "...") || (!file->hunks.len && line_starts_with_any(line, " +-"))) &&
             !ends_hunk(reader, reader->at)));
}

static void read_next(PatchReader *reader)
{
    static Pattern fence = {"^([ \\t>]*+)" FENCE "[`~]*+[^`]*+$"};
    Bytes line = line_at(reader, reader->at), rest = line;
    FilePatch *file =
        reader->in_file ? &reader->patch->files.items[reader->patch->files.len - 1] : NULL;
    PatternMatch match;
    if (line_take(&rest, "diff --git "))
        read_git_header(reader, rest);
    else if (has_names_at(reader, reader->at))
        add_file(reader, read_names(reader));
    else if (take_marker(reader, "*** Begin Patch", NULL))
        read_codex(reader);
    else if (file && opens_hunk(reader, file, line))
        read_hunk(reader, file);
    else if (!reader->in_mail && pattern_take(&fence, &rest, &match))
        pass_fence(reader, match.group[1]);
    else
        pass_other_line(reader, line);
}

bool patch_read(Arena *arena, Bytes text, Patch *patch, Error *error)
{
    static Pattern thinking = {"^\\s*+<think(?:ing)?>.*?</think(?:ing)?>"};
    *patch = (Patch){0};
    PatchReader reader = {arena, patch, error};
    line_take(&text, BYTE_ORDER_MARK);
    Bytes answer = text;
    pattern_take(&thinking, &answer, NULL);
    for (Bytes line; line_next(&text, &line);) {
        if (reader.lines.len == PATCH_MOST_LINES)
            return error_set(error, "the patch has more than %d lines; split it", PATCH_MOST_LINES);
        reader.at += line.data < answer.data;
        VEC_PUSH(arena, &reader.lines, line);
    }
    while (reader.at < reader.lines.len)
        read_next(&reader);
    return !reader.failed &&
           (patch->files.len ||
            error_set(error, "the patch names no file; it needs `--- a/FILE` and `+++ b/FILE` "
                             "before its changes, as `diff -u` writes them without colour"));
}

bool patch_is_likely(Bytes text)
{
    static Pattern named = {"(?m)^(?:" BYTE_ORDER_MARK ")?+[ \\t>]*+(?:diff --git |\\*\\*\\* Begin "
                            "Patch|--- [^\\n]++\\n[ \\t>]*+\\+{3} )"};
    /* Also the forms that are only refused: coloured, with `diff -c`, and with no option. */
    static Pattern nameless = {"(?m)^(?:@@[ \\r\\n]|" FENCE DIFF_LABEL "|\\x1b\\[[\\d;]*+m@@ |"
                               "\\*{15}\\n\\*{3} \\d|\\d[\\d,]*+[acd]\\d[\\d,]*+\\n[<>] )"};
    static Pattern other_block = {"(?m)^[ \\t>]*+" FENCE "(?!" DIFF_LABEL ")\\w"};
    static Pattern mail = {"^(?:" COMMIT_START ")"};
    /* A here-document or a string of many lines, which the diff would be part of. */
    static Pattern quoting = {"(?m)(?<!apply_patch )(?<![<])<<-? ?['\"\\\\]?[A-Za-z_]|\"\"\"|'''|"
                              "[=(] ?[`'\"]\\\\?\\r?$"};
    Bytes rest = text;
    PatternMatch match;
    if (!pattern_take(&named, &rest, &match) &&
        (pattern_finds(&other_block, text) || !pattern_take(&nameless, &rest, &match)))
        return false;
    return pattern_finds(&mail, text) ||
           !pattern_finds(&quoting, line_before(text, match.group[0]));
}
