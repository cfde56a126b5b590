/* The Python program in a chat answer or a Markdown page. Each part of it is joined to the program,
 * or is left out because it cannot run, or is quoted as unchecked. */
#include "engine/base/text.h"
#include "engine/lang/intake/reading.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

enum { MARKDOWN_INDENT = 4 };

typedef struct {
    Intake *intake;
    AnswerContext context;
    Buf program, unlabelled;
    size_t taken, prose_lines;
    bool began_as_code, has_python;
    const char *other; /* the first other language */
} Joining;

static void add_found_code(Joining *joining, Bytes code)
{
    code = fragment_read(joining->intake, code);
    statements_learn(&joining->context, code);
    lines_join(&joining->program, code);
}

static bool is_new(const Joining *joining, Bytes text)
{
    for (Bytes line; line_next(&text, &line);)
        if (line_trimmed(line).size && !map_get(&joining->context.lines, line_trimmed(line)))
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
    Bytes code = fragment_mended(&scratch, text);
    bool is_output = context->is_output && !lines_find(text, transcript_is_prompt).size;
    return statements_act(context, code, is_output ? LENIENT_OUTPUT : LENIENT_NONE) ||
           (context->language == BLOCK_TEXT && !is_output && statements_assign(context, code));
}

/* Joins what is Python, and quotes what else could run. False for text that is neither. */
static bool take_unmarked(Joining *joining, BlockKind kind, Bytes text, bool is_output)
{
    Intake *intake = joining->intake;
    AnswerContext *context = &joining->context;
    context->language = kind;
    context->is_output = is_output || context->language == BLOCK_OUTPUT;
    text = lines_dedented(intake->arena, text);
    if (is_new(joining, text) && is_python(context, text)) {
        add_found_code(joining, text);
        return true;
    }
    Unmarked found = unmarked_judge(context, text);
    VEC_EACH (code, &found.fed) {
        intake_step(intake, "Joined the Python that a command runs or saves.");
        add_found_code(joining, bytes_of(*code));
    }
    if (found.culprit.size || (!found.fed.len && is_new(joining, text)))
        intake_leave_out(intake, text, found.culprit);
    return false;
}

/* With no block marked as Python, the first that reads as code is the program, broken or not. */
static bool is_the_program(Joining *joining, const Block *part)
{
    if (joining->has_python || joining->program.size || part->kind != BLOCK_TEXT ||
        (part->shown->language && part->shown->language != &language_python))
        return false;
    AnswerContext trial = joining->context;
    trial.language = BLOCK_TEXT;
    Unmarked found = unmarked_judge(&trial, part->text);
    joining->context.spent = trial.spent;
    return !found.fed.len &&
           (found.culprit.size
                ? found.is_python
                : !*part->label && (lines_begin_as_code(part->text) ||
                                    lines_find(part->text, transcript_is_prompt).data));
}

/* Says what became of it. */
static BlockUse take_block(Joining *joining, const Block *part)
{
    Intake *intake = joining->intake;
    const AnswerBlock *shown = part->shown;
    bool is_notebook = notebook_is_likely(NULL, part->text);
    size_t joined = joining->program.size, quoted = intake->unchecked.size;
    if (part->kind == BLOCK_PYTHON) {
        lines_join(&joining->program, part->text);
    } else if (is_notebook && (joining->has_python || joining->program.size)) {
        intake_leave_out(intake, part->text, line_unindented(part->text));
        return USE_UNCHECKED;
    } else if (is_notebook || is_the_program(joining, part)) {
        add_found_code(joining, part->text);
    } else if (!take_unmarked(joining, part->kind, part->text,
                              blocks_announce_output(part->lead))) {
        if (*part->label)
            joining->other = joining->other ? joining->other : part->label;
        else if (!shown->language || shown->language == &language_python)
            buf_add(&joining->unlabelled, part->text.data, part->text.size);
        return block_lies_beside(shown)             ? shown->use
               : intake->unchecked.size > quoted    ? USE_UNCHECKED
               : joining->program.size > joined     ? USE_PROGRAM
               : shown->language == &language_shell ? USE_COMMANDS
               : shown->language                    ? USE_LEFT_OUT
                                                    : shown->use;
    }
    joining->taken++;
    return USE_PROGRAM;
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
static bool is_deed(Joining *joining, Bytes span)
{
    static Pattern deed = {
        "^(?!os\\.path\\.|.*?path/to)(?=.*?\\()(?=.*?(?:[\"'](?:[~/]|\\.\\w)|import ))(\\w*+)"};
    PatternMatch match;
    return pattern_take(&deed, &(Bytes){span.data, span.size}, &match) &&
           !map_get(&joining->context.names, match.group[1]) &&
           !context_finds(&joining->context, buf_bytes(&joining->program), span);
}

/* Whether the words around a span tell the reader to run it, or it stands alone behind a bullet, a
 * label or in a table. */
static bool is_offered(Joining *joining, Bytes before, Bytes span, Bytes after)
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
    return (is_alone || pattern_finds(&add, before)) && is_deed(joining, span);
}

/* Code in backticks or in <code> counts where it is all of its line, or is offered to the reader.
 */
