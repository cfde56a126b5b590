#include "cli/offers.h"

#include "cli/hook/agents.h"
#include "db/history.h"
#include "engine/agent/workspace.h"
#include "engine/base/folder.h"
#include "engine/base/text.h"
#include "engine/places.h"
#include "engine/presets.h"
#include "engine/run/presets.h"
#include "engine/wording.h"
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

void offers_add(Offers *offers, const char *word, const char *about)
{
    Arena *arena = offers->args->arena;
    if (*word && text_starts(word, offers->start) && text_equal(word, visible(arena, word)))
        VEC_PUSH(arena, &offers->list, (Offer){word, about ? visible(arena, about) : NULL});
}

static void add_all(Offers *offers, Strings words)
{
    VEC_EACH (word, &words)
        offers_add(offers, *word, NULL);
}

static void add_policies(Offers *offers)
{
    Arena *arena = offers->args->arena;
    AUTO_FOLDER DIR *folder = opendir(places_find(arena).config);
    FOLDER_EACH (entry, folder) {
        const char *name = entry->d_name;
        if (name[0] != '.' && text_ends(name, ".ini"))
            offers_add(offers, arena_copy(arena, name, strlen(name) - strlen(".ini")), NULL);
    }
}

static void add_themes(Offers *offers)
{
    add_all(offers, themes_names(offers->args->arena));
}

static void add_snippets(Offers *offers)
{
    for (size_t at = 0; at < preset_count(); at++)
        offers_add(offers, preset_get(at)->name, preset_get(at)->title);
}

static void add_run_presets(Offers *offers)
{
    AUTO_ERROR Error error = {0};
    PresetsFile file;
    if (!presets_load(offers->args->arena, args_value(offers->args, "config"), &file, &error))
        file = (PresetsFile){0};
    VEC_EACH (own, &file.presets)
        offers_add(offers, own->name, NULL);
    for (const ShippedPreset *shipped = presets_shipped; shipped->name; shipped++)
        if (!presets_own(&file, shipped->name))
            offers_add(offers, shipped->name, shipped->summary);
}

static void add_rules(Offers *offers)
{
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        offers_add(offers, rule_get(rule)->id, rule_get(rule)->message);
}

static void add_verdicts(Offers *offers)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_CLEAR)
            offers_add(offers, verdict_name(verdict), NULL);
}

static void add_decisions(Offers *offers)
{
    for (DecisionState state = DECISION_NONE; state <= DECISION_REJECTED; state++)
        offers_add(offers, decision_state_name(state), NULL);
}

static Db *open_if_present(Arena *arena, Error *error)
{
    return access(places_find(arena).database, F_OK) == 0 ? db_open(NULL, DB_READ, error) : NULL;
}

static void add_origins(Offers *offers)
{
    AUTO_ERROR Error error = {0};
    AUTO_DB Db *db = open_if_present(offers->args->arena, &error);
    Strings origins = {0};
    if (db && history_origins(db, offers->args->arena, &origins, &error))
        add_all(offers, origins);
}

static void add_receipts(Offers *offers)
{
    Arena *arena = offers->args->arena;
    AUTO_ERROR Error error = {0};
    AUTO_DB Db *db = open_if_present(arena, &error);
    HistoryPage page = {0};
    if (!db || !history_list(db, &(HistoryFilter){0}, NEWEST_RECEIPTS, arena, &page, &error))
        return;
    VEC_EACH (row, &page)
        offers_add(offers, wording_short_id(arena, row->id),
                   arena_printf(arena, "%s %s", row->state, row->name));
}

static void add_agents(Offers *offers)
{
    for (const HookAgent *agent = hook_agents; agent->name; agent++)
        offers_add(offers, agent->name, agent->title);
}

static void add_branches(Offers *offers)
{
    const Args *args = offers->args;
    const char *repo = args_value(args, "repo");
    AUTO_ERROR Error error = {0};
    CLEANUP(policy_free) Policy policy = {0};
    Workspaces all = {0};
    if (!policy_load(args_value(args, "policy"), &policy, &error) ||
        !workspace_list(args->arena, &policy, repo ? repo : ".", &all, &error))
        return;
    VEC_EACH (workspace, &all)
        offers_add(offers, workspace->branch, NULL);
}

/* Files, folders and commands are left to the shell. */
static void (*const adders[VALUE_KIND_COUNT])(Offers *offers) = {
    [VALUE_POLICY] = add_policies,    [VALUE_THEME] = add_themes,
    [VALUE_SNIPPET] = add_snippets,   [VALUE_RUN_PRESET] = add_run_presets,
    [VALUE_RULE] = add_rules,         [VALUE_VERDICT] = add_verdicts,
    [VALUE_DECISION] = add_decisions, [VALUE_ORIGIN] = add_origins,
    [VALUE_RECEIPT] = add_receipts,   [VALUE_AGENT] = add_agents,
    [VALUE_BRANCH] = add_branches,
};

void offers_add_kind(Offers *offers, ValueKind kind)
{
    if (adders[kind])
        adders[kind](offers);
}
