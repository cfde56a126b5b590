#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/scan/effect.h"
#include "engine/scan/function.h"
#include "engine/scan/words.h"

#include <string.h>

typedef struct Note {
    RuleSet rules;
    uint32_t line, run;
    const char *target, *message;
    const Function *root;
    const Symbol *guess;
} Note;

typedef struct Import {
    const char *module;
    uint32_t line;
} Import;

void effect_report(Scan *scan, RuleSet rules, const char *target, const char *message)
{
    scan->effects++;
    if (rules)
        VEC_PUSH(&scan->arena, &scan->notes,
                 (Note){rules, scan->line, scan->run, target, message, scan->root, scan->guessing});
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
    VEC_PUSH(&scan->arena, &scan->imports, (Import){module, scan->line});
}

void effect_wrote(Scan *scan, const char *path)
{
    const char *name = path_base(path), *suffix = strrchr(name, '.');
    if (!suffix || !words_hold(".py .pyc .so", suffix))
        return;
    /* Any folder on the way may be the top package. */
    for (const char *part = path; part; part = part == name ? NULL : strchr(part, '/') + 1)
        *map_put(&scan->arena, &scan->written_modules, (Bytes){part, strcspn(part, "./")}) = scan;
}

static void report_written_imports(Scan *scan)
{
    VEC_EACH (import, &scan->imports) {
        Bytes top = {import->module, strcspn(import->module, ".")};
        scan->line = import->line;
        if (top.size && map_get(&scan->written_modules, top))
            effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), import->module,
                          "Imports a file that it wrote, which the scan cannot read.");
    }
}

static bool stands(const Note *note)
{
    if (note->guess && note->guess->is_method)
        return false;
    return !note->root || (note->root->last_run == note->run && blind_run_needed(note->root));
}

void effect_finish(Scan *scan, Findings *findings)
{
    report_written_imports(scan);
    RuleSet all = 0, network = RULE_BIT(RULE_NETWORK_CONNECT) | RULE_BIT(RULE_NETWORK_LISTEN);
    VEC_EACH (note, &scan->notes)
        all |= stands(note) ? note->rules : 0;
    RuleSet superseded = all & network ? RULE_BIT(RULE_NETWORK_IMPORT) : 0;
    VEC_EACH (note, &scan->notes)
        if (stands(note))
            findings_add_each(findings, note->rules & ~superseded,
                              (Finding){.source = SEEN_BY_SCAN,
                                        .line = (int)note->line,
                                        .file = scan->file,
                                        .target = note->target,
                                        .message = note->message});
}
