/* What was typed in a session of Python or IPython. */
#include "engine/base/text.h"
#include "engine/lang/intake/unmarked.h"

#define SPACE "(?: |" NO_BREAK_SPACE "|$)"

bool transcript_take_prompt(Bytes line, Bytes *code)
{
    static Pattern prompt = {"^(?:In \\[[\\d *]++\\]:" SPACE "|>>>(?!>)" SPACE "?)"};
    *code = line_unindented(line);
    return line_starts_with_any(*code, "I>") && pattern_take(&prompt, code, NULL);
}

static bool take_continuation(Bytes line, Bytes *code)
{
    static Pattern dots = {"^\\.{3,}+:?+" SPACE};
    *code = line_unindented(line);
    return pattern_take(&dots, code, NULL);
}

bool transcript_is_prompt(Bytes line)
{
    Bytes code;
    return transcript_take_prompt(line, &code);
}

typedef struct {
    Buf typed, shown;
    size_t indent;   /* of the last prompt */
    bool typing;     /* the line before was typed */
    bool open_block; /* and the lines under it may have lost their prompts */
    bool open_cell;  /* a notebook's prompt stood alone, above its cell */
} Session;

static void take_line(Session *session, Bytes line, bool keeps_lines)
{
    Bytes code;
    if (transcript_take_prompt(line, &code)) {
        session->indent = line_indent(line);
        session->open_block = line_ends(line_trimmed(code), ":");
        session->open_cell = !code.size && line_starts(line_unindented(line), "In");
    } else if (session->typing && take_continuation(line, &code)) {
        session->open_block = false;
    } else if (keeps_lines ||
               (session->typing && !line_starts(line_unindented(line), "Out[") &&
                (session->open_cell ||
                 (session->open_block && (line_indent(line) > session->indent || !line.size))))) {
        code = line;
    } else {
        session->typing = false;
        line_add(&session->shown, line);
        return;
    }
    session->typing = true;
    line_add(&session->typed, code);
}

Bytes transcript_read(Intake *intake, Bytes text)
{
    Bytes rest = lines_find(text, transcript_is_prompt);
    Bytes before = {text.data, text.size - rest.size};
    if (!rest.data || lines_end_in_string(before))
        return text;
    Session session = {0};
    buf_add(intake->keeps_lines || lines_begin_as_code(before) ? &session.typed : &session.shown,
            before.data, before.size);
    for (Bytes line; line_next(&rest, &line);)
        take_line(&session, line, intake->keeps_lines);

    intake_step(intake, "Took what was typed at the prompts of a transcript.");
    size_t shown = lines_count_filled(buf_bytes(&session.shown));
    if (shown)
        intake_step(intake, "Left out %zu line%s of its output.", shown, shown == 1 ? "" : "s");
    AnswerContext context = {intake->arena, .is_output = true};
    intake_leave_out(intake, buf_bytes(&session.shown),
                     unmarked_judge(&context, buf_bytes(&session.shown)).culprit);
    text = arena_bytes(intake->arena, buf_bytes(&session.typed));
    buf_free(&session.typed);
    buf_free(&session.shown);
    return text;
}
