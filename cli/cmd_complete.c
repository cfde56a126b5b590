/* The scripts in packaging/ know no command or option. They ask here, where the real parser reads
 * the line with a mark in place of its last word, and where the mark lands says what fits. */
#include "cli/completions.h"
#include "cli/output.h"
#include "engine/base/text.h"

static const char mark[] = "?";

typedef struct {
    OperandKind kind;
    size_t inner_words; /* for VALUE_COMMAND: how many of the last words are that command's */
} Slot;

static void add_commands(Completions *completions)
{
    for (const Command *const *command = command_table; *command; command++)
        completions_add(completions, (*command)->name, (*command)->summary);
}

static void add_options(Completions *completions)
{
    const Args *args = completions->args;
    Options options = command_options(args->arena, args->command);
    VEC_EACH (option, &options)
        if ((*option)->repeats || !args_has(args, (*option)->name))
            completions_add(completions, arena_printf(args->arena, "--%s", (*option)->name),
                            (*option)->help);
}

static Slot find_slot(Completions *completions, bool after_dashes)
{
    const Args *args = completions->args;
    const Command *command = args->command;
    VEC_EACH (given, &args->options)
        if (given->value == mark)
            return (Slot){given->option->kind};

    size_t rest = args->passed_on.len, operands = args->operands.len + rest;
    bool takes_options = !rest || (command->wraps && rest == 1 && !after_dashes);
    if (takes_options && completions->start[0] == '-') {
        add_options(completions);
        return (Slot){VALUE_TEXT};
    }
    if (rest && command->passes_on)
        return (Slot){command->passed_kind, rest};
    for (const Command *each = command->subcommands; operands == 1 && each && each->name; each++)
        completions_add(completions, command_word(each), each->summary);
    if (operands <= command->most)
        return (Slot){command->kind, rest};
    if (command->passes_on)
        completions_add(completions, "--", NULL);
    else if (!completions->list.len)
        add_options(completions);
    return (Slot){VALUE_TEXT};
}

/* `before` is the words between the program's name and the one that is being typed. */
static Slot read_line(Strings before, Args *line, Completions *completions)
{
    if (!before.len && completions->start[0] == '-') {
        completions_add(completions, "--version", "print the version");
        line->command = &cmd_tui;
        add_options(completions);
        return (Slot){VALUE_TEXT};
    }
    if (!before.len || (before.len == 1 && text_equal(before.items[0], "help"))) {
        add_commands(completions);
        return (Slot){VALUE_TEXT};
    }
    AUTO_ERROR Error error = {0};
    bool named = before.items[0][0] != '-';
    const Command *command = named ? command_find(before.items[0], &error) : &cmd_tui;
    Strings argv = {0};
    if (!named)
        VEC_PUSH(line->arena, &argv, cmd_tui.name);
    strings_add_all(line->arena, &argv, &before);
    VEC_PUSH(line->arena, &argv, mark);
    VEC_PUSH(line->arena, &argv, NULL);
    if (!command || !command_read(command, (int)argv.len - 1, (char **)argv.items, line, &error))
        return (Slot){VALUE_TEXT};
    return find_slot(completions, text_equal(before.items[before.len - 1], "--"));
}

static const char *heading(Arena *arena, Slot slot, const Completions *completions)
{
    bool may_be_file = slot.kind == VALUE_POLICY || slot.kind == VALUE_THEME;
    if (slot.kind == VALUE_COMMAND)
        return arena_printf(arena, "command %zu", slot.inner_words);
    if (slot.kind == VALUE_FILE || (may_be_file && !completions->list.len))
        return "files";
    return slot.kind == VALUE_FOLDER ? "folders" : "words";
}

static Status run(const Args *args, Error *error)
{
    (void)error;
    Strings before = args->operands;
    Args line = {.arena = args->arena};
    Completions completions = {&line, before.items[--before.len]};
    Slot slot = read_line(before, &line, &completions);
    completions_add_kind(&completions, slot.kind);
    output_exact("", bytes_of(heading(args->arena, slot, &completions)));
    VEC_EACH (offer, &completions.list)
        output_exact("", bytes_of(arena_printf(args->arena, "%s\t%s", offer->word,
                                               offer->about ? offer->about : "")));
    return STATUS_YES;
}

const Command cmd_complete = {
    .name = "complete",
    .summary = "Say what may end a command line; bash, zsh and fish ask at Tab",
    .operands = "-- WORD...",
    .details =
        "The last WORD is the unfinished one, and may be empty. The first line of the answer "
        "is `files`, `folders`, `command N` if the last N words are another command, or "
        "`words`. Each word follows on a line of its own, with a tab and what it means.",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run,
};
