#include "engine/lang/python/scan/scan.h"

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/walk.h"
#include "engine/lang/python/secrets/secrets.h"
#include "engine/lang/raw_text.h"

/* Both bounds grow in step with the source. Past them the scan stops following calls and loops. It
 * stops at twice the steps, or at SPARE_MEMORY more. */
enum {
    LEAST_STEPS = 2000000,
    STEPS_PER_BYTE = 8,
    LEAST_MEMORY = 96 * 1024 * 1024,
    MEMORY_PER_BYTE = 24,
};

bool scan_has_fuel(const Scan *scan)
{
    return scan->fuel > 0 && scan->arena.total < scan->memory_limit;
}

void scan_report_exhausted(Scan *scan)
{
    effect_unscanned(scan, "From here on the code is too intricate for the scan to follow.");
}

static void report_syntax(Scan *scan)
{
    const PyTree *tree = &scan->tree;
    if (!tree->error)
        return;
    scan->line = tree->error_line;
    if (tree->too_deep)
        effect_report(scan, RULE_BIT(RULE_UNSCANNED), NULL,
                      "The code is nested deeper than the scan reads.");
    else
        effect_report(scan, RULE_BIT(RULE_SYNTAX_ERROR), NULL,
                      arena_printf(&scan->arena, "Is not valid Python: %s.", tree->error));
}

/* Python takes the line for a comment, and ./script does not. */
static void report_first_line(Scan *scan, Bytes text)
{
    static Pattern runs = {
        "^#![^\\n]*?(?:[ /](?:ba|z|da|k)?sh(?![^\\s'\"])|\\s-[A-Za-z]*c[\\s'\"])"};
    scan->line = 1;
    if (text.size > 2 && text.data[1] == '!' && pattern_finds(&runs, line_take_whole(&text)))
        effect_unscanned(scan, "Its #! line starts a shell, or code that is not in the program.");
}

static void follow(Scan *scan, size_t size)
{
    scan->fuel = scan->allowance = LEAST_STEPS + (int64_t)size * STEPS_PER_BYTE;
    scan->memory_limit = scan->arena.total + LEAST_MEMORY + size * MEMORY_PER_BYTE;
    scan->repeats = 1;
    map_reserve(&scan->arena, &scan->symbols, scan->tree.names.by_id.len);
    scan->module = scan->frame = scope_new_frame(scan, FRAME_MODULE, NULL);
    scope_share(scan->module);
    scan->folder.symbol = scan->patched.symbol = scope_named(scan, ".");
    library_start(scan);
    report_syntax(scan);
    walk_block(scan, scan->tree.root);
    do
        blind_run_all(scan);
    while (effect_settle_mentions(scan));
}

static void finish(Scan *scan)
{
    VEC_EACH (spare, &scan->spare_outcomes)
        VEC_FREE(spare);
    buf_free(&scan->joining);
    VEC_FREE(&scan->trail);
    VEC_FREE(&scan->history);
    arena_free(&scan->arena);
}

void py_scan_imports(Arena *arena, Bytes text, const Policy *policy, ModuleImports *imports)
{
    Scan scan = {.findings = &(Findings){.policy = policy}};
    scan.tree = py_parse(&scan.arena, text);
    follow(&scan, text.size);
    VEC_EACH (import, &scan.imports)
        if (import->module[0] != '.' && !strchr(import->module, '/'))
            VEC_PUSH(arena, &imports->list,
                     (ModuleImport){arena_strdup(arena, import->module), .line = import->line});
    finish(&scan);
}

void py_scan(const Source *source, Parsed *parsed, const char *file, Findings *findings)
{
    Scan scan = {.arena = parsed->arena, .findings = findings, .file = file};
    scan.tree = parsed->tree ? *(PyTree *)parsed->tree : py_parse(&scan.arena, source->text);
    *parsed = (Parsed){0};
    /* First, while the tree and the text are still in the cache. */
    SecretList secrets = py_secrets_find(&scan.arena, source->text, &scan.tree);
    follow(&scan, source->text.size);
    report_first_line(&scan, source->text);
    effect_finish(&scan, findings);
    raw_text_judge(source, secrets, file, findings);
    finish(&scan);
}
