#include "engine/base/path.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/shell/syntax.h"
#include "engine/lang/within.h"
#include "engine/policy/workplace.h"

typedef struct Note {
    RuleSet rules;
    uint32_t line, run;
    const char *target, *message;
    const Function *root;
    const Symbol *guess;
    bool doubt, only_fetches;
} Note;

void effect_report(Scan *scan, RuleSet rules, const char *target, const char *message)
{
    scan->effects++;
    if (rules)
        VEC_PUSH(&scan->arena, &scan->notes,
                 (Note){rules, scan->line, scan->run, target, message, scan->root, scan->guessing});
}

/* No line of code in a string can be watched. */
void effect_doubt_since(Scan *scan, size_t note)
{
    for (Note *each = scan->notes.items + note; each < scan->notes.items + scan->notes.len; each++)
        each->doubt |= !scan->pinned_line &&
                       !(each->rules & (RULE_BIT(RULE_CALLER_PATH) | RULE_BIT(RULE_UNSCANNED)));
}

void effect_doubt(Scan *scan, RuleId rule, const char *target, const char *message)
{
    effect_report(scan, RULE_BIT(rule), target, message);
    effect_doubt_since(scan, scan->notes.len - 1);
}

/* A run shows one value, which says nothing where there are others to choose from. Nor does it help
 * that the line ran for another call than the one that hands the name over. */
void effect_computed(Scan *scan, Value name, Value whole, const char *shown)
{
    bool chosen = value_taint(name) & IS_PICKED;
    VALUE_EACH (one, whole)
        chosen |= one->kind == VALUE_TEXT && !value_taint(*one);
    if (chosen) {
        effect_report(scan, RULE_BIT(RULE_COMPUTED_TARGET), shown, NULL);
        return;
    }
    uint32_t line = scan->line;
    effect_doubt(scan, RULE_COMPUTED_TARGET, shown, NULL);
    for (const Handover *call = scan->handover; call && scan->findings->will_run;
         call = call->outer) {
        scan->line = call->line;
        effect_doubt(scan, RULE_COMPUTED_TARGET, shown, NULL);
    }
    scan->line = line;
}

void effect_address(Scan *scan, RuleId rule, Value address, Value port, bool only_fetches)
{
    size_t known = scan->notes.len;
    target_address(scan, rule, address, port);
    const char *url = only_fetches ? hole_known(scan, address) : NULL;
    only_fetches &= url ? text_starts(url, "http")
                        : address.kind == VALUE_UNKNOWN && value_taint(address) == IS_CALLERS;
    while (known < scan->notes.len)
        scan->notes.items[known++].only_fetches = only_fetches;
}

void effect_unscanned(Scan *scan, const char *message)
{
    if (message == scan->last_unscanned)
        return;
    scan->last_unscanned = message;
    VEC_PUSH(&scan->arena, &scan->notes,
             (Note){.rules = RULE_BIT(RULE_UNSCANNED), .line = scan->line, .message = message});
}

void effect_imported(Scan *scan, const char *module)
{
    scan->imports_pathlib |= text_starts(module, "pathlib");
    VEC_PUSH(&scan->arena, &scan->imports, (ModuleImport){module, .line = (int)scan->line});
}

void effect_wrote(Scan *scan, const char *path)
{
    const char *name = path_base(path), *suffix = strrchr(name, '.');
    scan->may_misuse_downloads |=
        !suffix ||
        !text_is_among(suffix,
                       ".csv .tsv .json .jsonl .xml .html .txt .md .pdf .png .jpg .parquet");
    if (!suffix || !text_is_among(suffix, ".py .pyc .so"))
        return;
    /* Any folder on the way may be the top package. */
    for (const char *part = path; part; part = part == name ? NULL : strchr(part, '/') + 1)
        map_add(&scan->arena, &scan->written_modules, (Bytes){part, strcspn(part, "./")});
}

static void report_written_imports(Scan *scan)
{
    VEC_EACH (import, &scan->imports) {
        Bytes top = {import->module, strcspn(import->module, ".")};
        scan->line = (uint32_t)import->line;
        if (top.size && map_get(&scan->written_modules, top))
            effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), import->module,
                          "Imports a file that it wrote, which the scan cannot read.");
    }
}

/* Of a function whose calls were followed, a blind run adds what other callers can make it do. A
 * helper that only the snippet's working code calls may delete what that code made. */
