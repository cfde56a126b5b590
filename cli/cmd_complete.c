/* The scripts in packaging/ know no command or option. They ask here, where the real parser reads
 * the line with a mark in place of its last word, and where the mark lands says what fits. */
#include "app/hook_settings.h"
#include "app/query.h"
#include "app/snippet_presets.h"
#include "cli/command.h"
#include "cli/output.h"
#include "db/history.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/command/presets.h"
#include "engine/policy/places.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/workspace.h"
#include "tui/themes/load.h"

#include <unistd.h>

enum { NEWEST_RECEIPTS = 50 };

static const char mark[] = "?";

typedef struct {
    const Args *args;  /* the line so far */
    const char *start; /* of the word that is being typed */
    Strings lines;     /* each a word, a tab and what it means */
} Completions;

/* Keeps it only if it has that start, and is a word that a terminal shows as it is. */
static void add(Completions *completions, const char *word, const char *about)
{
    Arena *arena = completions->args->arena;
    if (*word && text_starts(word, completions->start) &&
        text_equal(word, text_visible(arena, word)))
        strings_printf(arena, &completions->lines, "%s\t%s", word,
                       text_visible(arena, text_or_empty(about)));
}

static void add_policies(Completions *completions)
{
    Arena *arena = completions->args->arena;
    AUTO_FOLDER DIR *folder = opendir(places_find(arena).config);
    FOLDER_EACH (entry, folder) {
        const char *name = entry->d_name;
        if (name[0] != '.' && text_ends(name, ".ini"))
            add(completions, arena_copy(arena, name, strlen(name) - strlen(".ini")), NULL);
    }
}

static void add_run_presets(Completions *completions)
{
    AUTO_ERROR Error error = {0};
    PresetsFile file;
    if (!presets_load(completions->args->arena, args_value(completions->args, "config"), &file,
                      &error))
        file = (PresetsFile){0};
    VEC_EACH (own, &file.presets)
        add(completions, own->name, NULL);
    for (const ShippedPreset *shipped = presets_shipped; shipped->name; shipped++)
        if (!presets_own(&file, shipped->name))
            add(completions, shipped->name, shipped->summary);
}

/* The values of the filter with this key, or without one the newest receipts. */
static void add_recorded(Completions *completions, const char *key)
{
    Arena *arena = completions->args->arena;
    AUTO_ERROR Error error = {0};
    AUTO_DB Db *db =
        access(places_find(arena).database, F_OK) == 0 ? db_open(NULL, DB_READ, &error) : NULL;
    Strings values = query_values(db, arena, key, completions->start);
    HistoryPage page = {0};
    VEC_EACH (value, &values)
        add(completions, *value, NULL);
    if (db && !key && history_list(db, &(HistoryFilter){0}, NEWEST_RECEIPTS, arena, &page, &error))
        VEC_EACH (row, &page)
            add(completions, wording_short_id(arena, row->id),
                arena_printf(arena, "%s %s", row->state, row->name));
}

static void add_branches(Completions *completions)
{
    const Args *args = completions->args;
    const char *repo = args_value(args, "repo");
    AUTO_ERROR Error error = {0};
    CLEANUP(policy_free) Policy policy = {0};
    Workspaces all = {0};
    if (!policy_load(args_value(args, "policy"), &policy, &error) ||
        !workspace_list(args->arena, &policy, repo ? repo : ".", &all, &error))
        return;
    VEC_EACH (workspace, &all)
        add(completions, workspace->branch, NULL);
}

/* Asking makes no file, and what cannot be read offers nothing. Files, folders and commands are
 * left to the shell. */
static void add_values(Completions *completions, ArgKind kind)
{
    Strings themes = kind == ARG_THEME ? themes_names(completions->args->arena) : (Strings){0};
    VEC_EACH (theme, &themes)
        add(completions, *theme, NULL);
    if (kind == ARG_POLICY)
        add_policies(completions);
    else if (kind == ARG_RUN_PRESET)
        add_run_presets(completions);
    else if (kind == ARG_BRANCH)
        add_branches(completions);
    else if (kind == ARG_RECEIPT)
        add_recorded(completions, NULL);
    else if (kind == ARG_SNIPPET)
        for (size_t at = 0; at < snippet_preset_count; at++)
            add(completions, snippet_presets[at].name, snippet_presets[at].title);
    else if (kind == ARG_RULE)
        for (RuleId rule = 0; rule < RULE_COUNT; rule++)
            add(completions, rule_get(rule)->id, rule_get(rule)->message);
    else if (kind == ARG_AGENT)
        for (const HookAgent *agent = hook_agents; agent->name; agent++)
            add(completions, agent->name, agent->title);
}

