#include "engine/policy/secrets/code.h"

#include "engine/base/map.h"
#include "engine/base/text.h"
#include "engine/lang/python/syntax/token.h"
#include "engine/policy/secrets/pattern.h"

enum { LONGEST_EXECUTED = 64 * 1024 };

static Pattern call = {"^(?!\\w+\\(\\d+\\)$).*?[a-z_]{2}\\w{0,40}\\("};
static Pattern command = {
    "\\$\\([a-z/]{2}[^)]*+\\)|`[a-z/]{2}[^`]*+`|[;|][a-z/]{2,}+[;|<>$]|&&[a-z/]{2}|\\$\\{?IFS"};
static Pattern used = {"(?:\\.[A-Za-z_]\\w{0,80}+){0,8}+(?:\\(| {1,8}+= )"};

/* One word: names and numbers, with no bracket, assignment or second statement. */
static Pattern bare_word = {"^[^\\s'\"()\\[\\]{},;:=#]++=*+$"};

static size_t offset_of(Bytes text, Bytes part)
{
    return (size_t)(part.data - text.data);
}

static bool is_used(Bytes text, Bytes part)
{
    Bytes use;
    size_t end = offset_of(text, part) + part.size;
    return end < text.size && strchr("(. ", text.data[end]) &&
           pattern_match_at(&used, text, end, &use) == PATTERN_FOUND;
}

bool code_is_at(Bytes text, Bytes part)
{
    return is_used(text, part) || pattern_finds(&command, part) ||
           (memchr(part.data, '(', part.size) && pattern_finds(&call, part) && py_is_valid(part));
}

Bytes code_without_mark(Bytes source)
{
    size_t size = strlen(BYTE_ORDER_MARK);
    return source.size >= size && memcmp(source.data, BYTE_ORDER_MARK, size) == 0
               ? (Bytes){source.data + size, source.size - size}
               : source;
}

Bytes code_string_body(Bytes token)
{
    size_t prefix = 0;
    while (prefix < 2 && prefix < token.size && strchr("bfrtuBFRTU", token.data[prefix]))
        prefix++;
    const char *quote = token.data + prefix;
    size_t rest = token.size - prefix;
    if (rest < 2 || !strchr("'\"", *quote) || quote[rest - 1] != *quote)
        return token;
    size_t quotes = rest >= 6 && quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    return (Bytes){quote + quotes, rest - 2 * quotes};
}

Bytes code_unescape(Arena *arena, Bytes body)
{
    if (!memchr(body.data, '\\', body.size))
        return body;
    char *plain = arena_alloc(arena, body.size + 1);
    size_t size = 0;
    for (size_t at = 0; at < body.size; at++) {
        bool escape =
            body.data[at] == '\\' && at + 1 < body.size && strchr("\\'\"n", body.data[at + 1]);
        at += escape;
        plain[size++] = (char)(escape && body.data[at] == 'n' ? '\n' : body.data[at]);
    }
    return (Bytes){plain, size};
}

/* How often a name stands in the code: outside every find, and in a find that follows no `=`. */
typedef struct {
    size_t outside, loose;
} Uses;

typedef struct {
    Arena arena;
    Bytes source;
    CodeSpans spans;
    Map uses;
    bool executes;
    bool counted, valid;    /* the first says that `uses` and the second are known */
    const CodeSpan *judged; /* the last string that was parsed */
    bool judged_valid;
} Program;

static Bytes text_of(const Program *program, const CodeSpan *span)
{
    return (Bytes){program->source.data + span->start, span->end - span->start};
}

static Bytes value_of(const Program *program, const Secret *secret)
{
    return (Bytes){program->source.data + secret->start, secret->size};
}

static bool is_before(const Program *program, const CodeSpan *span, size_t steps, const char *list)
{
    if ((size_t)(span - program->spans.items) < steps)
        return false;
    Bytes text = text_of(program, span - steps);
    char word[sizeof "runsource"] = {0};
    return text.size < sizeof word && text_is_among(memcpy(word, text.data, text.size), list);
}

static bool is_executor(const Program *program, const CodeSpan *span, size_t steps)
{
    return is_before(program, span, steps, "exec eval timeit runsource") ||
           (is_before(program, span, steps, "compile") &&
            !is_before(program, span, steps + 1, "."));
}

static bool is_assigned(const Program *program, const Secret *secret)
{
    size_t at = secret->start;
    while (at && program->source.data[at - 1] == ' ')
        at--;
    return at && strchr("=:", program->source.data[at - 1]);
}

static bool is_bare(const Program *program, const Secret *secret)
{
    Bytes value = value_of(program, secret), rest = program->source;
    size_t end = secret->start + secret->size;
    return pattern_finds(&bare_word, value) && !is_used(rest, value) &&
           (end == rest.size || !strchr("[=", rest.data[end]));
}

