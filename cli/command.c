#include "cli/command.h"

#include "engine/base/text.h"

#include <getopt.h>
#include <sys/param.h>
#include <unistd.h>

enum { OPERAND = 1, FIRST_LONG = 256, MOST_TYPOS = 2 };

const Command *const command_table[] = {
    &cmd_tui,       &cmd_check,   &cmd_try,      &cmd_diff,    &cmd_scan,
    &cmd_run,       &cmd_agent,   &cmd_approve,  &cmd_reject,  &cmd_dismiss,
    &cmd_reopen,    &cmd_apply,   &cmd_undo,     &cmd_show,    &cmd_log,
    &cmd_approvals, &cmd_report,  &cmd_replay,   &cmd_release, &cmd_gate,
    &cmd_share,     &cmd_hook,    &cmd_mcp,      &cmd_verify,  &cmd_export,
    &cmd_forget,    &cmd_explain, &cmd_doctor,   &cmd_policy,  &cmd_grants,
    &cmd_presets,   &cmd_rules,   &cmd_complete, NULL};

static const Option help_option = {"help", NULL, "show this help", 'h'};

/* Whether so many insertions, deletions, changes and swaps turn one word into the other. */
static bool within_typos(const char *a, const char *b, int typos)
{
    for (; *a && *a == *b; a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)typos;
    if (typos-- == 0)
        return false;
    return within_typos(a + 1, b, typos) || within_typos(a, b + 1, typos) ||
           within_typos(a + 1, b + 1, typos) ||
           (a[0] == b[1] && a[1] == b[0] && within_typos(a + 2, b + 2, typos));
}

static const char *nearest(const Strings *names, const char *word)
{
    for (int typos = 1; typos <= MOST_TYPOS && (size_t)typos * 2 <= strlen(word); typos++)
        VEC_EACH (name, names)
            if (within_typos(*name, word, typos) || text_starts(*name, word))
                return *name;
    return NULL;
}

const Command *command_find(const char *name, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Strings names = {0};
    for (const Command *const *command = command_table; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
        VEC_PUSH(&arena, &names, (*command)->name);
    }
    const char *meant = nearest(&names, name);
    if (meant)
        error_set(error, "'%s' is not a command; did you mean `cagecheck %s`?", name, meant);
    else if (access(name, F_OK) == 0)
        error_set(error, "'%s' is not a command; to check it, use `cagecheck check %s`", name,
                  name);
    else
        error_set(error, "'%s' is not a command; `cagecheck --help` lists them", name);
    return NULL;
}

