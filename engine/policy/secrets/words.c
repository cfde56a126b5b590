/* Credentials in a command's words, where a place is enough, however short or plain the value. */
#include "engine/policy/secrets/mask.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/hint.h"

static bool names_secret(Bytes name)
{
    if (memchr(name.data, ' ', name.size) || memchr(name.data, '/', name.size))
        return false;
    /* After one dash, a key is as a rule a file. */
    bool one_dash = name.size > 1 && name.data[0] == '-' && name.data[1] != '-';
    Hint hint = hint_of_name(name);
    return hint >= HINT_SECRET ||
           (hint >= HINT_VAGUE && !one_dash && !hint_has_word(name, "URL|URI|SOCK|AUTH"));
}

/* Where a word's secret starts, or NULL. An option's value may be a setting itself. */
static const char *secret_in(const char *before, const char *word)
{
    if (*before == '-' && !strchr(before, '=') && *word != '-' && !text_ends(before, "-stdin") &&
        names_secret(bytes_of(before)))
        return word;
    size_t header = text_is_among(before, "-H --header") ? strcspn(word, ":") : 0;
    if (header && word[header] && names_secret((Bytes){word, header}))
        return word + header + strspn(word + header, ": ");
    for (int i = 0; i < 2 && strchr(word, '='); i++) {
        const char *name = word;
        word = strchr(word, '=') + 1;
        if (names_secret((Bytes){name, (size_t)(word - 1 - name)}))
            return word;
    }
    return NULL;
}

/* The values of NAME=VALUE and --NAME VALUE. */
static SecretList find_named(Arena *arena, Bytes words)
{
    SecretList found = {0};
    const char *end = words.data + words.size;
    for (const char *before = words.data, *word;
         before < end && (word = before + strlen(before) + 1) < end; before = word) {
        const char *value = secret_in(before, word);
        if (!value || !*value || strchr("/~", *value))
            continue;
        /* The rest of a shell's script is no part of the value. */
        bool script = *before == '-' && before[1] != '-' && text_ends(before, "c") && value != word;
        if (script && strchr("$`", value[*value == '"']))
            continue;
        char quote[] = {(char)(script && strchr("'\"", *value) ? *value++ : 0), 0};
        size_t size = strcspn(value, *quote || !script ? quote : " \t\n;&|");
        if (size)
            VEC_PUSH(arena, &found, (Secret){(size_t)(value - words.data), size, "secret"});
    }
    return found;
}

Strings secrets_mask_words(Arena *arena, const Strings *words, SecretsKnown *known)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf joined = {0};
    VEC_EACH (word, words)
        buf_add(&joined, *word, strlen(*word) + 1);
    Bytes line = buf_bytes(&joined);
    SecretList found = secrets_merge(
        &scratch, mask_by_lines(&scratch, line, secrets_find_in_words(&scratch, line)),
        find_named(&scratch, line));
    mask_learn(known, line, found);
    Strings masked = text_split(&scratch, mask_apply(&scratch, line, found), '\0'), kept = {0};
    VEC_EACH (word, &masked)
        VEC_PUSH(arena, &kept,
                 text_valid(arena, secrets_mask_known(&scratch, bytes_of(*word), known)));
    return kept;
}
