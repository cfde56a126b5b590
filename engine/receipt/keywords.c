#include "engine/receipt/keywords.h"

#include "engine/base/text.h"

const char *keywords_rules(Arena *arena, const Receipt *receipt)
{
    Strings rules = {0};
    if (receipt->kind == RECEIPT_COMMAND)
        VEC_EACH (refused, &receipt->command->refusals)
            strings_add_once(arena, &rules, rule_get(refused->rule)->id);
    VEC_EACH (finding, &receipt->findings)
        if (finding->action != ACTION_NOTE)
            strings_add_once(arena, &rules, rule_get(finding->rule)->id);
    return text_join_all(arena, &rules, " ");
}

static void add_lines(Buf *words, const Strings *lines)
{
    VEC_EACH (line, lines)
        if (*line)
            buf_printf(words, "\n%s", *line);
}

static void add_command(Buf *words, const CommandRun *command)
{
    buf_printf(words, "\n%s", command->folder);
    add_lines(words, &command->boundary.writable);
    add_lines(words, &command->boundary.skipped);
    add_lines(words, &command->runs_later);
    VEC_EACH (refused, &command->refusals) {
        buf_printf(words, "\n%s %s", rule_get(refused->rule)->id, refused->target);
        VEC_EACH (act, &refused->acts)
            buf_printf(words, " %s", *act);
    }
}

Bytes keywords_text(Arena *arena, const Receipt *receipt, bool with_origin)
{
    AUTO_BUF Buf words = {0};
    buf_add_text(&words, receipt->name);
    const Claim *claim = &receipt->claim;
    const char *said[] = {with_origin ? receipt->origin : NULL,
                          claim->agent,
                          claim->conversation,
                          claim->purpose,
                          receipt->title,
                          receipt->prose};
    add_lines(&words, &(Strings){said, ARRAY_LEN(said)});
    if (receipt->run)
        VEC_EACH (file, &receipt->run->files)
            buf_printf(&words, "\n%s", file->name);
    VEC_EACH (finding, &receipt->findings)
        if (finding->action != ACTION_NOTE)
            buf_printf(&words, "\n%s %s %s", rule_get(finding->rule)->id,
                       text_or_empty(finding->target), finding->message);
    if (receipt->run)
        buf_printf(&words, "\n%s\n%s", receipt->run->out, receipt->run->err);
    if (receipt->kind == RECEIPT_REHEARSAL)
        VEC_EACH (change, &receipt->rehearsal->changes)
            buf_printf(&words, "\n%s %s", change->path, text_or_empty(change->from));
    if (receipt->kind == RECEIPT_COMMAND)
        add_command(&words, receipt->command);
    return arena_bytes(arena, buf_bytes(&words));
}