typedef struct {
    ArgKind kind;
    size_t inner_words; /* for ARG_COMMAND: how many of the last words are that command's */
} Slot;

static void add_options(Completions *completions)
{
    const Args *args = completions->args;
    Options options = command_options(args->arena, args->command);
    VEC_EACH (option, &options)
        if ((*option)->repeats || !args_has(args, (*option)->name))
            add(completions, arena_printf(args->arena, "--%s", (*option)->name), (*option)->help);
}

static Slot find_slot(Completions *completions, bool after_dashes)
{
    const Args *args = completions->args;
    const Command *command = args->command;
    VEC_EACH (given, &args->options)
        if (given->value == mark) {
            if (given->option->kind == ARG_FILTER)
                add_recorded(completions, given->option->name);
            return (Slot){given->option->kind};
        }

    size_t rest = args->passed_on.len, operands = args->operands.len + rest;
    bool takes_options = !rest || (command->wraps && rest == 1 && !after_dashes);
    if (takes_options && completions->start[0] == '-') {
        add_options(completions);
        return (Slot){ARG_PLAIN};
    }
    if (rest && command->passes_on)
        return (Slot){command->passes_on, rest};
    for (const Command *each = command->subcommands; operands == 1 && each && each->name; each++)
        add(completions, command_word(each), each->summary);
    if (operands <= command_most(command))
        return (Slot){command->takes_two && operands > 1 ? ARG_PLAIN : command->kind, rest};
    if (command->passes_on)
        add(completions, "--", NULL);
    else if (!completions->lines.len)
        add_options(completions);
    return (Slot){ARG_PLAIN};
}

/* `before` is the words between the program's name and the one that is being typed. */
static Slot read_line(Strings before, Args *line, Completions *completions)
{
    if (!before.len && completions->start[0] == '-') {
        add(completions, "--version", "print the version");
        line->command = &cmd_tui;
        add_options(completions);
        return (Slot){ARG_PLAIN};
    }
    if (!before.len || (before.len == 1 && text_equal(before.items[0], "help"))) {
        for (const Command *const *command = command_table; *command; command++)
            add(completions, (*command)->name, (*command)->summary);
        return (Slot){ARG_PLAIN};
    }
    AUTO_ERROR Error error = {0};
    Strings argv = {0};
    VEC_PUSH(line->arena, &argv, "cagecheck");
    strings_add_all(line->arena, &argv, &before);
    VEC_PUSH(line->arena, &argv, mark);
    VEC_PUSH(line->arena, &argv, NULL);
    if (!command_read((int)argv.len - 1, (char **)argv.items, line, &error))
        return (Slot){ARG_PLAIN};
    return find_slot(completions, text_equal(before.items[before.len - 1], "--"));
}

static const char *heading(Arena *arena, Slot slot, const Completions *completions)
{
    bool may_be_file = slot.kind == ARG_POLICY || slot.kind == ARG_THEME;
    if (slot.kind == ARG_COMMAND)
        return arena_printf(arena, "command %zu", slot.inner_words);
    if (slot.kind == ARG_FILE || (may_be_file && !completions->lines.len))
        return "files";
    return slot.kind == ARG_FOLDER ? "folders" : "words";
}

static Status run(const Args *args, Error *error)
{
    (void)error;
    Strings before = args->operands;
    Args line = {.arena = args->arena};
    Completions completions = {&line, before.items[--before.len]};
    Slot slot = read_line(before, &line, &completions);
    add_values(&completions, slot.kind);
    output_line("%s", heading(args->arena, slot, &completions));
    VEC_EACH (each, &completions.lines)
        output_line("%s", *each);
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
    .run = run,
};
