/* From a chat answer to its program. */
#include "engine/base/text.h"
#include "engine/lang/intake/reading.h"

const Language *block_language(const AnswerBlock *block)
{
    BlockKind kind = block_kind_of(block->label);
    return kind == BLOCK_PYTHON ? &language_python
           : kind == BLOCK_DIFF ? &language_diff
           : kind == BLOCK_TEXT ? language_of_name(text_or_empty(block->name))
                                : language_of_label(block->label);
}

ChatAnswer answer_list(Arena *arena, Bytes text)
{
    Intake intake = {arena, &(Paste){0}};
    AUTO_ERROR Error only_thinks = {0};
    text = text_with_newlines(arena, text);
    (void)thinking_read(&intake, &text, &only_thinks);
    return *reading_of_answer(&intake, text).answer;
}

void answer_say_joined(Intake *intake, size_t fences)
{
    if (fences == 1)
        intake_step(intake, "Took the code from its fence.");
    else if (fences)
        intake_step(intake, "Joined the code of %zu fences, in order.", fences);
}

static Bytes join_script(const Reading *reading)
{
    AUTO_BUF Buf program = {0};
    size_t taken = 0;
    VEC_EACH (piece, &reading->pieces)
        if (piece->shown->use == USE_PROGRAM) {
            script_add_code(&program, piece->code);
            taken++;
        }
    answer_say_joined(reading->intake, taken);
    return arena_bytes(reading->intake->arena, buf_bytes(&program));
}

static bool names_its_files(Bytes diff)
{
    static Pattern names = {"(?m)^[ \\t>]*+(?:diff --git |\\*\\*\\* Begin Patch|\\+{3} )"};
    return pattern_finds(&names, diff);
}

/* The reader of patches takes the whole answer, so that it misses no change and its line numbers
 * are the answer's. The diffs that were not chosen leave empty lines. */
static bool take_patch(Reading *reading, Bytes *text)
{
    const Paste *paste = reading->intake->paste;
    bool is_patch = paste->language == &language_diff && !paste->pick && names_its_files(*text);
    VEC_EACH (piece, &reading->pieces)
        is_patch |=
            piece->is_picked && piece->language == &language_diff && names_its_files(piece->code);
    if (!is_patch)
        return false;
    AUTO_BUF Buf kept = {0};
    Bytes rest = *text;
    VEC_EACH (piece, &reading->pieces) {
        Bytes whole = piece->part->whole, line;
        if (piece_is_live(piece) && piece->language == &language_diff)
            piece->shown->use = USE_EDIT;
        else if (piece_is_live(piece))
            piece->shown->is_choice = true;
        if (piece->language != &language_diff || !piece->part->is_aside || !whole.size)
            continue;
        buf_add(&kept, rest.data, line_before(rest, whole).size);
        rest = line_skip(line_onward(rest, whole), whole.size);
        while (line_next(&whole, &line))
            buf_add_char(&kept, '\n');
    }
    buf_add(&kept, rest.data, rest.size);
    *text = rest.size == text->size ? paste->input
                                    : arena_bytes(reading->intake->arena, buf_bytes(&kept));
    reading->intake->language = &language_diff;
    return true;
}

static bool take_edits(Reading *reading, Bytes *text, Error *error)
{
    Intake *intake = reading->intake;
    AUTO_BUF Buf diff = {0};
    if (!edits_make(reading, &diff, error))
        return false;
    if (diff.size) {
        intake_step(intake, "Made a diff of its code and your files.");
        intake->language = &language_diff;
        *text = arena_bytes(intake->arena, buf_bytes(&diff));
    }
    return true;
}

bool answer_read(Intake *intake, Bytes *text, Error *error)
{
    bool rehearses = intake->paste->rehearses;
    intake->in_answer = true;
    Reading reading = reading_of_answer(intake, *text);
    /* Of an answer inside a block of another, all is joined. */
    if (intake->answer)
        return python_join(&reading, text, error);
    intake->answer = reading.answer;
    if (!ways_choose(&reading, error))
        return false;
    if (rehearses && take_patch(&reading, text))
        return true;
    if (!take_edits(&reading, text, error))
        return false;
    if (intake->language)
        return true;
    files_arrange(&reading);
    if (!rehearses || !reading.language || reading.language == &language_python)
        return python_join(&reading, text, error);
    intake->language = reading.language;
    *text = join_script(&reading);
    return true;
}

bool answer_read_code(Intake *intake, const Language *language, Bytes *text, Error *error)
{
    if (language == &language_diff && names_its_files(*text))
        return true;
    Reading reading = reading_of_code(intake, language, *text);
    intake->answer = reading.answer;
    reading.answer->prose = "";
    return take_edits(&reading, text, error);
}
