#include "engine/redact.h"

#include "engine/base/text.h"
#include "engine/secrets/secrets.h"

#include <string.h>

enum { MOST_KNOWN = 64, SHORTEST_KNOWN = 8 };

typedef struct {
    Arena *arena;
    Bytes known[MOST_KNOWN];
    size_t count;
} Redactor;

static bool knows(const Redactor *redactor, Bytes value)
{
    for (size_t i = 0; i < redactor->count; i++)
        if (bytes_equal(redactor->known[i], value))
            return true;
    return false;
}

static void learn(Redactor *redactor, Bytes bytes)
{
    AUTO_ARENA Arena arena = {0};
    SecretList secrets = bytes.size ? secrets_find(&arena, bytes) : (SecretList){0};
    VEC_EACH (secret, &secrets) {
        Bytes value = {bytes.data + secret->start, secret->size};
        if (redactor->count < MOST_KNOWN && value.size >= SHORTEST_KNOWN &&
            !memchr(value.data, '\n', value.size) && !knows(redactor, value))
            redactor->known[redactor->count++] = value;
    }
}

static Bytes mask(const Redactor *redactor, Arena *arena, Bytes bytes)
{
    bytes = secrets_mask(arena, bytes);
    for (size_t i = 0; i < redactor->count; i++)
        bytes = text_replace(arena, bytes, redactor->known[i], "MASKED_SECRET");
    return bytes;
}

static const char *clean_bytes(const Redactor *redactor, Bytes bytes)
{
    AUTO_ARENA Arena arena = {0};
    return text_valid(redactor->arena, mask(redactor, &arena, bytes));
}

static void clean(const Redactor *redactor, const char **text)
{
    if (*text)
        *text = clean_bytes(redactor, bytes_of(*text));
}

/* Returns whether that changed them. */
static bool mask_in_place(const Redactor *redactor, Bytes *bytes)
{
    AUTO_ARENA Arena arena = {0};
    Bytes before = *bytes;
    if (before.data)
        *bytes = arena_bytes(redactor->arena, mask(redactor, &arena, before));
    return !bytes_equal(before, *bytes);
}

static bool clean_in_place(const Redactor *redactor, const char **text)
{
    const char *before = *text;
    clean(redactor, text);
    return !text_equal(before, *text);
}

static void redact_inputs(const Redactor *redactor, Receipt *receipt)
{
    Inputs given = receipt->inputs, *kept = &receipt->inputs;
    *kept = (Inputs){.standard_input = given.standard_input};
    bool changed = mask_in_place(redactor, &kept->standard_input);
    VEC_EACH (file, &given.files) {
        InputFile copy = *file;
        changed |= clean_in_place(redactor, &copy.name);
        changed |= mask_in_place(redactor, &copy.content);
        VEC_PUSH(redactor->arena, &kept->files, copy);
    }
    VEC_EACH (argument, &given.args) {
        const char *copy = *argument;
        changed |= clean_in_place(redactor, &copy);
        VEC_PUSH(redactor->arena, &kept->args, copy);
    }
    receipt->inputs_masked = changed;
}

static void redact_run(const Redactor *redactor, Run *run, const CageResult *ran)
{
    *run = ran->run;
    run->out = clean_bytes(redactor, ran->out);
    run->err = clean_bytes(redactor, ran->err);
    clean(redactor, &run->python);
    clean(redactor, &run->python_version);
    VEC_EACH (file, &run->files)
        clean(redactor, &file->name);
    VEC_EACH (function, &run->never_called)
        clean(redactor, &function->name);
    VEC_EACH (module, &run->project_modules)
        clean(redactor, module);
}

