#include "engine/lang/python/secrets/secrets.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/python/secrets/literals.h"
#include "engine/lang/python/syntax/token.h"
#include "engine/policy/secrets/looks.h"
#include "engine/policy/secrets/mask.h"

enum { LONGEST_EXECUTED = 64 * 1024 };

/* One word: names and numbers, with no bracket, assignment or second statement. */
static Pattern bare_word = {"^[^\\s'\"()\\[\\]{},;:=#]++=*+$"};

static Bytes without_mark(Bytes source)
{
    line_take(&source, BYTE_ORDER_MARK);
    return source;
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
} SiftedCode;

static Bytes text_of(const SiftedCode *program, const CodeSpan *span)
{
    return (Bytes){program->source.data + span->start, span->end - span->start};
}

static bool is_before(const SiftedCode *program, const CodeSpan *span, size_t steps,
                      const char *list)
{
    return (size_t)(span - program->spans.items) >= steps &&
           line_is_among(text_of(program, span - steps), list);
}

static bool is_executor(const SiftedCode *program, const CodeSpan *span, size_t steps)
{
    return is_before(program, span, steps, "exec eval timeit runsource") ||
           (is_before(program, span, steps, "compile") &&
            !is_before(program, span, steps + 1, "."));
}

/* __import__("name"), getattr(module, "name") */
static bool names_code(const SiftedCode *program, const CodeSpan *span)
{
    return is_before(program, span, 2, "__import__ import_module") ||
           (is_before(program, span, 4, "getattr") && is_before(program, span, 1, ","));
}

static bool is_assigned(const SiftedCode *program, const Secret *secret)
{
    size_t at = secret->start;
    while (at && program->source.data[at - 1] == ' ')
        at--;
    return at && strchr("=:", program->source.data[at - 1]);
}

static bool is_bare(const SiftedCode *program, const Secret *secret)
{
    Bytes value = secrets_value(program->source, secret), rest = program->source;
    size_t end = secret->start + secret->size;
    return pattern_finds(&bare_word, value) && !looks_used(rest, value) &&
           (end == rest.size || !strchr("[=", rest.data[end]));
}

static bool is_name(const CodeSpan *span)
{
    return span->kind == SPAN_NAME || span->kind == SPAN_DEFINITION;
}

static void count_uses(SiftedCode *program, const SecretList *found)
{
    if (program->counted)
        return;
    program->counted = true;
    program->valid = py_is_valid(without_mark(program->source));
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
            defined || (program->valid ? !inside || !bare
                                       : looks_used(program->source, text_of(program, span)));
        uses->loose += inside && !is_assigned(program, secret);
    }
}

/* A credential that was pasted without quotes is names that nothing defines, and cannot run. */
static bool is_stray(const SiftedCode *program, const Secret *secret, const CodeSpan *span)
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

static bool holds_python(SiftedCode *program, const CodeSpan *span, Bytes body)
{
    if (program->judged != span) {
        AUTO_ARENA Arena arena = {0};
        program->judged = span;
        program->judged_valid =
            body.size > LONGEST_EXECUTED || py_is_valid(text_unescaped(&arena, body));
    }
    return program->judged_valid;
}

/* In a program that executes text, a string may be code, though not what is quoted within it. */
static bool is_executed(SiftedCode *program, const Secret *secret, const CodeSpan *span)
{
    Bytes value = secrets_value(program->source, secret),
          body = literals_body(text_of(program, span));
    if ((secret->part == SECRET_COPY &&
         (looks_used(program->source, value) || looks_like_operand(program->source, value))) ||
        names_code(program, span))
        return true;
    if (!program->executes)
        return false;
    const Uses *uses = map_get(&program->uses, value);
    bool given = is_before(program, span, 1, "(") && is_executor(program, span, 2);
    if ((uses && uses->outside) || looks_used(program->source, value))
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

/* Parts the finds, which are in order, into those that may be masked and those in `code`. */
static SecretList sift(Arena *arena, Bytes source, const SecretList *found, SecretList *code)
{
    SecretList maskable = {0};
    if (!found->len)
        return maskable;
    SiftedCode program = {.source = source};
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

static SecretList find_in_source(Arena *arena, Bytes source, const PyTree *tree)
{
    AUTO_ARENA Arena scratch = {0};
    PyTree parsed = tree ? *tree : py_parse(&scratch, without_mark(source));
    return secrets_merge(arena, mask_by_lines(arena, source, secrets_find(arena, source)),
                         literals_find(arena, source, &parsed));
}

SecretList py_secrets_find(Arena *arena, Bytes source, const PyTree *tree)
{
    SecretList found = find_in_source(arena, source, tree), code = {0};
    return sift(arena, source, &found, &code);
}

Bytes py_secrets_mask(Arena *arena, Bytes source, SecretsKnown *known)
{
    AUTO_ARENA Arena scratch = {0};
    for (int pass = 0; pass < MASK_MOST_PASSES; pass++) {
        SecretList all = mask_with_copies(&scratch, source, find_in_source(&scratch, source, NULL),
                                          known),
                   code = {0};
        SecretList maskable = sift(&scratch, source, &all, &code), found = {0};
        /* What is code in one place is in sight, and may be what a string elsewhere refers to. */
        VEC_EACH (secret, &code)
            secrets_spare(known, secrets_value(source, secret));
        VEC_EACH (secret, &maskable)
            if (secret->part != SECRET_COPY ||
                !map_get(&known->spared, secrets_value(source, secret)))
                VEC_PUSH(&scratch, &found, *secret);
        if (!found.len)
            break;
        source = mask_apply(&scratch, source, found);
        if (!secrets_find(&scratch, source).len)
            break;
    }
    return arena_bytes(arena, source);
}

void py_secrets_learn(SecretsKnown *known, Bytes source)
{
    AUTO_ARENA Arena arena = {0};
    mask_learn(known, source, py_secrets_find(&arena, source, NULL));
}
