/* The program in a chat answer or a Markdown page. Each part of it is joined to the program, or is
 * left out because it cannot run, or is quoted as unchecked. */
#include "engine/base/text.h"
#include "engine/lang/intake/forms.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

#include <string.h>

enum { MOST_NESTING = 3, MARKDOWN_INDENT = 4, LEADING_WORDS = 6 };

typedef enum { PART_PROSE, PART_INFO, PART_BLOCK } PartKind;

typedef struct {
    PartKind kind;
    const char *label;
    Bytes text;
    Bytes lead; /* the last line of prose before it */
} Part;

typedef struct {
    Intake *intake;
    Reading reading;
    VEC(Part) parts;
    Buf program, unlabelled;
    size_t taken, prose_lines;
    bool began_as_code, has_python;
    const char *other; /* the first other language */
} Answer;

static Bytes last_filled(Bytes text, Bytes otherwise)
{
    for (Bytes line; line_next(&text, &line);)
        otherwise = line_trimmed(line).size ? line : otherwise;
    return otherwise;
}

static size_t count_openings(Bytes text)
{
    size_t count = 0;
    for (Bytes line; line_next(&text, &line);)
        count += blocks_is_opening(line);
    return count;
}

/* A block of Markdown holds blocks, and so does one that was not closed before the next. */
static bool holds_blocks(const Block *block)
{
    BlockKind language = block_kind_of(block->label);
    Bytes inner = lines_find(block->body, blocks_is_opening);
    return inner.size && language != BLOCK_PYTHON && language < BLOCK_DIFF &&
           line_starts(line_unindented(inner), "```") &&
           !lines_end_in_string(line_before(block->body, inner));
}

static void split(Answer *answer, Bytes text, int depth)
{
    Arena *arena = answer->intake->arena;
    Bytes prose = {text.data, 0}, line;
    for (Bytes rest = text; rest.size;) {
        Bytes start = rest;
        Block block;
        line_next(&rest, &line);
        /* A copy that starts in mid-block has a closing fence first. */
        if (!answer->parts.len && answer->began_as_code && line_is(line_trimmed(line), "```") &&
            count_openings(text) % 2) {
            VEC_PUSH(arena, &answer->parts, (Part){PART_PROSE, "", prose});
            prose = (Bytes){rest.data, 0};
            continue;
        }
        if (!blocks_take(answer->intake, &start, &block)) {
            prose = line_before(prose, rest);
            continue;
        }
        prose.size += block.before.size;
        VEC_PUSH(arena, &answer->parts, (Part){PART_PROSE, "", prose});
        if (block.info.size)
            VEC_PUSH(arena, &answer->parts, (Part){PART_INFO, "", block.info});
        if (depth < MOST_NESTING && holds_blocks(&block))
            split(answer, block.body, depth + 1);
        else
            VEC_PUSH(arena, &answer->parts,
                     (Part){PART_BLOCK, block.label, block.body, last_filled(prose, bytes_of(""))});
        rest = start;
        prose = (Bytes){rest.data, 0};
    }
    VEC_PUSH(arena, &answer->parts, (Part){PART_PROSE, "", prose});
}

static void add_code(Answer *answer, Bytes code)
{
    if (answer->program.size)
        buf_add_char(&answer->program, '\n');
    line_add(&answer->program, (Bytes){code.data, code.size - line_ends(code, "\n")});
}

static void add_found_code(Answer *answer, Bytes code)
{
    code = fragment_read(answer->intake, code);
    statements_learn(&answer->reading, code);
    add_code(answer, code);
}

