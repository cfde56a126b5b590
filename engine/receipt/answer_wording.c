#include "engine/receipt/answer_wording.h"

#include "engine/base/text.h"
#include "engine/lang/intake/lines.h"

#include <sys/param.h>

enum { LONGEST_QUOTE = 40, MOST_NAMED = 6 };

const char *answer_wording_what(Arena *arena, const AnswerBlock *block)
{
    Bytes text = bytes_of(block->text), first = lines_find(text, line_is_statement);
    size_t count = lines_count_filled(text);
    const char *lines = text_counted(arena, count, "line", "lines");
    const char *label = *block->label ? block->label : "no label";
    first = first.data ? line_trimmed(line_take_until(&first, "\n")) : bytes_of("");
    if (block->name || count != 1 || !first.size)
        return arena_printf(arena, "%s, %s", block->name ? block->name : label, lines);
    size_t size = text_valid_size((Bytes){first.data, MIN(first.size, LONGEST_QUOTE)});
    return arena_printf(arena, "%s, `%.*s%s`", label, (int)size, first.data,
                        size < first.size ? "..." : "");
}

const char *answer_wording_use(const AnswerBlock *block)
{
    static const char *const words[USE_COUNT] = {[USE_LEFT_OUT] = "left out",
                                                 [USE_PROGRAM] = "the program",
                                                 [USE_FILE] = "lies beside the program",
                                                 [USE_TEST] = "a test beside it, not run",
                                                 [USE_EDIT] = "a change to your files",
                                                 [USE_OTHER_WAY] = "left out: not the one taken",
                                                 [USE_SUPERSEDED] =
                                                     "left out: a later block has it",
                                                 [USE_BEFORE] = "left out: the code before",
                                                 [USE_REPEATED] = "left out: repeats another block",
                                                 [USE_SAMPLE] = "left out: only a sample of it",
                                                 [USE_COMMANDS] = "left out: sets up or starts it",
                                                 [USE_OUTPUT] = "left out: sample output",
                                                 [USE_TREE] = "left out: a tree of folders",
                                                 [USE_UNCHECKED] = "not checked, and could run"};
    return words[block->use];
}

bool answer_wording_is_open(const ChatAnswer *answer)
{
    for (size_t at = 0; answer && !answer->pick && at < answer->blocks.len; at++)
        if (answer->blocks.items[at].is_choice && answer->blocks.items[at].use != USE_TEST)
            return true;
    return false;
}

void answer_wording_scope(Arena *arena, Strings *sentences, const Receipt *receipt,
                          RemedyTerms terms)
{
    const ChatAnswer *answer = receipt->answer;
    if (receipt->kind == RECEIPT_CHECK && receipt->run && line_has(receipt->source, "plt.show("))
        strings_printf(arena, sentences, "A check keeps no picture. To open it: %s",
                       remedy_term(REMEDY_TRY, terms));
    if (!answer)
        return;
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL, has_other_code = false,
         is_named = false;
    Strings taken = {0}, choices = {0}, beside = {0}, unread = {0};
    VEC_EACH (block, &answer->blocks) {
        const char *number = arena_printf(arena, "%d", block->number);
        bool is_scanned = !is_rehearsal && !answer->pick &&
                          (block->use == USE_OTHER_WAY || block->use == USE_SUPERSEDED);
        has_other_code |= block->use == USE_UNCHECKED && block_language(block);
        is_named |= block->name && block->use == USE_PROGRAM;
        if (block->is_choice && block->use != USE_TEST)
            VEC_PUSH(arena, &choices, number);
        if (block->use == USE_PROGRAM || block->use == USE_EDIT)
            VEC_PUSH(arena, &taken, number);
        else if (block_lies_beside(block))
            VEC_PUSH(arena, &beside, block->name);
        else if (!is_scanned && block_language(block) &&
                 (block->use == USE_LEFT_OUT || block->use == USE_OTHER_WAY ||
                  (block->use == USE_BEFORE && !is_rehearsal)))
            VEC_PUSH(arena, &unread, number);
    }
    if (taken.len && answer_wording_is_open(answer))
        strings_printf(arena, sentences,
                       "The answer offers a choice, and block %s was taken. Choose block %s %s.",
                       text_some_of(arena, taken, MOST_NAMED),
                       text_join_all(arena, &choices, " or "), remedy_term(REMEDY_PICK, terms));
    if (unread.len)
        strings_printf(arena, sentences, "Code that was neither run nor checked: block %s.",
                       text_some_of(arena, unread, MOST_NAMED));
    if (beside.len)
        strings_printf(arena, sentences, "It comes with %s, from the same answer.",
                       text_some_of(arena, beside, MOST_NAMED));
    if (is_rehearsal && (beside.len || (is_named && !rehearsed_count(receipt->rehearsal))) &&
        terms[REMEDY_INTO])
        strings_printf(arena, sentences,
                       "The answer's files are no changes. To save them, name the folder %s.",
                       terms[REMEDY_INTO]);
    if (!is_rehearsal && !taken.len && has_other_code)
        strings_printf(arena, sentences, "Only Python is checked. To see what it does: %s",
                       remedy_term(REMEDY_TRY, terms));
}
