/* The program in a chat answer or a Markdown page. Each part of it is joined to the program, or is
 * left out because it cannot run, or is quoted as unchecked. */
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

enum { MARKDOWN_INDENT = 4, LONGEST_LEAD = 1024 };

typedef struct {
    Intake *intake;
    AnswerContext context;
    Buf program, unlabelled;
    size_t taken, prose_lines;
    bool began_as_code, has_python;
    const char *other; /* the first other language */
} Answer;

static void add_found_code(Answer *answer, Bytes code)
{
    code = fragment_read(answer->intake, code);
    statements_learn(&answer->context, code);
    lines_join(&answer->program, code);
}

/* "It prints:" and "Output (it varies):" do, and "To print it:" does not. */
static bool announces_output(Bytes lead)
{
    static Pattern announcement = {"(?i)^[\\W_]*+(?:(?!to\\b)\\w++\\W++)?outputs?(?![a-z])|(?<!"
                                   "\\bto |[a-z])(?:outputs?|prints?|printed|"
                                   "results?|see|get|gives|shows|displays|produces|returns)(?![a-z]"
                                   ")(?:\\W++[\\w'’-]++){0,5}+[\\W_]*+$"};
    return lead.size <= LONGEST_LEAD && pattern_finds(&announcement, lead);
}

static bool is_new(const Answer *answer, Bytes text)
{
    for (Bytes line; line_next(&text, &line);)
        if (line_trimmed(line).size && !map_get(&answer->context.lines, line_trimmed(line)))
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
    return line_has(line, "<<") && commands_seem(line, CUES_SURE);
}

static bool is_python(const AnswerContext *context, Bytes text)
{
    if (context->language == BLOCK_DIFF || context->language >= BLOCK_SQL ||
        !answer_may_hold_code(text) || is_bullet(text) || lines_find(text, opens_document).size)
        return false;
    AUTO_ARENA Arena scratch = {0};
    Intake unsaid = {&scratch};
    Bytes code = fragment_read(&unsaid, text);
    buf_free(&unsaid.unchecked);
    bool is_output = context->is_output && !lines_find(text, transcript_is_prompt).size;
    return statements_act(context, code, is_output ? LENIENT_OUTPUT : LENIENT_NONE) ||
           (context->language == BLOCK_TEXT && !is_output && statements_assign(context, code));
}

/* Joins what is Python, and quotes what else could run. False for text that is neither. */
static bool take_unmarked(Answer *answer, BlockKind kind, Bytes text, bool is_output)
{
    Intake *intake = answer->intake;
    AnswerContext *context = &answer->context;
    context->language = kind;
    context->is_output = is_output || context->language == BLOCK_OUTPUT;
    text = lines_dedented(intake->arena, text);
    if (is_new(answer, text) && is_python(context, text)) {
        add_found_code(answer, text);
        return true;
    }
    Unmarked found = unmarked_judge(context, text);
    VEC_EACH (code, &found.fed) {
        intake_step(intake, "Joined the Python that a command runs or saves.");
        add_found_code(answer, bytes_of(*code));
    }
    if (found.culprit.size || (!found.fed.len && is_new(answer, text)))
        intake_leave_out(intake, text, found.culprit);
    return false;
}

/* With no block marked as Python, the first that reads as code is the program, broken or not. */
static bool is_the_program(Answer *answer, const Block *part)
{
    if (answer->has_python || answer->program.size || part->kind != BLOCK_TEXT)
        return false;
    AnswerContext trial = answer->context;
    trial.language = BLOCK_TEXT;
    Unmarked found = unmarked_judge(&trial, part->text);
    answer->context.spent = trial.spent;
    return !found.fed.len &&
           (found.culprit.size
                ? found.is_python
                : !*part->label && (lines_begin_as_code(part->text) ||
                                    lines_find(part->text, transcript_is_prompt).data));
}