/* "It prints:" and "Output (it varies):" do, and "To print it:" does not. */
static bool announces_output(Bytes lead)
{
    AUTO_ARENA Arena scratch = {0};
    Strings words = text_words(&scratch, text_lower(&scratch, lead), " \t*_#:.,()<>/");
    for (size_t at = 0; at < words.len; at++) {
        const char *word = words.items[at];
        if (at && text_equal(words.items[at - 1], "to"))
            continue;
        if (at < 2 && text_is_among(word, "output outputs"))
            return true;
        if (at + LEADING_WORDS >= words.len &&
            text_is_among(word, "output outputs print prints printed result results see get gives "
                                "shows displays produces returns"))
            return true;
    }
    return false;
}

static bool is_new(const Answer *answer, Bytes text)
{
    for (Bytes line; line_next(&text, &line);)
        if (line_trimmed(line).size && !map_get(&answer->reading.lines, line_trimmed(line)))
            return true;
    return false;
}

static bool is_bullet(Bytes line)
{
    line = line_unindented(line);
    return line_starts(line, "- ") || line_starts(line, "* ");
}

/* python << 'END' parses as Python too. */
static bool opens_document(Bytes line)
{
    return line_has(line, "<<") && commands_seem(&(Reading){.is_output = true}, line);
}

static bool is_python(const Reading *reading, Bytes text)
{
    if (reading->language == BLOCK_DIFF || reading->language >= BLOCK_SQL ||
        !answer_may_hold_code(text) || is_bullet(text) || lines_find(text, opens_document).size)
        return false;
    AUTO_ARENA Arena scratch = {0};
    Intake unsaid = {&scratch};
    Bytes code = fragment_read(&unsaid, text);
    buf_free(&unsaid.unchecked);
    bool is_output = reading->is_output && !lines_find(text, transcript_is_prompt).size;
    return statements_act(reading, code, is_output ? LENIENT_OUTPUT : LENIENT_NONE) ||
           (reading->language == BLOCK_TEXT && !is_output && statements_assign(reading, code));
}

/* Joins what is Python, and quotes what else could run. False for text that is neither. */
static bool take_unmarked(Answer *answer, const char *label, Bytes text, bool is_output)
{
    Intake *intake = answer->intake;
    Reading *reading = &answer->reading;
    reading->language = block_kind_of(label);
    reading->is_output = is_output || reading->language == BLOCK_OUTPUT;
    text = lines_dedented(intake->arena, text);
    if (is_new(answer, text) && is_python(reading, text)) {
        add_found_code(answer, text);
        return true;
    }
    Unmarked found = unmarked_judge(reading, text);
    VEC_EACH (code, &found.fed) {
        intake_step(intake, "Joined the Python that a command runs or saves.");
        add_found_code(answer, bytes_of(*code));
    }
    if (found.culprit.size || (!found.fed.len && is_new(answer, text)))
        intake_leave_out(intake, text, found.culprit);
    return false;
}

/* With no block marked as Python, the first that reads as code is the program, broken or not. */
static bool is_the_program(Answer *answer, const Part *part)
{
    if (answer->has_python || answer->program.size || block_kind_of(part->label) != BLOCK_TEXT)
        return false;
    Reading trial = answer->reading;
    trial.language = BLOCK_TEXT;
    Unmarked found = unmarked_judge(&trial, part->text);
    answer->reading.spent = trial.spent;
    return !found.fed.len &&
           (found.culprit.size
                ? found.is_python
                : !*part->label && (lines_begin_as_code(part->text) ||
                                    lines_find(part->text, transcript_is_prompt).data));
}

static void take_block(Answer *answer, const Part *part)
{
    Intake *intake = answer->intake;
    bool is_notebook = notebook_is_likely(NULL, part->text);
    if (block_kind_of(part->label) == BLOCK_PYTHON) {
        add_code(answer, part->text);
    } else if (is_notebook && (answer->has_python || answer->program.size)) {
        intake_leave_out(intake, part->text, line_unindented(part->text));
        return;
    } else if (is_notebook || is_the_program(answer, part)) {
        add_found_code(answer, part->text);
    } else if (!take_unmarked(answer, part->label, part->text, announces_output(part->lead))) {
        if (!*part->label) {
            buf_add(&answer->unlabelled, part->text.data, part->text.size);
            return;
        }
        intake_step(intake, "Left out a block marked %s.", part->label);
        answer->other = answer->other ? answer->other : part->label;
        return;
    }
    answer->taken++;
}

