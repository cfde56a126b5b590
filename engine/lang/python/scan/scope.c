#include "engine/base/hash.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/library.h"

enum { SMALLEST_INDEX = 16 };

static const char ways_inside[] =
    "__globals__ __builtins__ __subclasses__ f_globals f_builtins __getattribute__";

typedef struct SlotReader {
    struct SlotReader *next;
    Function *root;
} SlotReader;

Symbol *scope_named(Scan *scan, const char *spelling)
{
    Symbol *symbol = map_get(&scan->symbols, bytes_of(spelling));
    if (symbol)
        return symbol;
    symbol = ARENA_NEW(&scan->arena, Symbol);
    symbol->text = arena_bytes(&scan->arena, bytes_of(spelling));
    symbol->id = (uint32_t)scan->symbols.len;
    symbol->hash = hash_of_number(symbol->id);
    symbol->leads_inside = *spelling && spelling[1] == '_' && text_is_among(spelling, ways_inside);
    return *map_put(&scan->arena, &scan->symbols, symbol->text) = symbol;
}

static void add_to_index(Table *table, Slot *slot)
{
    uint32_t at = slot->symbol->hash;
    while (table->index[at & (table->capacity - 1)])
        at++;
    table->index[at & (table->capacity - 1)] = slot;
}

Slot *scope_add_slot(Scan *scan, Table *table, Symbol *symbol)
{
    if (table->len * 2 == table->capacity) {
        table->capacity = table->len ? table->capacity * 2 : SMALLEST_INDEX;
        table->index = arena_alloc(&scan->arena, table->capacity * sizeof(Slot *));
        for (Slot *slot = table->first; slot; slot = slot->next)
            add_to_index(table, slot);
    }
    Slot *slot = ARENA_NEW(&scan->arena, Slot);
    slot->next = table->first;
    slot->symbol = symbol;
    slot->table = table;
    slot->run = scan->run;
    table->first = slot;
    table->mask |= scope_bit(symbol);
    table->len++;
    add_to_index(table, slot);
    return slot;
}

Value scope_read_ever(Scan *scan, Slot *slot)
{
    if (scan->root && (!slot->readers || slot->readers->root != scan->root)) {
        SlotReader *reader = ARENA_NEW(&scan->arena, SlotReader);
        *reader = (SlotReader){slot->readers, scan->root};
        slot->readers = reader;
    }
    return slot->ever;
}

void scope_remember(Scan *scan, Slot *slot, Value value)
{
    if (slot->readers && (!value_covers(slot->ever, value) ||
                          value_taint(value) & ~value_taint(slot->ever) & IS_MADE)) {
        bool library = value_adds_library(slot->ever, value);
        VALUE_EACH (one, value)
            if (one->kind == VALUE_FUNCTION)
                function_escape(scan, one->function);
        for (SlotReader *reader = slot->readers; reader; reader = reader->next, scan->fuel--)
            if (library)
                reader->root->stale = STALE_LIBRARY;
            else if (!reader->root->stale && reader->root->def->has_effects)
                reader->root->stale = STALE_VALUE;
    }
    slot->ever = value_add(scan, slot->ever, value_without(scan, value, VALUE_ABSENT));
}

void scope_note_change(Scan *scan, const Slot *slot, Value value)
{
    scan->stores++;
    scan->epoch += value_is_notable(value) || value_is_notable(slot->value);
    scan->live_epoch += value_is_live(value);
}

Frame *scope_new_frame(Scan *scan, FrameKind kind, Frame *outer)
{
    Frame *frame = ARENA_NEW(&scan->arena, Frame);
    frame->kind = kind;
    frame->outer = outer;
    return frame;
}

void scope_share(Frame *frame)
{
    for (; frame && !frame->names.shared; frame = frame->outer) {
        frame->names.shared = true;
        for (Slot *slot = frame->names.first; slot; slot = slot->next)
            slot->ever = slot->value;
    }
}

/* A blind run leaves its trace on a global that another may bind later. */
static Slot *find_global(Scan *scan, Symbol *symbol)
{
    Table *globals = &scan->module->names;
    if (!symbol->global)
        symbol->global =
            scan->root ? scope_slot(scan, globals, symbol) : scope_find(globals, symbol);
    return symbol->global;
}

static OUT_OF_LINE Value load_from_any_frame(Scan *scan, Frame *frame, Symbol *symbol)
{
    Value found = ABSENT;
    for (Frame *at = frame; at; at = at->outer) {
        if (at->kind == FRAME_CLASS && at != frame && frame->kind != FRAME_COMPREHENSION)
            continue;
        Slot *slot =
            at == scan->module ? find_global(scan, symbol) : scope_find(&at->names, symbol);
        if (!slot)
            continue;
        Value value = scope_read(scan, slot->forward ? slot->forward : slot);
        if (!value_may_be(value, VALUE_ABSENT))
            return value_add(scan, found, value);
        found = value_add(scan, found, value_without(scan, value, VALUE_ABSENT));
        if (at->kind == FRAME_FUNCTION && !slot->forward && found.kind != VALUE_ABSENT)
            return found;
    }
    return library_unbound_name(scan, symbol, found);
}

Value scope_load(Scan *scan, Frame *frame, Symbol *symbol)
{
    /* Most names are locals that this run has surely bound. */
    const Slot *slot = scope_find(&frame->names, symbol);
    if (slot && !slot->forward && slot->run == scan->run &&
        !value_may_be(slot->value, VALUE_ABSENT))
        return slot->value;
    return load_from_any_frame(scan, frame, symbol);
}

void scope_store(Scan *scan, Frame *frame, Symbol *symbol, Value value)
{
    Slot *slot = scope_slot(scan, &frame->names, symbol);
    if (slot->forward)
        slot = slot->forward;
    if (slot->table->shared) {
        if (slot->table != &scan->frame->names || frame->kind == FRAME_MODULE)
            scope_note_change(scan, slot, value);
        scope_remember(scan, slot, value);
    }
    scope_write(scan, slot, value);
}

void scope_declare(Scan *scan, Symbol *symbol, bool global)
{
    Slot *target = global ? scope_slot(scan, &scan->module->names, symbol) : NULL;
    for (Frame *at = scan->frame->outer; at && !target; at = at->outer)
        if (at->kind == FRAME_FUNCTION)
            target = scope_find(&at->names, symbol);
    Slot *slot = scope_slot(scan, &scan->frame->names, symbol);
    if (target && target != slot)
        slot->forward = target->forward ? target->forward : target;
}
