#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/package.h"
#include "engine/lang/python/scan/walk.h"

#include <unistd.h>

enum { MOST_STAR_IMPORTS = 64 };

static bool is_the_projects_own(Scan *scan, const char *module)
{
    static const char *const folders[] = {".", "src", "lib"};
    const char *top = scan->findings->top;
    for (size_t at = 0; top && at < ARRAY_LEN(folders); at++)
        if (access(arena_printf(&scan->arena, "%s/%s/%.*s/__init__.py", top, folders[at],
                                (int)strcspn(module, "."), module),
                   F_OK) == 0)
            return true;
    return false;
}

/* `wanted` is the module, or a name in it. */
static void judge(Scan *scan, const char *module, const char *wanted)
{
    effect_imported(scan, wanted);
    package_note_import(scan, wanted);
    RuleSet rules = imports_rules(wanted);
    if (rules == RULE_BIT(RULE_NETWORK_IMPORT) && is_the_projects_own(scan, module))
        return;
    if (rules)
        effect_report(scan, rules, imports_rules(module) ? module : wanted, NULL);
}

Value dynamic_import(Scan *scan, const char *module)
{
    judge(scan, module, module);
    return library_value_of(scan, module);
}

void walk_import(Scan *scan, PyNode *node)
{
    PY_EACH (alias, node) {
        Value module = dynamic_import(scan, alias->name->text);
        if (!(alias->flags & PY_RENAMED))
            module = library_value_of(scan, alias->child->name->text);
        walk_assign(scan, alias->child, module);
    }
}

/* The module may replace a name that the snippet has already bound. */
static void import_everything(Scan *scan, Library *module)
{
    if ((!module->known && module->top->trust != PACKAGE_DOUBTED) ||
        VEC_HAS(&scan->star_imports, module))
        return;
    if (scan->star_imports.len == MOST_STAR_IMPORTS) {
        effect_unscanned(scan, "There are more star imports than the scan follows.");
        return;
    }
    VEC_PUSH(&scan->arena, &scan->star_imports, module);
    scan->live_epoch++;
    for (Slot *slot = scan->frame->names.first; slot; slot = slot->next, scan->fuel--)
        if (slot->value.kind != VALUE_ABSENT &&
            library_member(scan, module, slot->symbol->text)->call)
            scope_store(scan, scan->frame, slot->symbol,
                        library_attribute(scan, module, slot->symbol));
}

void walk_import_from(Scan *scan, PyNode *node)
{
    const char *name = node->name->text;
    Library *module = library_named(scan, name[0] == '.' ? LIBRARY_NAMELESS : name);
    PY_EACH (alias, node) {
        judge(scan, name,
              text_join(&scan->arena, bytes_of(name), '.', bytes_of(alias->name->text)));
        if (alias->child)
            walk_assign(
                scan, alias->child,
                attribute_get(scan, library_value(module), scope_symbol(scan, alias->name)));
        else
            import_everything(scan, module);
    }
}
