#include "cli/completions.h"

#include "app/presets.h"
#include "cli/hook/agents.h"
#include "db/history.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/command/presets.h"
#include "engine/policy/places.h"
#include "engine/receipt/wording.h"
#include "engine/workspace/workspace.h"
#include "tui/themes/load.h"

#include <string.h>
#include <unistd.h>

enum { NEWEST_RECEIPTS = 50 };

static const char *visible(Arena *arena, const char *text)
{
    AUTO_BUF Buf shown = {0};
    text_add_visible(&shown, bytes_of(text), false);
    return arena_strdup(arena, buf_text(&shown));
}

void completions_add(Completions *completions, const char *word, const char *about)
{
    Arena *arena = completions->args->arena;
    if (*word && text_starts(word, completions->start) && text_equal(word, visible(arena, word)))
        VEC_PUSH(arena, &completions->list, (Offer){word, about ? visible(arena, about) : NULL});
}

static void add_all(Completions *completions, Strings words)
{
    VEC_EACH (word, &words)
        completions_add(completions, *word, NULL);
}

static void add_policies(Completions *completions)
{
    Arena *arena = completions->args->arena;
    AUTO_FOLDER DIR *folder = opendir(places_find(arena).config);
    FOLDER_EACH (entry, folder) {
        const char *name = entry->d_name;
        if (name[0] != '.' && text_ends(name, ".ini"))
            completions_add(completions, arena_copy(arena, name, strlen(name) - strlen(".ini")),
                            NULL);
    }
}

static void add_themes(Completions *completions)
{
    add_all(completions, themes_names(completions->args->arena));
}

static void add_snippets(Completions *completions)
{
    for (size_t at = 0; at < preset_count(); at++)
        completions_add(completions, preset_get(at)->name, preset_get(at)->title);
}

static void add_run_presets(Completions *completions)
{
    AUTO_ERROR Error error = {0};
    PresetsFile file;
    if (!presets_load(completions->args->arena, args_value(completions->args, "config"), &file,
                      &error))
        file = (PresetsFile){0};
    VEC_EACH (own, &file.presets)
        completions_add(completions, own->name, NULL);
    for (const ShippedPreset *shipped = presets_shipped; shipped->name; shipped++)
        if (!presets_own(&file, shipped->name))
            completions_add(completions, shipped->name, shipped->summary);
}

static void add_rules(Completions *completions)
{
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        completions_add(completions, rule_get(rule)->id, rule_get(rule)->message);
}

static void add_verdicts(Completions *completions)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_CLEAR)
            completions_add(completions, verdict_name(verdict), NULL);
}

static void add_decisions(Completions *completions)
{
    for (DecisionState state = DECISION_NONE; state <= DECISION_REJECTED; state++)
        completions_add(completions, decision_state_name(state), NULL);
}

static Db *open_if_present(Arena *arena, Error *error)
{
    return access(places_find(arena).database, F_OK) == 0 ? db_open(NULL, DB_READ, error) : NULL;
}

static void add_origins(Completions *completions)
{
    AUTO_ERROR Error error = {0};
    AUTO_DB Db *db = open_if_present(completions->args->arena, &error);
    Strings origins = {0};
    if (db && history_origins(db, completions->args->arena, &origins, &error))
        add_all(completions, origins);
}

static void add_receipts(Completions *completions)
{
    Arena *arena = completions->args->arena;
    AUTO_ERROR Error error = {0};
    AUTO_DB Db *db = open_if_present(arena, &error);
    HistoryPage page = {0};
    if (!db || !history_list(db, &(HistoryFilter){0}, NEWEST_RECEIPTS, arena, &page, &error))
        return;
    VEC_EACH (row, &page)
        completions_add(completions, wording_short_id(arena, row->id),
                        arena_printf(arena, "%s %s", row->state, row->name));
}

static void add_agents(Completions *completions)
{
    for (const HookAgent *agent = hook_agents; agent->name; agent++)
        completions_add(completions, agent->name, agent->title);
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
        completions_add(completions, workspace->branch, NULL);
}

/* Files, folders and commands are left to the shell. */
static void (*const adders[VALUE_KIND_COUNT])(Completions *completions) = {
    [VALUE_POLICY] = add_policies,    [VALUE_THEME] = add_themes,
    [VALUE_SNIPPET] = add_snippets,   [VALUE_RUN_PRESET] = add_run_presets,
    [VALUE_RULE] = add_rules,         [VALUE_VERDICT] = add_verdicts,
    [VALUE_DECISION] = add_decisions, [VALUE_ORIGIN] = add_origins,
    [VALUE_RECEIPT] = add_receipts,   [VALUE_AGENT] = add_agents,
    [VALUE_BRANCH] = add_branches,
};

void completions_add_kind(Completions *completions, OperandKind kind)
{
    if (adders[kind])
        adders[kind](completions);
}
