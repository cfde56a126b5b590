#include "engine/lang/intake/answer.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

#include <sys/param.h>

enum { LONGEST_TITLE = 200, TITLE_LINES = 12 };

const Language language_diff = {"diff patch"};

const char *block_use_name(BlockUse use)
{
    static const char *const names[USE_COUNT] = {[USE_LEFT_OUT] = "left_out",
                                                 [USE_PROGRAM] = "program",
                                                 [USE_FILE] = "file",
                                                 [USE_TEST] = "test",
                                                 [USE_EDIT] = "edit",
                                                 [USE_OTHER_WAY] = "other_way",
                                                 [USE_SUPERSEDED] = "superseded",
                                                 [USE_BEFORE] = "before",
                                                 [USE_REPEATED] = "repeated",
                                                 [USE_SAMPLE] = "sample",
                                                 [USE_COMMANDS] = "commands",
                                                 [USE_OUTPUT] = "output",
                                                 [USE_TREE] = "tree",
                                                 [USE_UNCHECKED] = "unchecked"};
    return names[use];
}

bool block_lies_beside(const AnswerBlock *block)
{
    return block->use == USE_FILE || block->use == USE_TEST;
}

bool answer_add_files(Arena *arena, ChatAnswer *answer, Inputs *inputs, Error *error)
{
    if (!answer)
        return true;
    size_t given = inputs->files.len;
    VEC_EACH (block, &answer->blocks) {
        bool is_imported = block->use == USE_PROGRAM && block->name &&
                           text_equal(block->name, answer->imported_as);
        if (!block_lies_beside(block) && !is_imported)
            continue;
        const InputFile *same = inputs_find(inputs, block->name);
        size_t at = same ? (size_t)(same - inputs->files.items) : given;
        if (at < given)
            block->use = is_imported ? USE_PROGRAM : USE_SAMPLE;
        else if (same)
            inputs->files.items[at].content =
                bytes_of(text_join(arena, same->content, '\n', bytes_of(block->text)));
        else if (!inputs_add_bytes(arena, inputs, block->name, bytes_of(block->text), error))
            return error_set(error, "block %d: %s", block->number, error->message);
    }
    if (!inputs->args.len)
        strings_add_all(arena, &inputs->args, &answer->arguments);
    return true;
}

const char *answer_title(Arena *arena, const char *prose)
{
    static Pattern manners = {
        "(?i)^[#>\\s]*+(?:(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|yes|no problem|"
        "got it|(?:great|good) (?:question|catch|idea))[!.,:] *+)*+(?:(?:here(?:'s|’s| is| are)|"
        "below (?:is|are)|i(?:'ve|’ve| have|'ll)? (?:written|wrote|write|created?)) "
        "(?:an? |the )?)?"};
    static Pattern tells_nothing = {
        "(?i)^(?:[\\W\\d]*+(?:(?:the|python|bash|script|code|solution|answer|usage|"
        "output|example|overview|how|it|works|to|use|run|explanation|notes?|project|structure|you|"
        "go|this|before|after|option|step|\\d|\\S++(?<=\\.py|\\.sh|\\.js))\\W*+)*+)$"};
    static Pattern sentence = {"^.*?(?=[.!?] |[.:!]?\\s*+$)"};
    Bytes rest = bytes_of(prose), line;
    for (size_t read = 0; read < TITLE_LINES && line_next(&rest, &line) && !line_is(line, "[1]");
         read += line.size > 0) {
        Bytes plain = {line.data, MIN(line.size, 2 * (size_t)LONGEST_TITLE)};
        plain =
            text_replace(arena, text_replace(arena, plain, bytes_of("**"), ""), bytes_of("`"), "");
        PatternMatch match;
        pattern_take(&manners, &plain, NULL);
        if (!pattern_take(&sentence, &plain, &match) ||
            pattern_finds(&tells_nothing, match.group[0]))
            continue;
        Bytes title = match.group[0];
        title.size = text_valid_size((Bytes){title.data, MIN(title.size, LONGEST_TITLE)});
        char *copy = arena_text(arena, title);
        if (*copy >= 'a' && *copy <= 'z' && !line_starts(line, "`"))
            *copy += 'A' - 'a';
        return copy;
    }
    return NULL;
}
