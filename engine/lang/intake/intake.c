#include "engine/lang/intake/intake.h"

#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/notebook.h"
#include "engine/lang/intake/unmarked.h"
#include "engine/lang/python/syntax/parse.h"

/* A form may hold another, as a chat answer holds a notebook. */
enum { MOST_LAYERS = 6, MOST_STEPS = 24 };

void intake_step(Intake *intake, const char *format, ...)
{
    if (intake->steps.len == MOST_STEPS)
        return;
    va_list args;
    va_start(args, format);
    AUTO_BUF Buf step = {0};
    buf_vprintf(&step, format, args);
    va_end(args);
    if (strings_contain(&intake->steps, step.data))
        return;
    bool last = intake->steps.len + 1 == MOST_STEPS;
    VEC_PUSH(intake->arena, &intake->steps,
             last ? "Took more such steps." : arena_strdup(intake->arena, step.data));
}

void intake_leave_out(Intake *intake, Bytes text, Bytes culprit)
{
    if (!culprit.size) {
        if (lines_find(text, line_is_code).data)
            intake_step(intake, "Some of what was left out looks like code, and was not checked.");
        return;
    }
    intake_step(intake, "Left out code that could run and was not checked; it stands in comments "
                        "at the end of the program.");
    buf_add_text(&intake->unchecked, "\n" INTAKE_UNCHECKED);
    Bytes line;
    line_next(&culprit, &line);
    line_add(&intake->unchecked, line_trimmed(line));
    for (bool more = lines_count_filled(text) > 1; more && line_next(&text, &line);) {
        buf_add_text(&intake->unchecked, line.size ? "#   " : "#");
        line_add(&intake->unchecked, line);
    }
}

static bool opens_block_or_diff(Bytes line)
{
    return blocks_is_opening(line) || unmarked_opens_diff(line);
}

/* Takes off one form. */
static bool unwrap(Intake *intake, Bytes *text, Error *error)
{
    static Pattern wrapped = {"^\\s*+(?:`[^\\n]*`\\s*+$|(?:\\$ )?python3? -c [\"'])"};
    Bytes given = *text;
    *text = numbers_read(intake, given);
    if (text->data == given.data && !thinking_read(intake, text, error))
        return false;
    if (text->data == given.data)
        *text = page_read(intake, given);
    if (text->data != given.data || unmarked_take_new_files(intake, text))
        return true;
    Bytes rest = lines_find(given, opens_block_or_diff);
    if (rest.size ? lines_end_in_string(line_before(given, rest))
                  : !answer_is_indented(given) && !pattern_finds(&wrapped, given)) {
        *text = fragment_read(intake, given);
        return true;
    }
    if (unmarked_opens_diff(rest))
        return error_set(error, "the input is a diff, which holds only parts of a program; "
                                "rehearse it, or apply it and check the whole file");
    return answer_read(intake, text, error);
}

/* Code that is too deep for the parser may be valid all the same. The tree is kept if so. */
static bool may_be_python(Bytes text, Parsed *parsed)
{
    PyTree *tree = parsed->tree = ARENA_NEW(&parsed->arena, PyTree);
    *tree = py_parse(&parsed->arena, text);
    if ((!tree->error && !tree->notebook_line) || tree->too_deep)
        return true;
    parsed_free(parsed);
    return false;
}

static bool has_code_in_text(const PyNode *node)
{
    if (node->kind == PY_STRING)
        return lines_find(node->text, blocks_is_opening).data ||
               commands_seem(node->text, CUES_SURE) || line_starts(node->text, "{\"") ||
               statements_act(&(AnswerContext){0}, node->text, LENIENT_NONE);
    PY_EACH (child, node)
        if (has_code_in_text(child))
            return true;
    return false;
}