static void take_spans(Joining *joining, Bytes line)
{
    static Pattern marked = {"(?|(?<!`)(`++)([^`]*+)`++|()<code>([^<]*+)</code>)"};
    line = line_trimmed(line);
    PatternMatch match;
    for (Bytes rest = line, start = line; pattern_take(&marked, &rest, &match); start = rest) {
        Bytes span = match.group[2], code = span;
        bool is_fenced = line_starts(match.group[1], "```");
        if (!is_fenced && match.group[0].size < line.size &&
            !is_offered(joining, line_before(start, match.group[0]), span, rest))
            continue;
        const char *label = text_lower(joining->intake->arena, line_take_until(&code, " "));
        if (is_fenced && block_kind_of(label) != BLOCK_DATA && !commands_seem(span, CUES_ANY))
            span = line_unindented(code);
        if (take_unmarked(joining, BLOCK_TEXT, span, false))
            intake_step(joining->intake, "Kept code that stood outside the fences.");
    }
}

static void take_prose(Joining *joining, Bytes prose)
{
    if (joining->began_as_code ? lines_begin_as_code(prose) || lines_find(prose, line_is_code).data
                               : lines_begin_as_code(prose) && py_is_valid(prose)) {
        intake_step(joining->intake, "Kept code that stood outside the fences.");
        add_found_code(joining, prose);
        return;
    }
    for (Bytes lead = bytes_of(""); prose.size;) {
        Bytes run = take_run(&prose);
        size_t lines = lines_count_filled(run);
        if (!lines)
            continue;
        if (take_unmarked(joining, BLOCK_TEXT, run, blocks_announce_output(lead))) {
            intake_step(joining->intake, "Kept code that stood outside the fences.");
        } else {
            joining->prose_lines += lines;
            for (Bytes rest = run, line; line_next(&rest, &line);)
                take_spans(joining, line);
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

/* The lines of a file beside the program are scanned there, and its names are its own. */
static void learn_file(Joining *joining, Bytes text)
{
    AnswerContext file = {joining->intake->arena, .lines = joining->context.lines};
    statements_learn(&file, text);
    joining->context.lines = file.lines;
}

static void take_parts(Joining *joining, Blocks parts)
{
    VEC_EACH (part, &parts) {
        if (part->is_aside) {
            if (block_lies_beside(part->shown) && part->shown->language == &language_python)
                learn_file(joining, bytes_of(part->shown->text));
            continue;
        }
        if (part->place == PLACE_BLOCK && unmarked_take_new_files(joining->intake, &part->text))
            part->kind = BLOCK_PYTHON;
        if (part->kind != BLOCK_PYTHON)
            continue;
        part->text = fragment_read(joining->intake, part->text);
        statements_learn(&joining->context, part->text);
        joining->has_python = true;
    }
    VEC_EACH (part, &parts) {
        if (part->is_aside)
            continue;
        if (part->place == PLACE_BLOCK)
            part->shown->use = take_block(joining, part);
        else if (part->place == PLACE_PROSE)
            take_prose(joining, part->text);
        else if (!line_has(part->text, "=\"") || line_has(part->text, "("))
            take_unmarked(joining, BLOCK_OUTPUT, part->text, true);
    }
}

/* With no other program, the blocks that have no label are it. */
static void take_unlabelled(Joining *joining, const Reading *reading)
{
    add_found_code(joining, buf_bytes(&joining->unlabelled));
    joining->taken++;
    VEC_EACH (piece, &reading->pieces)
        if (!*piece->part->label && !piece->part->is_aside &&
            (!piece->shown->language || piece->shown->language == &language_python))
            piece->shown->use = USE_PROGRAM;
}

/* An answer that only a rehearsal can run is held, with all its code in view. */
static void quote_other_code(Joining *joining, const Reading *reading)
{
    VEC_EACH (piece, &reading->pieces) {
        Bytes text = piece->part->text;
        if (!piece->shown->language || piece->part->is_aside || !line_trimmed(text).size)
            continue;
        if (piece->shown->use != USE_UNCHECKED)
            intake_leave_out(joining->intake, text, line_skip(text, strspn(text.data, " \t\n")));
        piece->shown->use = USE_UNCHECKED;
        if (!joining->program.size)
            buf_add_text(&joining->program, "# This answer has no Python.\n");
    }
}

bool python_join(Reading *reading, Bytes *text, Error *error)
{
    Intake *intake = reading->intake;
    Joining joining = {intake,
                       {intake->arena, *text, .can_join = true},
                       .began_as_code = lines_begin_as_code(*text)};
    bool has_other_code = reading->language && reading->language != &language_python;
    take_parts(&joining, reading->parts);
    if (joining.unlabelled.size && !joining.program.size && !has_other_code)
        take_unlabelled(&joining, reading);
    if (!joining.program.size)
        quote_other_code(&joining, reading);
    answer_say_joined(intake, joining.taken);
    if (!intake->steps.len)
        intake_step(intake, "Took the code out of the answer.");
    if (joining.prose_lines)
        intake_step(intake, "Left out %zu line%s of text around the code.", joining.prose_lines,
                    joining.prose_lines == 1 ? "" : "s");

    *text = arena_bytes(intake->arena, buf_bytes(&joining.program));
    buf_free(&joining.program);
    buf_free(&joining.unlabelled);
    return text->size || !joining.other ||
           error_set(error,
                     "the input has a block marked %s and none of Python; give the code "
                     "itself",
                     joining.other);
}