static bool is_name(const CodeSpan *span)
{
    return span->kind == SPAN_NAME || span->kind == SPAN_DEFINITION;
}

static void count_uses(Program *program, const SecretList *found)
{
    if (program->counted)
        return;
    program->counted = true;
    program->valid = py_is_valid(code_without_mark(program->source));
    const Secret *secret = found->items, *end = secret + found->len, *judged = NULL;
    bool bare = false;
    VEC_EACH (span, &program->spans) {
        if (!is_name(span))
            continue;
        while (secret < end && secret->start + secret->size <= span->start)
            secret++;
        bool inside = secret < end && secret->start < span->end;
        if (inside && judged != secret)
            bare = is_bare(program, judged = secret);
        void **slot = map_put(&program->arena, &program->uses, text_of(program, span));
        Uses *uses = *slot = *slot ? *slot : ARENA_NEW(&program->arena, Uses);
        /* In text that is no program, such as a chat answer, most names are words. */
        bool defined = span->kind == SPAN_DEFINITION || is_before(program, span, 1, "import as");
        uses->outside +=
            defined ||
            (program->valid ? !inside || !bare : is_used(program->source, text_of(program, span)));
        uses->loose += inside && !is_assigned(program, secret);
    }
}

/* A credential that was pasted without quotes is names that nothing defines, and cannot run. */
static bool is_stray(const Program *program, const Secret *secret, const CodeSpan *span)
{
    size_t end = secret->start + secret->size, own = !is_assigned(program, secret);
    if (!is_bare(program, secret) || (span->kind == SPAN_KEYWORD && span->end >= end) ||
        (program->valid && (secret->part != SECRET_WHOLE || span->start != secret->start ||
                            is_before(program, span, 1, ". import from as"))))
        return false;
    for (; span < program->spans.items + program->spans.len && span->start < end; span++) {
        const Uses *uses = is_name(span) ? map_get(&program->uses, text_of(program, span)) : NULL;
        if (uses && (uses->outside || (program->valid && uses->loose > own)))
            return false;
    }
    return true;
}

static bool holds_python(Program *program, const CodeSpan *span, Bytes body)
{
    if (program->judged != span) {
        AUTO_ARENA Arena arena = {0};
        program->judged = span;
        program->judged_valid =
            body.size > LONGEST_EXECUTED || py_is_valid(code_unescape(&arena, body));
    }
    return program->judged_valid;
}

/* In a program that executes text, a string may be code, though not what is quoted within it. */
static bool is_executed(Program *program, const Secret *secret, const CodeSpan *span)
{
    Bytes value = value_of(program, secret), body = code_string_body(text_of(program, span));
    if (secret->part == SECRET_COPY && is_used(program->source, value))
        return true;
    if (!program->executes)
        return false;
    const Uses *uses = map_get(&program->uses, value);
    bool given = is_before(program, span, 1, "(") && is_executor(program, span, 2);
    if ((uses && uses->outside) || is_used(program->source, value))
        return true;
    if (value.size >= body.size)
        return given ||
               ((memchr(value.data, '(', value.size) || memchr(value.data, '=', value.size)) &&
                py_is_valid(value));
    bool enclosed =
        value.data > body.data && (strchr("'\"", value.data[-1]) ||
                                   (secret->part != SECRET_COPY && strchr("=:", value.data[-1])));
    return !enclosed && secret->part != SECRET_KEY_LINE && secret->part != SECRET_KEY_START &&
           !secrets_find_sure(&program->arena, value).len &&
           (given || holds_python(program, span, body));
}

SecretList code_sift(Arena *arena, Bytes source, const SecretList *found, SecretList *code)
{
    SecretList maskable = {0};
    if (!found->len)
        return maskable;
    Program program = {.source = source};
    program.spans = py_spans(&program.arena, source);
    VEC_EACH (span, &program.spans)
        if (span->kind == SPAN_NAME && span->end - span->start >= strlen("exec") &&
            strchr("ectr", source.data[span->start]))
            program.executes = program.executes || is_executor(&program, span, 0);
    const CodeSpan *span = program.spans.items, *end = span + program.spans.len;
    VEC_EACH (secret, found) {
        while (span < end && span->end <= secret->start)
            span++;
        if (span == end)
            continue;
        Secret part = *secret;
        bool text =
            span->start <= part.start && (span->kind == SPAN_STRING || span->kind == SPAN_COMMENT);
        if (text && part.start + part.size > span->end)
            part.size = span->end - part.start;
        if (!text || program.executes)
            count_uses(&program, found);
        bool runs = text ? span->kind == SPAN_STRING && is_executed(&program, &part, span)
                         : !is_stray(&program, &part, span);
        VEC_PUSH(arena, runs ? code : &maskable, part);
    }
    arena_free(&program.arena);
    return maskable;
}