/* A tool's call or an API's answer is valid Python, which runs none of the code that it holds. */
static void hold_code_in_json(Intake *intake, Bytes text, const PyTree *tree)
{
    const PyNode *only = tree && !tree->too_deep ? tree->root->child : NULL;
    Bytes start = line_unindented(text);
    if (only && !only->next && only->kind == PY_EXPRESSION && !line_starts(start, "\"\"") &&
        (only->child->kind == PY_DICT || only->child->kind == PY_LIST ||
         (only->child->kind == PY_STRING && line_starts(start, "\""))) &&
        !line_has(text, "\n" INTAKE_UNCHECKED) && has_code_in_text(only))
        intake_leave_out(intake, start, start);
}

bool intake_read(Arena *arena, const char *name, Bytes input, Source *source, Error *error)
{
    AUTO_PARSED Parsed parsed = {0};
    return intake_take(arena, &(Paste){name, input}, source, &parsed, error);
}

static bool peel(Intake *intake, const char *name, Source *found, Parsed *parsed, Error *error)
{
    /* Only a program has a coding line, and mended text would no longer be in that coding. A
     * notebook's cells are no paste, and are not unwrapped. */
    for (int layer = 0; !found->coding && !intake->keeps_lines; layer++) {
        Bytes text = found->text;
        if (!notebook_read(intake, layer ? NULL : name, &text, error))
            return false;
        if (text.data == found->text.data && !may_be_python(found->text, parsed) &&
            !unwrap(intake, &text, error))
            return false;
        hold_code_in_json(intake, text, parsed->tree);
        if (intake->language) {
            *found = (Source){intake->language, text, text};
            break;
        }
        if (text.data == found->text.data)
            break;
        if (layer == MOST_LAYERS)
            return error_set(error, "the code is wrapped in too many layers; give the code alone");
        if (!intake_decode(intake->arena, text, found, error))
            return false;
    }
    return !lines_are_space(found->text) ||
           error_set(error, "%s; give Python source to check",
                     intake->steps.len ? "the input holds no code" : "the input is empty");
}

/* As part of the program, what was not checked is hashed, stored, shown and replayed with it. */
static bool add_unchecked(Intake *intake, Source *found, Parsed *parsed, Error *error)
{
    /* A comment could close a string that a broken program left open. */
    if (!intake->unchecked.size || (lines_end_in_string(found->text) && !py_is_valid(found->text)))
        return true;
    parsed_free(parsed);
    AUTO_BUF Buf whole = {0};
    line_add(&whole, (Bytes){found->bytes.data, found->bytes.size - line_ends(found->bytes, "\n")});
    buf_add(&whole, intake->unchecked.data, intake->unchecked.size);
    return intake_decode(intake->arena, buf_bytes(&whole), found, error);
}

bool intake_take(Arena *arena, const Paste *paste, Source *source, Parsed *parsed, Error *error)
{
    Intake intake = {arena, paste};
    Source found;
    bool good = notebook_decode(arena, paste->name, paste->input, &found, error) &&
                peel(&intake, paste->name, &found, parsed, error) &&
                (intake.language || add_unchecked(&intake, &found, parsed, error));
    buf_free(&intake.unchecked);
    if (!good)
        return false;
    if (paste->pick && !intake.answer)
        return error_set(error, NOTHING_TO_PICK);
    found.answer = intake.answer;
    found.steps = intake.steps;
    *source = found;
    return true;
}

bool intake_read_saved(Arena *arena, const char *name, Bytes input, Source *source, Error *error)
{
    /* A shell takes any bytes, and an installer may have an archive after its last line. */
    if (input.size <= INTAKE_LIMIT && codefile_language(name, input) == &language_shell) {
        *source = (Source){&language_shell, arena_bytes(arena, input),
                           bytes_of(text_valid(arena, input))};
        return true;
    }
    if (!notebook_is_named(name))
        return intake_decode(arena, input, source, error);
    Intake intake = {.arena = arena};
    Source found;
    if (!notebook_decode(arena, name, input, &found, error))
        return false;
    Bytes text = found.text;
    if (!notebook_read(&intake, name, &text, error) ||
        (text.data != found.text.data && !intake_decode(arena, text, &found, error)))
        return false;
    found.steps = intake.steps;
    *source = found;
    return true;
}
