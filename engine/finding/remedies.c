#include "engine/finding/remedies.h"

#include "engine/base/text.h"

RemedyTerms remedy_flags = {
    [REMEDY_PYTHON] = "with --python",
    [REMEDY_PROJECT] = "with --project",
    [REMEDY_FILE] = "with --file",
    [REMEDY_FILE_COPY] = "--file",
    [REMEDY_STDIN] = "with --stdin FILE, or over MCP as stdin",
    [REMEDY_ARGUMENTS] = "after --",
    [REMEDY_PYTEST] = "--pytest",
    [REMEDY_OBSERVE] = "with --observe",
    [REMEDY_SOURCE] = "with --source FILE",
    [REMEDY_ROOT] = "with --root",
    [REMEDY_REPOSITORY] = "with --repo",
    [REMEDY_SECRET] = "with --secret",
    [REMEDY_WITH_SECRETS] = "with --with-secrets",
    [REMEDY_FOLDER] = "with --in",
    [REMEDY_PICK] = "with --pick",
    [REMEDY_INTO] = "with --into",
    [REMEDY_REVIEW] = "(`cagecheck`, then F3)",
    [REMEDY_TRY] = "cagecheck try",
};

/* The words around the term. Receipts hold these, so a row never changes. */
typedef struct {
    RuleId rule;
    Remedy remedy;
    const char *before, *after;
    bool has_value; /* which follows */
} Phrase;

static const Phrase phrases[] = {
    {RULE_RUN_ERROR, REMEDY_FILE, " Supply it ", "."},
    {RULE_RUN_ERROR, REMEDY_PROJECT, " (name its repository ", ")"},
    {RULE_RUN_ERROR, REMEDY_ARGUMENTS, " (it was given no arguments; supply them ", ")"},
    {RULE_MISSING_MODULE, REMEDY_PROJECT, " Install nothing: check again ", " ", true},
    {RULE_MISSING_MODULE, REMEDY_PYTHON, " The project's own environment has it: run again ", " ",
     true},
    {RULE_DYNAMIC_CODE, REMEDY_FILE, " Supply them ", "."},
    {RULE_OUTSIDE_WRITE, REMEDY_FILE_COPY, " A new relative name is made in the cage, and ",
     " gives it a copy of a file to change."},
};

const Finding finding_project_write = {
    RULE_OUTSIDE_WRITE, .message = "Would change the project, which is only ever read.",
    .remedy = REMEDY_FILE_COPY};

const char *remedy_term(Remedy remedy, RemedyTerms terms)
{
    return terms[remedy] ? terms[remedy] : remedy_flags[remedy];
}

static const char *spell(Arena *arena, const Phrase *phrase, RemedyTerms terms)
{
    const char *term = remedy_term(phrase->remedy, terms);
    bool is_flag = term == remedy_flags[phrase->remedy];
    return arena_printf(arena, "%s%s%s%s", phrase->before, term,
                        phrase->has_value && !is_flag ? ":" : "", phrase->after);
}

const char *remedy_store(Arena *arena, const Finding *finding, const char *value)
{
    Bytes message = bytes_of(finding->message);
    const char *advice = "";
    for (const Phrase *phrase = phrases; phrase < phrases + ARRAY_LEN(phrases); phrase++) {
        if (phrase->rule != finding->rule)
            continue;
        /* Without its ending, which the words that come to follow could supply. */
        const char *start =
            arena_printf(arena, "%s%s", phrase->before, remedy_flags[phrase->remedy]);
        message = text_replace(arena, message, bytes_of(start),
                               arena_printf(arena, NO_BREAK_SPACE "%s", start + 1));
        if (phrase->remedy == finding->remedy)
            advice = spell(arena, phrase, remedy_flags);
    }
    return arena_printf(arena, "%s%s%s", message.data, advice, text_or_empty(value));
}

Remedy remedy_recover(const Finding *finding)
{
    AUTO_ARENA Arena arena = {0};
    for (const Phrase *phrase = phrases; phrase < phrases + ARRAY_LEN(phrases); phrase++)
        if (phrase->rule == finding->rule &&
            strstr(finding->message, spell(&arena, phrase, remedy_flags)))
            return phrase->remedy;
    return REMEDY_NONE;
}

Remedy finding_remedy(const Finding *finding)
{
    return finding->remedy ? finding->remedy : rule_get(finding->rule)->remedy;
}

const char *finding_message(Arena *arena, const Finding *finding, RemedyTerms terms)
{
    for (const Phrase *phrase = phrases; phrase < phrases + ARRAY_LEN(phrases); phrase++)
        if (phrase->rule == finding->rule && phrase->remedy == finding->remedy)
            return text_replace(arena, bytes_of(finding->message),
                                bytes_of(spell(arena, phrase, remedy_flags)),
                                spell(arena, phrase, terms))
                .data;
    return finding->message;
}

const char *rule_alternative(Arena *arena, const Rule *rule, RemedyTerms terms)
{
    const char *text = rule->alternative;
    int first_sentence = (int)strcspn(text, ".");
    return rule->remedy ? arena_printf(arena, "%.*s %s%s", first_sentence, text,
                                       remedy_term(rule->remedy, terms), text + first_sentence)
                        : text;
}
