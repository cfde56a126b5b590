/* A program's options and operands. */
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

Strings step_operands(const Step *step, const char *valued)
{
    Strings operands = {0};
    bool ended = false;
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        if (ended || word[0] != '-' || !word[1])
            VEC_PUSH(step->shell->arena, &operands, word);
        else
            at += text_is_among(word, valued);
        ended |= text_equal(word, "--");
    }
    return operands;
}

/* What follows Perl's -M is a module's name. */
bool step_has_option(const Step *step, char letter, const char *name)
{
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at];
        if (text_starts(word, "--")
                ? text_starts(word, name)
                : letter && *word == '-' && word[1] != 'M' && strchr(word, letter))
            return true;
    }
    return false;
}

Strings step_option_values(const Step *step, char letter, const char *names)
{
    Arena *arena = step->shell->arena;
    Strings values = {0};
    for (size_t at = 1; names && at < step->words.len; at++) {
        const char *word = step->words.items[at], *joined = NULL;
        if (text_equal(word, "--"))
            break;
        if (text_starts(word, "--") && strstr(names, arena_copy(arena, word, strcspn(word, "="))))
            joined = strchrnul(word, '=');
        else if (letter && *word == '-' && word[1] != '-')
            joined = strchr(word, letter);
        if (joined && *joined && joined[1])
            VEC_PUSH(arena, &values, joined + 1);
        else if (joined && ++at < step->words.len)
            VEC_PUSH(arena, &values, step->words.items[at]);
    }
    return values;
}

bool step_has_word(const Step *step, const char *words)
{
    VEC_EACH (word, &step->words)
        if (text_is_among(*word, words))
            return true;
    return false;
}

Strings step_arguments(const Step *step)
{
    return shell_words_from(step->words, 1);
}
