#include "engine/lang/python/scan/package.h"

#include "engine/base/path.h"
#include "engine/lang/python/scan/effect.h"

#include <ctype.h>
#include <unistd.h>

#define RESULT "()"

/* A folder with no __init__.py gives way to an installed package of its name, as alembic/ does. So
 * it counts only for a module that it holds. */
static bool is_in_folder(Scan *scan, const char *folder, const char *top, const char *wanted)
{
    const char *path =
        arena_printf(&scan->arena, "%s/%s/%s", scan->findings->project->root, folder, top);
    const char *inner = wanted + strcspn(wanted, ".");
    const char *inside = *inner ? arena_printf(&scan->arena, "%s/%.*s", path,
                                               (int)strcspn(inner + 1, "."), inner + 1)
                                : NULL;
    const char *const places[][2] = {
        {path, ".py"}, {path, "/__init__.py"}, {inside, ".py"}, {inside, "/"}};
    for (size_t i = 0; i < ARRAY_LEN(places) && places[i][0]; i++)
        if (!access(arena_printf(&scan->arena, "%s%s", places[i][0], places[i][1]), F_OK))
            return true;
    return false;
}

static bool is_own_module(Scan *scan, const char *module, const char *wanted)
{
    size_t size = strlen(module);
    VEC_EACH (input, &scan->findings->inputs->files)
        if (text_ends(input->name, ".py") && text_starts(input->name, module) &&
            (input->name[size] == '/' || text_equal(input->name + size, ".py")))
            return true;
    if (!scan->findings->project)
        return false;
    for (const char *at = scan->file ? scan->file : scan->findings->place; strchr(at + 1, '/');) {
        at = path_folder(&scan->arena, at);
        if (is_in_folder(scan, at, module, wanted))
            return true;
    }
    return is_in_folder(scan, ".", module, wanted) || is_in_folder(scan, "src", module, wanted);
}

/* With no run, nothing tells a package from one of the repository's own modules. */
void package_note_import(Scan *scan, const char *module)
{
    if (module[0] == '.')
        return;
    Library *top = library_named(scan, arena_copy(&scan->arena, module, strcspn(module, ".")))->top;
    if (top->trust != PACKAGE_KNOWN)
        return;
    top->trust = packages_trust(top->name);
    if (top->trust == PACKAGE_UNLISTED && scan->findings->will_run &&
        !is_own_module(scan, top->name, module))
        top->trust = PACKAGE_DOUBTED;
}

Value package_result(Scan *scan, Library *used)
{
    if (used->top->trust != PACKAGE_DOUBTED || used->known || imports_rules(used->name))
        return ABSENT;
    return library_value(library_member(scan, used, bytes_of(RESULT)));
}

/* What a package gives is as often text or a container as one of its own objects. */
static bool is_of_plain_data(Scan *scan, const Library *callee)
{
    return strstr(callee->name, RESULT) &&
           (library_member(scan, scan->text_methods, bytes_of(callee->member))->call ||
            text_is_among(callee->member, "items keys values append extend startswith endswith"));
}

Value package_call(Scan *scan, Library *callee)
{
    Value result = package_result(scan, callee);
    if (result.kind == VALUE_ABSENT || is_of_plain_data(scan, callee))
        return ABSENT;
    effect_doubt(scan, RULE_UNKNOWN_PACKAGE, callee->top->name, NULL);
    return result;
}

/* By their spelling, classes and constants are left alone. */
void package_pass(Scan *scan, const CallArgs *args)
{
    VEC_EACH (arg, args) {
        Value value = arg->value;
        if (value.kind == VALUE_LIBRARY && islower((unsigned char)*value.library->member) &&
            !strstr(value.library->name, RESULT))
            package_call(scan, value.library);
    }
}