void redact_receipt(Receipt *receipt, const CageResult *ran, Bytes without_secrets)
{
    Redactor redactor = {&receipt->arena};
    bool searched = without_secrets.data && receipt->source.data == without_secrets.data &&
                    receipt->source.size == without_secrets.size;
    if (!searched)
        learn(&redactor, receipt->source);
    learn(&redactor, receipt->inputs.standard_input);
    /* As one line, since it is the word before that marks a password. */
    AUTO_BUF Buf command = {0};
    VEC_EACH (argument, &receipt->inputs.args)
        buf_printf(&command, "%s ", *argument);
    learn(&redactor, buf_bytes(&command));
    VEC_EACH (file, &receipt->inputs.files)
        learn(&redactor, file->content);

    receipt->source_masked =
        (!searched || redactor.count) && mask_in_place(&redactor, &receipt->source);
    redact_inputs(&redactor, receipt);
    /* Or a snippet could hide who sent it, by calling a part of the origin its password. */
    receipt->origin = secrets_mask_text(&receipt->arena, receipt->origin);
    const char **texts[] = {&receipt->name,        &receipt->project,     &receipt->policy_name,
                            &receipt->policy_path, &receipt->policy_text, &receipt->project_file};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        clean(&redactor, texts[i]);
    VEC_EACH (step, &receipt->intake)
        clean(&redactor, step);
    VEC_EACH (finding, &receipt->findings) {
        clean(&redactor, &finding->file);
        clean(&redactor, &finding->target);
        clean(&redactor, &finding->message);
        clean(&redactor, &finding->policy_line);
    }
    if (ran) {
        receipt->run = ARENA_NEW(&receipt->arena, Run);
        redact_run(&redactor, receipt->run, ran);
    }
}

/* The list may be the caller's own, so it is copied. Returns whether masking changed it. */
static bool clean_all(const Redactor *redactor, Strings *texts)
{
    Strings given = *texts;
    bool changed = false;
    *texts = (Strings){0};
    VEC_EACH (text, &given) {
        const char *copy = *text;
        changed |= clean_in_place(redactor, &copy);
        VEC_PUSH(redactor->arena, texts, copy);
    }
    return changed;
}

/* The first test spares ordinary commands the compiling of a pattern. */
static bool names_secret(Bytes name)
{
    AUTO_FREE char *text = mem_require(strndup(name.data, name.size));
    return (strcasestr(text, "pass") || strcasestr(text, "token") || strcasestr(text, "secret") ||
            strcasestr(text, "key")) &&
           !strpbrk(text, " /") && secrets_is_name(text);
}

/* Where a word's secret starts, in NAME=VALUE or after --NAME; else NULL. The shell has parted the
 * words, so the name is enough, however short or plain the value is. */
static const char *secret_in(const char *before, const char *word)
{
    if (text_starts(before, "--") && !strchr(before, '=') && *word != '-' &&
        names_secret(bytes_of(before)))
        return word;
    const char *equals = strchr(word, '=');
    return equals && names_secret((Bytes){word, (size_t)(equals - word)}) ? equals + 1 : NULL;
}

static bool mask_named_values(Arena *arena, Strings *argv)
{
    bool changed = false;
    for (size_t at = 1; at < argv->len; at++) {
        const char *word = argv->items[at], *value = secret_in(argv->items[at - 1], word);
        if (!value || !*value || strchr("/~", *value))
            continue;
        /* The rest of a shell's script is no part of the value. */
        const char *before = argv->items[at - 1];
        bool script = *before == '-' && before[1] != '-' && text_ends(before, "c");
        const char *rest = script && !strchr("'\"", *value) ? strpbrk(value, " \t\n;") : NULL;
        argv->items[at] = arena_printf(arena, "%.*sMASKED_SECRET%s", (int)(value - word), word,
                                       text_or_empty(rest));
        changed = true;
    }
    return changed;
}

void redact_command(Receipt *receipt)
{
    Redactor redactor = {&receipt->arena};
    CommandRun *command = receipt->command;
    AUTO_BUF Buf line = {0};
    VEC_EACH (word, &command->argv)
        buf_printf(&line, "%s ", *word);
    learn(&redactor, buf_bytes(&line));
    receipt->source_masked = clean_all(&redactor, &command->argv);
    receipt->source_masked |= mask_named_values(&receipt->arena, &command->argv);

    RunBoundary *boundary = &command->boundary;
    Strings *lists[] = {&boundary->writable, &boundary->skipped, &boundary->hidden,
                        &boundary->scrubbed, &command->runs_later};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        clean_all(&redactor, lists[i]);
    const char **texts[] = {&command->folder, &receipt->policy_name, &receipt->policy_path,
                            &receipt->policy_text};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        clean(&redactor, texts[i]);
    VEC_EACH (refused, &command->refusals) {
        clean(&redactor, &refused->target);
        clean(&redactor, &refused->allow);
    }
}

Bytes redact_source(Arena *arena, Bytes source)
{
    Redactor redactor = {arena};
    learn(&redactor, source);
    return mask(&redactor, arena, source);
}
