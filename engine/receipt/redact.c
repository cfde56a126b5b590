#include "engine/receipt/redact.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/hint.h"
#include "engine/policy/secrets/looks.h"
#include "engine/policy/secrets/mask.h"
#include "engine/receipt/json.h"

typedef struct {
    Arena *arena;
    SecretsKnown *known;
} Redactor;

/* Under some codings the bytes' strings and comments are not those that Python reads. Then the
 * decoded text is kept, as the UTF-8 that it is. */
static Bytes mask_source(Arena *arena, Bytes bytes, SecretsKnown *known)
{
    AUTO_ERROR Error error = {0};
    Source source;
    if (!intake_decode(arena, bytes, &source, &error) || !source.coding)
        return language_python.mask_secrets(arena, bytes, known);
    Bytes text = source.language->mask_secrets(arena, source.text, known);
    if (bytes_equal(text, source.text))
        return bytes;
    const char *word = strstr(text.data, "coding"),
               *name = word ? strstr(word, source.coding) : NULL;
    return !name ? text
                 : bytes_of(arena_printf(arena, "%.*sutf-8%s", (int)(name - text.data), text.data,
                                         name + strlen(source.coding)));
}

static void learn_source(SecretsKnown *known, Bytes bytes)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Source source;
    language_python.learn_secrets(known, intake_decode(&arena, bytes, &source, &error) ? source.text
                                                                                       : bytes);
}

/* What is typed to a program that asks for a password. */
static void learn_replies(SecretsKnown *known, Bytes source, Bytes typed)
{
    static Pattern asks = {"(?i)getpass|(?:input|prompt|ask|read|question)[ (][^\\n]{0,80}?"
                           "pass(?:word|phrase)|password[^\\n]{0,40}?= ?(?:input|sys\\.stdin)"};
    if (!typed.size || !pattern_finds(&asks, source))
        return;
    for (Bytes line; line_next(&typed, &line);) {
        line.size -= line_ends(line, "\r");
        if (hint_fits(HINT_PASSWORD, bytes_of(""), line))
            mask_learn(known, line, (SecretList){.items = &(Secret){0, line.size}, .len = 1});
    }
}

/* The known values that the source spells more than once. */
static Map find_reused(Arena *arena, Bytes source, const SecretsKnown *known)
{
    Map once = {0}, again = {0};
    SecretList copies = secrets_find_copies(arena, source, known);
    VEC_EACH (copy, &copies)
        if (!map_add(arena, &once, secrets_value(source, copy)))
            map_add(arena, &again, secrets_value(source, copy));
    return again;
}

/* A value that is the very program, file, host or module of a finding is what the code does. So is
 * a folder on the way to its file, one that holds an operator which a shell would obey, and a
 * command's word that nothing there marks, unless a variable only passes it on. */
static void spare_targets(SecretsKnown *known, Bytes source, const FindingList *findings)
{
    AUTO_ARENA Arena arena = {0};
    Map reused = find_reused(&arena, source, known);
    VEC_EACH (finding, findings) {
        const char *target = text_or_empty(finding->target);
        bool command = finding->rule == RULE_SUBPROCESS;
        size_t plain = command ? policy_plain_command(target) : SIZE_MAX;
        SecretList copies = secrets_find_copies(&arena, bytes_of(target), known);
        Bytes unmarked = secrets_mask(&arena, bytes_of(copies.len ? target : ""));
        VEC_EACH (copy, &copies) {
            Bytes value = {target + copy->start, copy->size};
            size_t before = copy->start;
            while (before && target[before - 1] == ' ')
                before--;
            bool first =
                !before || (command && before > plain && strchr(";&|(`\n", target[before - 1]));
            bool in_path = !command && !strchr(target, ':') &&
                           strchr("/", value.data[value.size]) &&
                           (!copy->start || value.data[-1] == '/');
            bool acts =
                in_path || (first && strchr(command ? " ;&|)`" : ":", value.data[value.size])) ||
                (plain >= copy->start && plain < copy->start + copy->size && target[plain] != '$');
            bool is_word = command &&
                           memmem(unmarked.data, unmarked.size, value.data, value.size) &&
                           (map_get(&reused, value) || looks_like_operand(bytes_of(target), value));
            if ((acts || is_word) && !secrets_looks_generated(value) &&
                !secrets_find_sure(&arena, value).len)
                secrets_spare(known, value);
        }
    }
}