static RuleSet rules_that_count(const Note *note)
{
    const Function *root = note->root;
    if ((note->guess && note->guess->is_method) || (root && root->last_run != note->run))
        return 0;
    if (!root || blind_run_needed(root))
        return note->rules;
    if (!root->is_public)
        return 0;
    bool any_target = root->has_example && root->def->param_count &&
                      (!note->target || strstr(note->target, FINDING_UNKNOWN));
    return note->rules & ~RULE_BIT(RULE_CALLER_PATH) &
           ~(any_target ? 0 : RULE_BIT(RULE_DESTRUCTIVE_CALL));
}

static void add_doubt(Scan *scan, Map *seen, Findings *findings, Finding finding)
{
    const char *key = arena_printf(&scan->arena, "%d %d %s", finding.rule, finding.line,
                                   text_or_empty(finding.target));
    if (!map_add(&scan->arena, seen, bytes_of(key)))
        return;
    finding.file = arena_strdup(findings->arena, finding.file);
    finding.target = arena_strdup(findings->arena, finding.target);
    VEC_PUSH(findings->arena, &findings->doubts, (Doubt){finding});
}

/* Where code is at work in a project, a program that it starts is judged as the shell's would be.
 * Gives the rules that still count. `all` are those of the whole source. */
static RuleSet at_work(Scan *scan, const Note *note, RuleSet rules, RuleSet all, Findings *findings)
{
    static Pattern shell = {"^(?:/usr)?(?:/bin/)?(?:ba|z|da)?sh -l?c "};
    const char *target = note->target;
    if (rules & RULE_BIT(RULE_SUBPROCESS) && target) {
        Bytes command =
            text_replace(&scan->arena, bytes_of(target), bytes_of(FINDING_UNKNOWN), GAP);
        pattern_take(&shell, &command, NULL);
        language_scan_within(&language_shell, command,
                             (Within){.line = (int)note->line, .file = scan->file}, findings);
    }
    RuleSet passed = 0;
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        passed |= workplace_passes(findings->policy, rule) ? RULE_BIT(rule) : 0;
    /* Loaders and imports bring in what is there. Text that is run could be anything. */
    if (target || note->message)
        passed |= RULE_BIT(RULE_DYNAMIC_CODE);
    /* The whole environment is what programs are started with. */
    if (!target && all & RULE_BIT(RULE_SUBPROCESS))
        passed |= RULE_BIT(RULE_SECRET_ENV_READ);
    /* To fetch is ordinary work, as in the shell, unless something here could run what comes. */
    if (note->only_fetches && !scan->may_misuse_downloads &&
        !(all &
          (RULE_BIT(RULE_SUBPROCESS) | RULE_BIT(RULE_DYNAMIC_CODE) | RULE_BIT(RULE_NATIVE_CODE))))
        passed |= RULE_BIT(RULE_NETWORK_CONNECT);
    if (text_equal(target, "process " FINDING_UNKNOWN))
        passed |= RULE_BIT(RULE_DESTRUCTIVE_CALL);
    return rules & ~(passed & ~findings->policy->insisted);
}

void effect_finish(Scan *scan, Findings *findings)
{
    report_written_imports(scan);
    RuleSet all = 0, network = RULE_BIT(RULE_NETWORK_CONNECT) | RULE_BIT(RULE_NETWORK_LISTEN);
    VEC_EACH (note, &scan->notes)
        all |= rules_that_count(note);
    RuleSet superseded = all & network ? RULE_BIT(RULE_NETWORK_IMPORT) : 0;
    Map doubted = {0};
    VEC_EACH (note, &scan->notes) {
        RuleSet rules = rules_that_count(note) & ~superseded;
        if (rules && findings->policy->workplace)
            rules = at_work(scan, note, rules, all, findings);
        Finding finding = {.source = SEEN_BY_SCAN,
                           .line = (int)note->line,
                           .file = scan->file,
                           .target = note->target,
                           .message = note->message};
        if (rules == RULE_BIT(RULE_DESTRUCTIVE_CALL) && note->root && !blind_run_needed(note->root))
            finding.message =
                "Deletes or alters whatever a caller names. The call here is only one.";
        if (rules && note->doubt && scan->findings->will_run) {
            finding.rule = (RuleId)__builtin_ctzll(rules);
            add_doubt(scan, &doubted, findings, finding);
        } else if (rules) {
            findings_add_each(findings, rules, finding);
        }
    }
}
