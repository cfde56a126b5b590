#include "app/copies.h"

#include "engine/base/digest.h"
#include "engine/base/json.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

#include <ctype.h>
#include <sys/param.h>

/* A shorter source turns up by chance in a longer text. */
enum { SHORTEST_PART = 24, MOST_ESCAPINGS = 3 };

#define MASK "MASKED_"

/* The next line that is not blank, without the space around it. It is empty at the end. */
static Bytes take_line(Bytes *rest)
{
    line_take(rest, BYTE_ORDER_MARK);
    const char *start = rest->data, *end = start + rest->size;
    while (start < end && isspace((unsigned char)*start))
        start++;
    const char *stop = start;
    while (stop < end && *stop != '\n' && *stop != '\r')
        stop++;
    *rest = (Bytes){stop, (size_t)(end - stop)};
    while (stop > start && isspace((unsigned char)stop[-1]))
        stop--;
    return (Bytes){start, (size_t)(stop - start)};
}

static bool is_masked_by(Bytes line, size_t offset)
{
    return line_has((Bytes){line.data, MIN(offset + strlen(MASK), line.size)}, MASK);
}

/* Each check masks what it knows is secret, so copies agree only up to a line's first mask. */
static bool is_same_line(Bytes a, Bytes b, size_t *agreed)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    bool same =
        (size == a.size && size == b.size) || is_masked_by(a, size) || is_masked_by(b, size);
    *agreed += same ? size : 0;
    return same;
}

/* Whether the text has every line of the source, in order. */
static bool holds(Bytes text, Bytes source)
{
    while (source.size && isspace((unsigned char)source.data[source.size - 1]))
        source.size--;
    if (source.size >= SHORTEST_PART && memmem(text.data, text.size, source.data, source.size))
        return true;
    size_t agreed = 0;
    bool has_more = false;
    Bytes wanted = take_line(&source);
    for (Bytes line; (line = take_line(&text)).size;) {
        if (wanted.size && is_same_line(line, wanted, &agreed))
            wanted = take_line(&source);
        else
            has_more = true;
    }
    return !wanted.size && agreed >= (has_more ? SHORTEST_PART : 1);
}

const char *copies_word(Arena *arena, Bytes source)
{
    Bytes longest = {0};
    for (size_t at = 0, size; at < source.size; at += size + 1) {
        size = strspn(source.data + at, NAME_LETTERS);
        if (size > longest.size && !line_has((Bytes){source.data + at, size}, MASK))
            longest = (Bytes){source.data + at, size};
    }
    return longest.size ? arena_bytes(arena, longest).data : NULL;
}

/* The next string in double quotes that ends on its own line. It is empty at the end. */
static Bytes take_string(Bytes *rest)
{
    size_t start = SIZE_MAX;
    for (size_t at = 0; at < rest->size; at++) {
        char byte = rest->data[at];
        if (byte == '"' && start != SIZE_MAX) {
            Bytes string = {rest->data + start, at + 1 - start};
            *rest = line_skip(*rest, at + 1);
            return string;
        }
        if (byte == '"' || byte == '\n')
            start = byte == '"' ? at : SIZE_MAX;
        at += byte == '\\';
    }
    return (Bytes){0};
}