static const char *clean_bytes(const void *context, Bytes bytes)
{
    const Redactor *redactor = context;
    AUTO_ARENA Arena arena = {0};
    return text_valid(redactor->arena, secrets_mask_known(&arena, bytes, redactor->known));
}

/* This and the next return whether they changed it. */
static bool clean(const Redactor *redactor, const char **text)
{
    const char *before = *text;
    if (before)
        *text = clean_bytes(redactor, bytes_of(before));
    return !text_equal(before, *text);
}

static bool mask_in_place(const Redactor *redactor, Bytes *bytes, const Language *language)
{
    AUTO_ARENA Arena arena = {0};
    Bytes before = *bytes;
    if (before.data)
        *bytes = arena_bytes(redactor->arena,
                             !language ? secrets_mask_known(&arena, before, redactor->known)
                             : !language->texts
                                 ? mask_source(&arena, before, redactor->known)
                                 : mask_script(&arena, before, language->texts, redactor->known));
    return !bytes_equal(before, *bytes);
}

static void redact_inputs(const Redactor *redactor, Receipt *receipt)
{
    Inputs given = receipt->inputs, *kept = &receipt->inputs;
    *kept = (Inputs){.standard_input = given.standard_input};
    bool changed = mask_in_place(redactor, &kept->standard_input, NULL);
    VEC_EACH (file, &given.files) {
        InputFile copy = *file;
        changed |= clean(redactor, &copy.name);
        changed |= mask_in_place(redactor, &copy.content, language_of_name(file->name));
        VEC_PUSH(redactor->arena, &kept->files, copy);
    }
    VEC_EACH (argument, &given.args) {
        const char *copy = *argument;
        changed |= clean(redactor, &copy);
        VEC_PUSH(redactor->arena, &kept->args, copy);
    }
    receipt->inputs_masked = changed;
}

/* An excerpt was masked as the code that it may be. A known value that could be a command stays. */
static void clean_excerpt(const Redactor *redactor, const char **excerpt)
{
    AUTO_ARENA Arena arena = {0};
    Bytes text = bytes_of(*excerpt);
    SecretList copies = secrets_find_copies(&arena, text, redactor->known), inert = {0};
    VEC_EACH (copy, &copies) {
        Bytes value = secrets_value(text, copy);
        if (secrets_looks_generated(value) ||
            (strcspn(value.data, " \t\n;|&$`()<>/") >= value.size && !looks_like_code(text, value)))
            VEC_PUSH(&arena, &inert, *copy);
    }
    *excerpt = text_valid(redactor->arena, mask_apply(&arena, text, inert));
}

/* A secret's name and host are masked apart, or the host would pass for its value. */
static void redact_grants(const Redactor *redactor, GrantList *grants)
{
    GrantList given = *grants;
    *grants = (GrantList){0};
    VEC_EACH (grant, &given) {
        GrantedSecret parts = grant->kind == GRANT_SECRET
                                  ? grant_secret(redactor->arena, grant->value)
                                  : (GrantedSecret){.name = grant->value};
        clean(redactor, &parts.name);
        clean(redactor, &parts.host);
        if (parts.host)
            parts.name = arena_printf(redactor->arena, "%s=%s", parts.name, parts.host);
        VEC_PUSH(redactor->arena, grants, (Grant){grant->kind, parts.name, grant->is_saved});
    }
}

/* It comes last, so that what only its prose calls a secret hides nothing of the program. */
static void redact_answer(const Redactor *redactor, Receipt *receipt)
{
    ChatAnswer *answer = receipt->answer;
    secrets_learn(redactor->known, bytes_of(answer->prose));
    VEC_EACH (block, &answer->blocks)
        (block->language == &language_python ? learn_source : secrets_learn)(redactor->known,
                                                                             bytes_of(block->text));
    VEC_EACH (block, &answer->blocks) {
        const InputFile *file =
            block_lies_beside(block) ? inputs_find(&receipt->inputs, block->name) : NULL;
        Bytes text = file ? file->content : bytes_of(block->text);
        if (!file)
            mask_in_place(redactor, &text,
                          block->language == &language_diff ? NULL : block->language);
        block->text = text_valid(redactor->arena, text);
        clean(redactor, &block->label);
        clean(redactor, &block->name);
        clean(redactor, &block->lead);
    }
    clean(redactor, &answer->pick);
    clean(redactor, &answer->into);
    clean(redactor, &answer->prose);
    VEC_EACH (package, &receipt->packages)
        clean(redactor, package);
    receipt->prose = text_or_null(answer->prose);
    receipt->title = answer_title(redactor->arena, answer->prose);
}

