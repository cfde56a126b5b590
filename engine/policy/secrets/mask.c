#include "engine/policy/secrets/mask.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/key_block.h"
#include "engine/policy/secrets/looks.h"

#include <ctype.h>

enum { MOST_KNOWN = 4096, SHORTEST_KNOWN = 6, SHORT_KNOWN = 8, MOST_ALIKE = 16 };

SecretList mask_by_lines(Arena *arena, Bytes text, SecretList found)
{
    SecretList lines = {0};
    VEC_EACH (secret, &found) {
        if (secret->part != SECRET_KEY_START) {
            VEC_PUSH(arena, &lines, *secret);
            continue;
        }
        size_t at = 0;
        SecretPart part = SECRET_KEY_START;
        for (Bytes line; (line = key_block_line(secrets_value(text, secret), &at)).size;) {
            if (looks_like_code(text, line))
                continue;
            VEC_PUSH(arena, &lines,
                     (Secret){(size_t)(line.data - text.data), line.size, secret->kind, part});
            part = SECRET_KEY_LINE;
        }
    }
    return lines;
}

/* How many known values sort at or before the text. */
static size_t rank_of(const SecretsKnown *known, Bytes text)
{
    size_t low = 0, high = known->values.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Bytes value = known->values.items[middle];
        int order = memcmp(value.data, text.data, value.size < text.size ? value.size : text.size);
        if (order < 0 || (order == 0 && value.size <= text.size))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint8_t start_of(const char *text)
{
    return (uint8_t)(text[0] * 31 + text[1] * 7 + text[2]);
}

static void learn_value(SecretsKnown *known, Bytes value)
{
    if (value.size < SHORTEST_KNOWN || known->values.len == MOST_KNOWN || looks_like_word(value))
        return;
    size_t rank = rank_of(known, value);
    if (rank && bytes_equal(known->values.items[rank - 1], value))
        return;
    VEC_PUSH(&known->arena, &known->values, value);
    Bytes *slot = known->values.items + rank;
    memmove(slot + 1, slot, (known->values.len - 1 - rank) * sizeof *slot);
    *slot = arena_bytes(&known->arena, value);
    known->starts[start_of(value.data)] = true;
}

void mask_learn(SecretsKnown *known, Bytes text, SecretList found)
{
    AUTO_ARENA Arena arena = {0};
    VEC_EACH (secret, &found) {
        learn_value(known, secrets_value(text, secret));
        learn_value(known, text_unescaped(&arena, secrets_value(text, secret)));
    }
}

void secrets_learn(SecretsKnown *known, Bytes text)
{
    AUTO_ARENA Arena arena = {0};
    mask_learn(known, text, mask_by_lines(&arena, text, secrets_find(&arena, text)));
}

void secrets_spare(SecretsKnown *known, Bytes value)
{
    map_add(&known->arena, &known->spared, arena_bytes(&known->arena, value));
}

void secrets_known_free(SecretsKnown *known)
{
    arena_free(&known->arena);
}

static bool is_word_byte(Bytes text, size_t at)
{
    return at < text.size && text.data[at] > 0 && isalnum(text.data[at]);
}

/* The size of the longest known value that stands there. A short one may be part of another word by
 * chance. */
static size_t copy_at(const SecretsKnown *known, Bytes text, size_t at)
{
    Bytes rest = {text.data + at, text.size - at};
    size_t rank = rank_of(known, rest);
    for (size_t tried = 0; rank && tried < MOST_ALIKE; tried++) {
        Bytes value = known->values.items[--rank];
        if (memcmp(value.data, rest.data, SHORTEST_KNOWN) != 0)
            break;
        if (value.size <= rest.size && memcmp(value.data, rest.data, value.size) == 0 &&
            (value.size >= SHORT_KNOWN ||
             !(is_word_byte(text, at - 1) || is_word_byte(rest, value.size))) &&
            !map_get(&known->spared, value))
            return value.size;
    }
    return 0;
}

SecretList secrets_find_copies(Arena *arena, Bytes text, const SecretsKnown *known)
{
    SecretList copies = {0};
    for (size_t at = 0; known->values.len && at + SHORTEST_KNOWN <= text.size; at++) {
        size_t size = known->starts[start_of(text.data + at)] ? copy_at(known, text, at) : 0;
        if (size) {
            VEC_PUSH(arena, &copies, (Secret){at, size, "secret", SECRET_COPY});
            at += size - 1;
        }
    }
    return copies;
}

/* A mask is one identifier, such as MASKED_GITHUB_TOKEN, so it is valid wherever it lands. */
Bytes mask_apply(Arena *arena, Bytes text, SecretList found)
{
    AUTO_BUF Buf out = {0};
    size_t kept = 0;
    VEC_EACH (secret, &found) {
        buf_add(&out, text.data + kept, secret->start - kept);
        kept = secret->start + secret->size;
        buf_add_text(&out, "MASKED_");
        bool key = secret->part == SECRET_KEY_START || secret->part == SECRET_KEY_LINE;
        for (const char *letter = key ? "key" : secret->kind; *letter; letter++)
            buf_add_char(&out, (char)(*letter == ' ' ? '_' : *letter & ~0x20));
    }
    buf_add(&out, text.data + kept, text.size - kept);
    return arena_bytes(arena, buf_bytes(&out));
}

SecretList mask_with_copies(Arena *arena, Bytes text, SecretList found, const SecretsKnown *known)
{
    SecretList kept = {0};
    VEC_EACH (secret, &found)
        if (!map_get(&known->spared, secrets_value(text, secret)))
            VEC_PUSH(arena, &kept, *secret);
    return secrets_merge(arena, kept, secrets_find_copies(arena, text, known));
}

Bytes secrets_mask_known(Arena *arena, Bytes text, const SecretsKnown *known)
{
    AUTO_ARENA Arena scratch = {0};
    for (int pass = 0; pass < MASK_MOST_PASSES; pass++) {
        SecretList found = mask_with_copies(
            &scratch, text, mask_by_lines(&scratch, text, secrets_find(&scratch, text)), known);
        if (!found.len)
            break;
        text = mask_apply(&scratch, text, found);
    }
    return arena_bytes(arena, text);
}

/* A literal may be run too, so a key's line in one must mean nothing to a shell. */
static bool could_run(Bytes script, const Secret *secret, const PatternMatch *text)
{
    static Pattern meaningless = {"^(?=.*[A-Z])[[:alnum:]+]++=*+$"};
    Bytes value = secrets_value(script, secret), around = text->group[0];
    bool inside = around.size && around.data <= value.data;
    if (secret->part == SECRET_WHOLE || (inside && text->group[1].size))
        return false;
    if (secret->part == SECRET_COPY)
        return !secrets_looks_generated(value);
    const char *sign = memchr(value.data, '=', value.size);
    return !inside || strchr("$({", value.data[-1]) ||
           (sign && sign + 2 < value.data + value.size) ||
           !(looks_random(value) || pattern_finds(&meaningless, value));
}

Bytes mask_script(Arena *arena, Bytes script, Pattern *texts, SecretsKnown *known)
{
    AUTO_ARENA Arena scratch = {0};
    for (int pass = 0; pass < MASK_MOST_PASSES; pass++) {
        SecretList own = mask_by_lines(&scratch, script, secrets_find(&scratch, script));
        SecretList all = mask_with_copies(&scratch, script, own, known);
        Bytes rest = script;
        PatternMatch text = {0};
        VEC_EACH (secret, &all) {
            while (rest.size && rest.data <= script.data + secret->start)
                if (!pattern_take(texts, &rest, &text))
                    text = (PatternMatch){0}, rest.size = 0;
            if (could_run(script, secret, &text))
                secrets_spare(known, secrets_value(script, secret));
        }
        all = mask_with_copies(&scratch, script, own, known);
        if (!all.len)
            break;
        script = mask_apply(&scratch, script, all);
    }
    return arena_bytes(arena, script);
}

Bytes secrets_mask(Arena *arena, Bytes text)
{
    return secrets_mask_known(arena, text, &(SecretsKnown){0});
}

const char *secrets_mask_text(Arena *arena, const char *text)
{
    AUTO_ARENA Arena scratch = {0};
    return text ? text_valid(arena, secrets_mask(&scratch, bytes_of(text))) : NULL;
}