/* Takes a line of prose off `rest`, or a run of lines that are indented or begin as code. */
static Bytes take_run(const Reading *reading, Bytes *rest)
{
    Bytes start = *rest, first, line;
    line_next(rest, &first);
    size_t margin = line_indent(first);
    bool is_code = line_is_code(first), is_command = commands_seem(reading, first);
    if (!line_trimmed(first).size || is_bullet(first) ||
        (!is_code && !is_command && margin < MARKDOWN_INDENT && !line_starts(first, "\t")))
        return line_before(start, *rest);
    bool follows = true;
    for (Bytes after = *rest; line_next(&after, &line);) {
        Bytes text = line_trimmed(line);
        size_t indent = line_indent(line);
        if (text.size && !(margin ? indent >= margin
                                  : indent || (is_command && follows) || line_is_code(line) ||
                                        line_starts_with_any(text, ")]}@") ||
                                        (follows && line_starts_with_any(text, LOWER "#"))))
            break;
        follows = text.size;
        *rest = follows ? after : *rest;
    }
    return line_before(start, *rest);
}

/* Whether the words before a span in backticks tell the reader to run it. */
static bool is_ordered(Bytes before, Bytes span)
{
    AUTO_ARENA Arena scratch = {0};
    Bytes lower = bytes_of(text_lower(&scratch, before));
    Strings words = text_words(&scratch, lower.data, " :*");
    const char *verb = words.len ? words.items[words.len - 1] : "";
    if (line_has(lower, "n't ") || line_has(lower, "not ") || line_has(lower, "never "))
        return false;
    if (commands_seem(&(Reading){0}, span))
        return text_is_among(verb, "run running execute this with using use via try type enter do");
    return text_is_among(verb, "run execute") && (line_has(span, "/") || line_has(span, "import "));
}

/* Code in backticks counts where it is all of its line, or where the reader is told to run it. */
static void take_spans(Answer *answer, Bytes line)
{
    line = line_trimmed(line);
    for (Bytes rest = line; rest.size;) {
        Bytes before = line_take_until(&rest, "`");
        size_t marks = line_take_any(&rest, "`");
        Bytes span = line_take_until(&rest, "`"), code = span;
        if (!line_take_any(&rest, "`"))
            return;
        bool is_block = marks >= strlen("```") || span.size + 2 * marks == line.size;
        if (!is_block && !is_ordered(before, span))
            continue;
        const char *label = text_lower(answer->intake->arena, line_take_until(&code, " "));
        if (marks >= strlen("```") && block_kind_of(label) != BLOCK_DATA &&
            !commands_seem(&(Reading){0}, span))
            span = line_unindented(code);
        if (take_unmarked(answer, "", span, false))
            intake_step(answer->intake, "Kept code that stood outside the fences.");
    }
}

static void take_prose(Answer *answer, Bytes prose)
{
    if (answer->began_as_code ? lines_begin_as_code(prose) || lines_find(prose, line_is_code).data
                              : lines_begin_as_code(prose) && py_is_valid(prose)) {
        intake_step(answer->intake, "Kept code that stood outside the fences.");
        add_found_code(answer, prose);
        return;
    }
    for (Bytes lead = bytes_of(""); prose.size;) {
        Bytes run = take_run(&(Reading){0}, &prose);
        size_t lines = lines_count_filled(run);
        if (!lines)
            continue;
        if (take_unmarked(answer, "", run, announces_output(lead))) {
            intake_step(answer->intake, "Kept code that stood outside the fences.");
        } else {
            answer->prose_lines += lines;
            for (Bytes rest = run, line; line_next(&rest, &line);)
                take_spans(answer, line);
        }
        lead = last_filled(run, lead);
    }
}