void redact_receipt(Receipt *receipt, const RawOutput *printed, Bytes without_secrets)
{
    AUTO_KNOWN SecretsKnown known = {0};
    Redactor redactor = {&receipt->arena, &known};
    bool searched = without_secrets.data && receipt->source.data == without_secrets.data &&
                    receipt->source.size == without_secrets.size;
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    const Language *const languages[REHEARSED_LANGUAGE_COUNT] = {
        [REHEARSED_PYTHON] = &language_python,
        [REHEARSED_SHELL] = &language_shell,
        [REHEARSED_JAVASCRIPT] = &language_javascript};
    const Language *language =
        languages[is_rehearsal ? receipt->rehearsal->language : REHEARSED_PYTHON];
    if (!is_rehearsal && !receipt->run &&
        codefile_language(receipt->name, receipt->source) == &language_shell)
        language = &language_shell;
    if (!searched)
        (language == &language_python ? learn_source : secrets_learn)(&known, receipt->source);
    if (is_rehearsal)
        grant_learn_secrets(&known, &receipt->rehearsal->grants);
    secrets_learn(&known, receipt->inputs.standard_input);
    learn_replies(&known, receipt->source, receipt->inputs.standard_input);
    /* As one line, since it is the word before that marks a password. */
    AUTO_BUF Buf command = {0};
    VEC_EACH (argument, &receipt->inputs.args)
        buf_add(&command, *argument, strlen(*argument) + 1);
    secrets_learn(&known, buf_bytes(&command));
    VEC_EACH (file, &receipt->inputs.files)
        (text_ends(file->name, ".py") && file->content.size ? learn_source
                                                            : secrets_learn)(&known, file->content);
    spare_targets(&known, receipt->source, &receipt->findings);

    receipt->source_masked =
        (!searched || known.values.len) && mask_in_place(&redactor, &receipt->source, language);
    redact_inputs(&redactor, receipt);
    /* Or a snippet could hide who sent it, by calling a part of the origin its password. */
    receipt->origin = secrets_mask_text(&receipt->arena, receipt->origin);
    receipt->claim = claim_get(&receipt->arena);
    receipt_mend_texts(receipt, clean_bytes, &redactor);
    Run *run = receipt->run;
    if (run) {
        run->out = clean_bytes(&redactor, printed->out);
        run->err = clean_bytes(&redactor, printed->err);
        run->python = text_or_empty(run->python);
        run->python_version = text_or_empty(run->python_version);
    }
    if (is_rehearsal) {
        redact_grants(&redactor, &receipt->rehearsal->grants);
        redact_grants(&redactor, &receipt->rehearsal->needed);
        VEC_EACH (row, &receipt->rehearsal->summary)
            if (row->excerpt)
                clean_excerpt(&redactor, &row->excerpt);
    }
    if (receipt->answer)
        redact_answer(&redactor, receipt);
}

void redact_command(Receipt *receipt)
{
    AUTO_KNOWN SecretsKnown known = {0};
    CommandRun *command = receipt->command;
    Strings given = command->argv;
    command->argv = secrets_mask_words(&receipt->arena, &given, &known);
    for (size_t i = 0; i < given.len; i++)
        receipt->source_masked |= !text_equal(given.items[i], command->argv.items[i]);
    receipt_mend_texts(receipt, clean_bytes, &(Redactor){&receipt->arena, &known});
}

Bytes redact_source(Arena *arena, Bytes source)
{
    AUTO_KNOWN SecretsKnown known = {0};
    learn_source(&known, source);
    return mask_source(arena, source, &known);
}
