/* What a model thinks aloud, drafts and all, before it answers. */
#include "engine/lang/intake/blocks.h"
#include "engine/lang/python/syntax/parse.h"

static const struct Marks {
    const char *opener, *closer;
} kinds[] = {
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"<thoughts>", "</thoughts>"},
    {"<reasoning>", "</reasoning>"},
    {"<reflection>", "</reflection>"},
    {"<scratchpad>", "</scratchpad>"},
    {"<seed:think>", "</seed:think>"},
    {"<details type=\"reasoning\"", "</details>"},
    {"[THINK]", "[/THINK]"},
    {"◁think▷", "◁/think▷"},
    {"<|begin_of_thought|>", "<|end_of_thought|>"},
    {"<|START_THINKING|>", "<|END_THINKING|>"},
    {"<|channel|>analysis<|message|>", "<|end|>"},
    {"Thinking...", "...done thinking."},
};

static bool take_mark(Bytes *text, const char *mark)
{
    size_t size = strlen(mark);
    bool found = text->size >= size && strncasecmp(text->data, mark, size) == 0;
    *text = line_skip(*text, found ? size : 0);
    return found;
}

/* Within a line a closer counts only before a fence or another mark, or right after a sentence, so
 * that a mention or a string ends nothing. `after` is what follows it on the line. */
static bool closes(Bytes line, const char *closer, Bytes *after)
{
    line = line_trimmed(line);
    const char *found = memmem(line.data, line.size, closer, strlen(closer));
    size_t at = found ? (size_t)(found - line.data) : 0;
    *after = line_skip(line, at);
    if (!take_mark(after, closer))
        return false;
    return !at || (!line_has((Bytes){line.data, at}, "#") && !line_is_code(line) &&
                   (!after->size || line_starts(*after, "```") || line_starts(*after, "<") ||
                    line.data[at - 1] == '.' || line_is_code(*after)));
}

/* Takes the thinking that `rest` begins with. If it never ends, it stays part of the answer. */
static bool take_thinking(Bytes *rest, const struct Marks *marks, bool *never_ends)
{
    Bytes inside = line_unindented(*rest), line, after;
    if (*never_ends || line_starts(*rest, "    ") || !take_mark(&inside, marks->opener))
        return false;
    while (line_next(&inside, &line))
        if (closes(line, marks->closer, &after)) {
            *rest = line_onward(*rest, after);
            return true;
        }
    *never_ends = true;
    return false;
}

/* Some chat templates put the opener into the prompt. */
static bool closes_alone(Bytes line, Bytes *after)
{
    return !line_starts(line, "    ") && !line_has(line, " </think>") &&
           !line_has(line, "<think>") && closes(line, "</think>", after);
}

/* Adds what is not thinking, and says whether anything was. */
static bool add_answer(Buf *out, Bytes text)
{
    bool never_ends[ARRAY_LEN(kinds)] = {0}, found = false, has_blocks = false;
    for (Bytes rest = text; rest.size;) {
        Bytes start = rest, line, after;
        size_t kind = 0;
        while (kind < ARRAY_LEN(kinds) && !take_thinking(&rest, &kinds[kind], &never_ends[kind]))
            kind++;
        bool thinks = kind < ARRAY_LEN(kinds);
        if (!thinks && blocks_skip(&rest)) {
            has_blocks = true;
        } else if (!thinks && line_next(&rest, &line) && !found && closes_alone(line, &after)) {
            thinks = true;
            rest = line_onward(start, after);
            has_blocks = false;
            buf_resize(out, 0);
        }
        /* The marks of a broken program's string. */
        if (thinks && !found && !has_blocks && lines_end_in_string(line_before(text, start)))
            return false;
        found |= thinks;
        if (!thinks)
            buf_add(out, start.data, line_before(start, rest).size);
    }
    return found;
}

bool thinking_read(Intake *intake, Bytes *text, Error *error)
{
    AUTO_BUF Buf out = {0};
    if (intake->in_answer || lines_begin_as_code(*text) || !add_answer(&out, *text))
        return true;
    intake->in_answer = true;
    intake_step(intake, "Left out the model's thinking, with any drafts in it.");
    Bytes answer = buf_bytes(&out);
    line_take_any(&answer, "\n");
    *text = arena_bytes(intake->arena, answer);
    return answer_may_hold_code(answer) || (answer.size && py_is_valid(answer)) ||
           error_set(error, "the input holds no code outside the model's thinking; give the code "
                            "alone, or ask for the answer again");
}