static bool holds_escaped(Bytes text, Bytes source, const char *word, int escapings)
{
    for (Bytes string; escapings && (string = take_string(&text)).size;) {
        if (string.size < SHORTEST_PART || !line_has(string, word))
            continue;
        AUTO_JSON json_t *json =
            json_loadb(string.data, string.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        Bytes inner = {json_string_value(json), json_string_length(json)};
        if (json && (holds(inner, source) || holds_escaped(inner, source, word, escapings - 1)))
            return true;
    }
    return false;
}

/* Of a source that was erased before, only the hash is left. */
bool copies_in_text(Bytes text, const Receipt *forgotten)
{
    AUTO_ARENA Arena arena = {0};
    Bytes source = forgotten->source;
    const char *word = copies_word(&arena, source);
    if (text_equal(digest_sha256(&arena, text), forgotten->sha256) || holds(text, source) ||
        (word && holds_escaped(text, source, word, MOST_ESCAPINGS)))
        return true;
    /* It may be the notebook or the answer that the source was taken from. */
    AUTO_ERROR Error no_code = {0};
    Source program;
    return intake_read(&arena, NULL, text, &program, &no_code) &&
           !bytes_equal(program.bytes, text) &&
           (holds(program.bytes, source) ||
            text_equal(digest_sha256(&arena, program.bytes), forgotten->sha256));
}

static bool is_in_excerpt(const Rehearsed *rehearsed, const Receipt *forgotten)
{
    AUTO_ARENA Arena arena = {0};
    VEC_EACH (row, &rehearsed->summary) {
        Strings lines = text_words(&arena, text_or_empty(row->excerpt), "\n");
        VEC_EACH (line, &lines)
            ++*line; /* past its sign */
        if (lines.len && copies_in_text(bytes_of(text_join_all(&arena, &lines, "\n")), forgotten))
            return true;
    }
    return false;
}

/* A few letters that are all of the output, or a command's word, are so by chance. */
bool copies_in_run(const Receipt *receipt, const Receipt *forgotten)
{
    bool is_long = forgotten->source.size >= SHORTEST_PART;
    bool is_command = receipt->kind == RECEIPT_COMMAND;
    const Strings *arguments = is_command ? &receipt->command->argv : &receipt->inputs.args;
    VEC_EACH (argument, arguments)
        if ((is_long || !is_command) && copies_in_text(bytes_of(*argument), forgotten))
            return true;
    if (receipt->kind == RECEIPT_REHEARSAL && is_long &&
        is_in_excerpt(receipt->rehearsal, forgotten))
        return true;
    for (size_t at = 0; is_long && receipt->answer && at < receipt->answer->blocks.len; at++)
        if (copies_in_text(bytes_of(receipt->answer->blocks.items[at].text), forgotten))
            return true;
    const char *said[] = {receipt->title, receipt->prose, receipt->claim.purpose};
    for (size_t at = 0; is_long && at < ARRAY_LEN(said); at++)
        if (said[at] && copies_in_text(bytes_of(said[at]), forgotten))
            return true;
    const Run *run = receipt->run;
    return is_long && run &&
           (copies_in_text(bytes_of(run->out), forgotten) ||
            copies_in_text(bytes_of(run->err), forgotten));
}

static void empty_input(Receipt *receipt, const char *name, Bytes *content, const Strings *hashes)
{
    Arena *arena = &receipt->arena;
    if (!content->data || !strings_contain(hashes, digest_sha256(arena, *content)))
        return;
    *content = bytes_of("");
    strings_printf(arena, &receipt->intake,
                   "Erased %s, which held code that was forgotten, with the output and the "
                   "findings' targets.",
                   name);
}

void copies_remove(Receipt *receipt, const Receipt *forgotten, const Strings *hashes)
{
    size_t said = receipt->intake.len;
    VEC_EACH (argument, &receipt->inputs.args)
        if (copies_in_text(bytes_of(*argument), forgotten))
            *argument = "";
    VEC_EACH (file, &receipt->inputs.files)
        empty_input(receipt, file->name, &file->content, hashes);
    empty_input(receipt, "standard input", &receipt->inputs.standard_input, hashes);
    if (receipt->intake.len == said)
        VEC_PUSH(&receipt->arena, &receipt->intake,
                 "Erased what it had of code that was forgotten, with the output and the findings' "
                 "targets.");
    receipt->title = receipt->prose = receipt->claim.purpose = NULL;
    receipt->answer = NULL;
    VEC_EACH (finding, &receipt->findings) {
        finding->target = finding->policy_line = finding->code = NULL;
        finding->message = rule_get(finding->rule)->message;
    }
    if (receipt->kind == RECEIPT_REHEARSAL)
        VEC_EACH (row, &receipt->rehearsal->summary)
            row->excerpt = NULL;
    if (receipt->run) {
        receipt->run->out = receipt->run->err = "";
        receipt->run->files.len = 0;
    }
}