const char *command_word(const Command *command)
{
    const char *space = strchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

size_t command_most(const Command *command)
{
    return !command->operands                 ? 0
           : strstr(command->operands, "...") ? SIZE_MAX
                                              : 1U + command->takes_two;
}

static bool has_option(const Options *options, const char *name)
{
    VEC_EACH (option, options)
        if (text_equal((*option)->name, name))
            return true;
    return false;
}

static void add_options(Arena *arena, Options *options, const Command *command)
{
    for (const Option *option = command->options; option && option->name; option++)
        if (!has_option(options, option->name))
            VEC_PUSH(arena, options, option);
}

Options command_options(Arena *arena, const Command *command)
{
    Options options = {0};
    add_options(arena, &options, command);
    for (const Command *each = command->subcommands; each && each->name; each++)
        add_options(arena, &options, each);
    VEC_PUSH(arena, &options, &help_option);
    return options;
}

/* A command's options as getopt_long wants them. */
typedef struct {
    Options options;
    VEC(struct option) longs;
    const char *letters;
} Grammar;

static Grammar grammar_of(Arena *arena, const Command *command)
{
    Grammar grammar = {command_options(arena, command)};

    /* "-" keeps operands in place, so that they can be told from what follows "--"; "+" stops
     * at the first. */
    grammar.letters = command->wraps ? "+:" : "-:";
    VEC_EACH (each, &grammar.options) {
        const Option *option = *each;
        VEC_PUSH(arena, &grammar.longs,
                 (struct option){option->name, option->value ? required_argument : no_argument,
                                 NULL, FIRST_LONG + (int)grammar.longs.len});
        if (option->letter)
            grammar.letters = arena_printf(arena, "%s%c%s", grammar.letters, option->letter,
                                           option->value ? ":" : "");
    }
    VEC_PUSH(arena, &grammar.longs, (struct option){0});
    return grammar;
}

static const Option *option_of(const Grammar *grammar, int code)
{
    if (code >= FIRST_LONG)
        return grammar->options.items[code - FIRST_LONG];
    VEC_EACH (option, &grammar->options)
        if (code && code == (*option)->letter)
            return *option;
    return NULL;
}

/* getopt takes a name's first letters too, which a later version's new option would break. */
static bool spells(const char *word, const Option *option)
{
    word += strspn(word, "-");
    size_t size = strcspn(word, "=");
    return (size == 1 && word[0] == option->letter) ||
           (size == strlen(option->name) && text_starts(word, option->name));
}

/* `option` is the one that the word misuses, or NULL if it names none. */
static bool refuse_option(Arena *arena, const Grammar *grammar, const Option *option,
                          const char *word, Error *error)
{
    if (option && option->value)
        return error_set(error, "--%s needs a value: %s", option->name, option->value);
    if (option)
        return error_set(error, "--%s takes no value", option->name);
    Strings names = {0};
    VEC_EACH (each, &grammar->options)
        VEC_PUSH(arena, &names, (*each)->name);
    const char *name = word + strspn(word, "-");
    const char *meant = nearest(&names, arena_copy(arena, name, strcspn(name, "=")));
    return meant ? error_set(error, "%s is not an option here (did you mean --%s?)", word, meant)
                 : error_set(error, "%s is not an option here", word);
}

static bool read_words(const Command *command, int argc, char **argv, Args *args, Error *error)
{
    Grammar grammar = grammar_of(args->arena, command);
    for (optind = 0;;) {
        const char *word = argv[MAX(optind, 1)];
        int code = (command->wraps ? getopt_long_only : getopt_long)(argc, argv, grammar.letters,
                                                                     grammar.longs.items, NULL);
        if (code == -1)
            break;
        const Option *option = option_of(&grammar, code);
        if (code == OPERAND)
            VEC_PUSH(args->arena, &args->operands, optarg);
        else if (!option)
            return refuse_option(args->arena, &grammar, option_of(&grammar, optopt), word, error);
        else if ((command->wraps || code >= FIRST_LONG) && !spells(word, option))
            return refuse_option(args->arena, &grammar, NULL, word, error);
        else if (option->value && !option->repeats && args_has(args, option->name))
            return error_set(error, "--%s can be given only once", option->name);
        else
            VEC_PUSH(args->arena, &args->options,
                     (GivenOption){option, option->value ? optarg : ""});
    }
    for (int at = optind; at < argc; at++)
        VEC_PUSH(args->arena, &args->passed_on, argv[at]);
    return true;
}

bool command_read(int argc, char **argv, Args *args, Error *error)
{
    bool named = argc > 1 && argv[1][0] != '-';
    args->command = named ? command_find(argv[1], error) : &cmd_tui;
    if (!args->command)
        return false;
    bool read = read_words(args->command, argc - named, argv + named, args, error);
    const char *word = args_operand(args);
    for (const Command *each = args->command->subcommands; each && each->name; each++)
        if (text_equal(word, command_word(each))) {
            args->command = each;
            memmove((void *)args->operands.items, (void *)(args->operands.items + 1),
                    --args->operands.len * sizeof word);
        }
    return read;
}

/* With no operands of its own, a command takes its first for a subcommand. */
static bool check_subcommand(const Args *args, Error *error)
{
    const Command *command = args->command;
    if (!command->subcommands || command->operands || (command->run && !args->operands.len))
        return true;
    AUTO_BUF Buf list = {0};
    for (const Command *each = command->subcommands; each->name; each++)
        buf_printf(&list, "%s%s", command_word(each),
                   !each[1].name  ? ""
                   : each[2].name ? ", "
                                  : " or ");
    return args->operands.len ? error_set(error, "%s takes %s, not '%s'", command->name,
                                          buf_text(&list), args->operands.items[0])
                              : error_set(error, "%s needs %s", command->name, buf_text(&list));
}

static bool check_words(Args *args, Error *error)
{
    const Command *command = args->command;
    Options own = {0};
    add_options(args->arena, &own, command);
    VEC_EACH (given, &args->options)
        if (!has_option(&own, given->option->name))
            return error_set(error, "%s takes no --%s", command->name, given->option->name);
    if (!command->passes_on) {
        strings_add_all(args->arena, &args->operands, &args->passed_on);
        args->passed_on = (Strings){0};
    }
    if (command->passes_on == ARG_COMMAND && !args->passed_on.len)
        return error_set(error, "%s needs %s, then -- and a COMMAND", command->name,
                         command->operands);
    if (args->operands.len <= command->takes_two && command->operands &&
        *command->operands != '[' && !strstr(command->operands, "| --"))
        return error_set(error, "%s needs %s", command->name, command->operands);
    size_t most = command_most(command);
    return args->operands.len <= most ||
           error_set(error, "%s did not expect '%s': it takes %s", command->name,
                     args->operands.items[most], most ? command->operands : "only options");
}

bool command_parse(int argc, char **argv, Args *args, Error *error)
{
    if (!command_read(argc, argv, args, error) ||
        !(args_has(args, "help") || (check_subcommand(args, error) && check_words(args, error))))
        return args->command && error_set(error, "%s; see `cagecheck %s --help`", error->message,
                                          args->command->name);
    return !args->operands.len || argv[1][0] != '-' ||
           error_set(error, "the command comes before its options; see `cagecheck --help`");
}

Status command_run(Args args, Error *error)
{
    unsigned needs = args.command->needs;
    CLEANUP(policy_free) Policy policy = {0};
    AUTO_DB Db *db = NULL;
    AUTO_RECORD Record record = {0};
    if ((needs & NEEDS_POLICY && !policy_load(args_value(&args, "policy"), &policy, error)) ||
        (needs & (NEEDS_TO_READ | NEEDS_TO_WRITE) &&
         !(db = db_open(NULL, needs & NEEDS_TO_WRITE ? DB_WRITE : DB_READ, error))) ||
        (needs & NEEDS_RECORD && !record_load(db, args_operand(&args), &record, error)))
        return STATUS_FAILED;
    args.policy = &policy;
    args.db = db;
    args.record = &record;
    return args.command->run(&args, error);
}

Status status_fail(Error *error, const char *format, ...)
{
    AUTO_FORMATTED(message, format);
    error_set(error, "%s", buf_text(&message));
    return STATUS_FAILED;
}

Status status_of_verdict(Verdict verdict)
{
    return verdict == VERDICT_BLOCKED ? STATUS_NO
           : verdict == VERDICT_HELD  ? STATUS_HELD
                                      : STATUS_YES;
}

Status status_of_decision(DecideResult result)
{
    return result == DECIDE_RECORDED  ? STATUS_YES
           : result == DECIDE_REFUSED ? STATUS_NO
                                      : STATUS_FAILED;
}

Strings args_values(const Args *args, const char *name)
{
    Strings values = {0};
    VEC_EACH (given, &args->options)
        if (text_equal(given->option->name, name))
            VEC_PUSH(args->arena, &values, given->value);
    return values;
}

const char *args_value(const Args *args, const char *name)
{
    Strings values = args_values(args, name);
    return values.len ? values.items[0] : NULL;
}

bool args_has(const Args *args, const char *name)
{
    return args_value(args, name) != NULL;
}

const char *args_operand(const Args *args)
{
    return args->operands.len ? args->operands.items[0] : NULL;
}

bool args_either(const Args *args, const char *one, const char *other, Error *error)
{
    return !args_has(args, one) || !args_has(args, other) ||
           error_set(error, "give either --%s or --%s, not both", one, other);
}

bool args_number(const Args *args, const char *name, size_t least, size_t *number, Error *error)
{
    const char *word = args_value(args, name);
    if (!word)
        return true;
    size_t given = strtoul(word, NULL, 10);
    if (!text_is_made_of(word, "0123456789") || given < least)
        return error_set(error, "--%s takes a number from %zu up, not '%s'", name, least, word);
    *number = given;
    return true;
}
