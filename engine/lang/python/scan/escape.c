/* Values that the scan loses sight of: named and never called, or handed to unseen code. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/walk.h"

typedef struct Mention {
    Library *library;
    uint32_t line;
    bool called;
} Mention;

void effect_excuse_mention(Scan *scan, Value value)
{
    if (value.kind == VALUE_LIBRARY && value.mention)
        scan->mentions.items[value.mention - 1].called = true;
}

static bool is_dangerous(const Library *library)
{
    const CallRow *call = library->call;
    if (!call || library->in_client || call->flags & CALL_OPTIONAL)
        return false;
    for (const Use *use = call->uses; use < call->uses + MOST_USES; use++)
        if (use->kind == USE_DESTROY || use->kind == USE_WIPE ||
            (use->kind >= USE_CONNECT && use->kind <= USE_CODE))
            return true;
    return call->breaks || call->flags & CALL_LOADS || call->fold == dynamic_eval ||
           call->fold == dynamic_import_module || call->fold == dynamic_dunder_import ||
           call->fold == environ_whole;
}

Value effect_mention(Scan *scan, Value value, PyNode *where)
{
    if (value.kind != VALUE_LIBRARY || value.mention || scan->quiet || !is_dangerous(value.library))
        return value;
    value.mention = where ? where->mark : 0;
    if (value.mention && scan->mentions.items[value.mention - 1].library == value.library)
        return value;
    value.mention = (uint32_t)scan->mentions.len + 1;
    if (where) {
        walk_to(scan, where);
        where->mark = value.mention;
    }
    VEC_PUSH(&scan->arena, &scan->mentions, (Mention){value.library, scan->line, false});
    return value;
}

static void call_blindly(Scan *scan, Value callee)
{
    call_value(scan, callee, &(CallArgs){.rest = value_unknown(scan, 0)});
}

bool effect_settle_mentions(Scan *scan)
{
    size_t before = scan->mentions_settled;
    while (scan->mentions_settled < scan->mentions.len) {
        Mention mention = scan->mentions.items[scan->mentions_settled++];
        scan->line = mention.line;
        if (!mention.called)
            call_blindly(scan, library_value(mention.library));
    }
    return scan->mentions_settled > before;
}

static void escape_globals(Scan *scan)
{
    for (Slot *slot = scan->module->names.first; slot; slot = slot->next, scan->fuel--)
        VALUE_EACH (one, slot->ever)
            if (one->kind == VALUE_FUNCTION || one->kind == VALUE_CLASS)
                effect_escape(scan, *one);
}

static void escape_library(Scan *scan, Value value)
{
    Library *library = value.library;
    if (library == scan->environ)
        environ_take_whole(scan);
    else if (library == scan->main)
        escape_globals(scan);
    else if (library->sensitive || text_equal(library->name, "sys.modules"))
        effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), library->name,
                      "Hands a sensitive module to code that the scan cannot follow.");
    else if (is_dangerous(library))
        call_blindly(scan, value);
}

static void escape_bound(Scan *scan, Value value)
{
    Value callee = value.bound->callee;
    if (callee.kind == VALUE_FUNCTION && !value.bound->args.len)
        function_escape(scan, callee.function);
    else if (!(value.flags & IS_SUPER) && !value.bound->escaped) {
        value.bound->escaped = true;
        call_blindly(scan, value);
    }
}

void effect_escape(Scan *scan, Value value)
{
    if (value.kind <= VALUE_TEXT || (scan->quiet && value.kind != VALUE_FUNCTION))
        return;
    if (scan->depth > DEEPEST_WALK) {
        effect_unscanned(scan, "Values are nested deeper than the scan follows.");
        return;
    }
    scan->depth++;
    VALUE_EACH (one, value) {
        if (one->kind == VALUE_LIBRARY && one->library->known)
            escape_library(scan, *one);
        else if (one->kind == VALUE_LIST)
            for (List *list = one->list; list->escaped < list->items.len; scan->fuel--)
                effect_escape(scan, list->items.items[list->escaped++]);
        else if (one->kind == VALUE_FUNCTION)
            function_escape(scan, one->function);
        else if (one->kind == VALUE_CLASS)
            object_escape_class(scan, one->class, false);
        else if (one->kind == VALUE_BOUND)
            escape_bound(scan, *one);
    }
    scan->depth--;
}

void effect_escape_args(Scan *scan, const CallArgs *args)
{
    effect_escape(scan, args->rest);
    for (size_t i = 0; i < args->len; i++) {
        effect_escape(scan, args->items[i].value);
        VALUE_EACH (one, args->items[i].value)
            if (one->kind == VALUE_LIST)
                collection_blur(scan, one->list);
    }
}

Value effect_unseen_call(Scan *scan, const CallArgs *args)
{
    effect_escape_args(scan, args);
    return value_derived_from_args(scan, args);
}

void effect_shown(Scan *scan, Value value)
{
    VALUE_EACH (one, value) {
        if (library_is(*one, scan->environ))
            environ_take_whole(scan);
        else if (one->kind == VALUE_LIST && one->list->live)
            for (size_t i = 0; i < one->list->items.len; i++, scan->fuel--)
                if (library_is(one->list->items.items[i], scan->environ))
                    environ_take_whole(scan);
    }
}