static void take_block(Answer *answer, const Block *part)
{
    Intake *intake = answer->intake;
    bool is_notebook = notebook_is_likely(NULL, part->text);
    if (part->kind == BLOCK_PYTHON) {
        lines_join(&answer->program, part->text);
    } else if (is_notebook && (answer->has_python || answer->program.size)) {
        intake_leave_out(intake, part->text, line_unindented(part->text));
        return;
    } else if (is_notebook || is_the_program(answer, part)) {
        add_found_code(answer, part->text);
    } else if (!take_unmarked(answer, part->kind, part->text, announces_output(part->lead))) {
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
static Bytes take_run(Bytes *rest)
{
    Bytes start = *rest, first, line;
    line_next(rest, &first);
    size_t margin = line_indent(first);
    bool is_code = line_is_code(first), is_command = commands_seem(first, CUES_ANY);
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

/* Whether Python in a sentence is meant to run: it names a place or is a program of its own, and is
 * no example of how to call the answer's, nor a quotation from it. */
static bool is_deed(Answer *answer, Bytes span)
{
    static Pattern deed = {
        "^(?!os\\.path\\.|.*?path/to)(?=.*?\\()(?=.*?(?:[\"'](?:[~/]|\\.\\w)|import ))(\\w*+)"};
    PatternMatch match;
    return pattern_take(&deed, &(Bytes){span.data, span.size}, &match) &&
           !map_get(&answer->context.names, match.group[1]) &&
           !context_finds(&answer->context, buf_bytes(&answer->program), span);
}

/* Whether the words around a span tell the reader to run it, or it stands alone behind a bullet, a
 * label or in a table. */
static bool is_offered(Answer *answer, Bytes before, Bytes span, Bytes after)
{
    static Pattern warning = {"(?i)(?:n't|n’t|not|never|avoid|unlike|instead of) "};
    static Pattern run = {"(?i)(?:\\b(?:run|execute)|运行|执行)[ :*]*+$"};
    static Pattern use = {"(?i)\\b(?:running|this|with|using|use|via|try|type|enter|do)[ :*]*+$"};
    static Pattern add = {"(?i)\\b(?:call|add|append|insert|put|paste|with)[ :*]*+$"};
    static Pattern label = {"(?:^[-*+]|^\\d++[.)]|[:|])[ *]*+$"};
    static Pattern end = {"^[ .|*]*+$"};
    if (pattern_finds(&warning, before))
        return false;
    bool is_alone = pattern_finds(&label, before) && pattern_finds(&end, after);
    if (commands_seem(span, CUES_ANY))
        return is_alone || pattern_finds(&run, before) || pattern_finds(&use, before);
    if (pattern_finds(&run, before))
        return line_has(span, "/") || line_has(span, "import ");
    return (is_alone || pattern_finds(&add, before)) && is_deed(answer, span);
}

/* Code in backticks or in <code> counts where it is all of its line, or is offered to the reader.
 */
static void take_spans(Answer *answer, Bytes line)
{
    static Pattern marked = {"(?|(?<!`)(`++)([^`]*+)`++|()<code>([^<]*+)</code>)"};
    line = line_trimmed(line);
    PatternMatch match;
    for (Bytes rest = line, start = line; pattern_take(&marked, &rest, &match); start = rest) {
        Bytes span = match.group[2], code = span;
        bool is_fenced = line_starts(match.group[1], "```");
        if (!is_fenced && match.group[0].size < line.size &&
            !is_offered(answer, line_before(start, match.group[0]), span, rest))
            continue;
        const char *label = text_lower(answer->intake->arena, line_take_until(&code, " "));
        if (is_fenced && block_kind_of(label) != BLOCK_DATA && !commands_seem(span, CUES_ANY))
            span = line_unindented(code);
        if (take_unmarked(answer, BLOCK_TEXT, span, false))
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
        Bytes run = take_run(&prose);
        size_t lines = lines_count_filled(run);
        if (!lines)
            continue;
        if (take_unmarked(answer, BLOCK_TEXT, run, announces_output(lead))) {
            intake_step(answer->intake, "Kept code that stood outside the fences.");
        } else {
            answer->prose_lines += lines;
            for (Bytes rest = run, line; line_next(&rest, &line);)
                take_spans(answer, line);
        }
        lead = lines_last_filled(run, lead);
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
    static Pattern lead = {"^(?!(?:If|Elif|For|While|With|Def|Class|Except) )[^ ]*+ .*+(?<=:)"};
    return pattern_finds(&lead, line_trimmed(line)) && !answer_may_hold_code(line);
}

static bool is_sentence(Bytes line)
{
    static Pattern goes_on = {"^(?:and|or|then|which)(?: |$)"};
    line = line_trimmed(line);
    if (pattern_finds(&goes_on, line))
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

static void take_parts(Answer *answer, Blocks parts)
{
    VEC_EACH (part, &parts) {
        if (part->place == PLACE_BLOCK && unmarked_take_new_files(answer->intake, &part->text))
            part->kind = BLOCK_PYTHON;
        if (part->kind != BLOCK_PYTHON)
            continue;
        part->text = fragment_read(answer->intake, part->text);
        statements_learn(&answer->context, part->text);
        answer->has_python = true;
    }
    VEC_EACH (part, &parts) {
        if (part->place == PLACE_BLOCK)
            take_block(answer, part);
        else if (part->place == PLACE_PROSE)
            take_prose(answer, part->text);
        else if (!line_has(part->text, "=\"") || line_has(part->text, "("))
            take_unmarked(answer, BLOCK_OUTPUT, part->text, true);
    }
}

bool answer_read(Intake *intake, Bytes *text, Error *error)
{
    Answer answer = {intake,
                     {intake->arena, *text, .can_join = true},
                     .began_as_code = lines_begin_as_code(*text)};
    intake->in_answer = true;
    take_parts(&answer, blocks_split(intake, *text));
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