bool answer_may_hold_code(Bytes text)
{
    return line_has(text, "(") || line_has(text, "=") || line_has(text, "import ") ||
           line_has(text, "```");
}

/* Prose may lead straight into code, as a misspelt statement does. */
static bool leads_to_code(Bytes line)
{
    Bytes rest = line;
    return line_ends(line_trimmed(line), ":") && line_has(line, " ") &&
           !answer_may_hold_code(line) &&
           !line_is_among(line_take_until(&rest, " "), "If Elif For While With Def Class Except");
}

static bool is_sentence(Bytes line)
{
    line = line_trimmed(line);
    Bytes rest = line;
    if (line_is_among(line_take_until(&rest, " "), "and or then which"))
        return !answer_may_hold_code(line);
    return !line_is_code(line) && !line_starts_with_any(line, LOWER "_@)]}\"'!%>") &&
           !transcript_is_prompt(line);
}

bool answer_is_indented(Bytes text)
{
    bool has_prose = false, has_code = false, may_begin = false, in_block = false;
    for (Bytes rest = text, line; line_next(&rest, &line);) {
        bool is_blank = !line_trimmed(line).size;
        bool is_indented = line_starts(line, "\t") || line_starts(line, "    ");
        if (!is_blank && is_indented && (!has_prose || (!may_begin && !in_block)))
            return false;
        if (!is_blank && !is_indented && !is_sentence(line))
            return false;
        has_prose |= !is_blank && line_starts_with_any(line, UPPER) && line_has(line, " ");
        has_code |= is_indented && line_is_code(line);
        in_block = is_blank ? in_block : is_indented;
        may_begin = is_blank || leads_to_code(line);
    }
    return has_code;
}

static void take_parts(Answer *answer)
{
    VEC_EACH (part, &answer->parts) {
        if (part->kind != PART_BLOCK || block_kind_of(part->label) != BLOCK_PYTHON)
            continue;
        part->text = fragment_read(answer->intake, part->text);
        statements_learn(&answer->reading, part->text);
        answer->has_python = true;
    }
    VEC_EACH (part, &answer->parts) {
        if (part->kind == PART_BLOCK)
            take_block(answer, part);
        else if (part->kind == PART_PROSE)
            take_prose(answer, part->text);
        else if (!line_has(part->text, "=\"") || line_has(part->text, "("))
            take_unmarked(answer, "output", part->text, true);
    }
}

bool answer_read(Intake *intake, Bytes *text, Error *error)
{
    Answer answer = {intake,
                     {intake->arena, *text, .can_join = true},
                     .began_as_code = lines_begin_as_code(*text)};
    intake->in_answer = true;
    split(&answer, *text, 0);
    take_parts(&answer);
    if (answer.unlabelled.size && !answer.program.size) {
        add_found_code(&answer, buf_bytes(&answer.unlabelled));
        answer.taken++;
    } else if (answer.unlabelled.size) {
        intake_step(intake, "Left out an unmarked block that looks like output or commands.");
    }
    if (answer.taken == 1)
        intake_step(intake, "Took the code from its fence.");
    else if (answer.taken)
        intake_step(intake, "Joined the code of %zu fences, in order.", answer.taken);
    if (answer.prose_lines)
        intake_step(intake, "Left out %zu line%s of text around the code.", answer.prose_lines,
                    answer.prose_lines == 1 ? "" : "s");

    *text = arena_bytes(intake->arena, buf_bytes(&answer.program));
    buf_free(&answer.program);
    buf_free(&answer.unlabelled);
    if (text->size || !answer.other)
        return true;
    return error_set(error, "the input has a block marked %s and none of Python; %s", answer.other,
                     block_kind_of(answer.other) == BLOCK_DIFF
                         ? "apply the diff and check the whole file"
                         : "give the Python code itself");
}
