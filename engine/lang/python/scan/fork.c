#include "engine/lang/python/scan/own.h"

Fork fork_begin(Scan *scan)
{
    Fork fork = {.trail = scan->trail.len,
                 .region = scan->region,
                 .keep_facts_from = UINT32_MAX,
                 .was_dead = scan->dead};
    scan->dead = false;
    return fork;
}

Fork fork_begin_branch(Scan *scan)
{
    Fork fork = fork_begin(scan);
    scan->region = ++scan->clock;
    return fork;
}

static bool is_gone(const Fork *fork, const Table *table)
{
    return table && !table->shared && (table->finished || table == fork->ignored);
}

void fork_leave(Scan *scan, Fork *fork)
{
    if (scan->dead)
        return;
    fork->arms++;
    if (!fork->outcomes.items && scan->spare_outcomes.len && scan->trail.len > fork->trail)
        fork->outcomes = scan->spare_outcomes.items[--scan->spare_outcomes.len];
    uint32_t visit = ++scan->clock;
    scan->fuel -= (int64_t)(scan->trail.len - fork->trail) / 8;
    for (size_t i = fork->trail; i < scan->trail.len; i++) {
        Slot *slot = scan->trail.items[i].slot;
        if (slot->visit == visit || is_gone(fork, slot->table))
            continue;
        slot->visit = visit;
        Value value = slot->table ? own_mark(scan, slot->value) : slot->value;
        changes_add(&fork->outcomes, slot, value, 1);
    }
}

void fork_undo(Scan *scan, size_t trail)
{
    while (scan->trail.len > trail) {
        const SlotChange *change = &scan->trail.items[--scan->trail.len];
        change->slot->value = change->value;
        change->slot->run = change->run;
    }
}

void fork_end_arm_at(Scan *scan, Fork *fork, size_t trail)
{
    fork_leave(scan, fork);
    fork_undo(scan, trail);
    scan->dead = false;
    scan->region = ++scan->clock;
}

void fork_end_arm(Scan *scan, Fork *fork)
{
    fork_end_arm_at(scan, fork, fork->trail);
}

/* Leaves one outcome for each slot, whose `run` counts the arms that changed it. */
static void merge_outcomes(Scan *scan, Fork *fork)
{
    uint32_t visit = ++scan->clock;
    uint32_t len = 0;
    VEC_EACH (outcome, &fork->outcomes) {
        Slot *slot = outcome->slot;
        if (slot->visit != visit) {
            slot->visit = visit;
            slot->index = len;
            fork->outcomes.items[len++] = *outcome;
            continue;
        }
        SlotChange *merged = &fork->outcomes.items[slot->index];
        merged->run++;
        if (slot->symbol)
            merged->value = value_either(scan, merged->value, outcome->value);
        else if (merged->value.flags != outcome->value.flags)
            merged->value = ABSENT;
    }
    scan->fuel -= (int64_t)fork->outcomes.len / 2;
    fork->outcomes.len = len;
}

static Value widened(Scan *scan, Widening widens, Value value)
{
    if (widens == WIDEN_ALL && value_may_be(value, VALUE_TEXT))
        return value_either(scan, value, value_unknown(scan, value_taint(value) & IS_MADE));
    if (value_may_be(value, VALUE_INTEGER))
        return value_add(scan, value_without(scan, value, VALUE_INTEGER),
                         value_unknown(scan, IS_NUMBER));
    return value;
}

static void join_variable(Scan *scan, Fork *fork, const SlotChange *outcome)
{
    Value before = scope_read(scan, outcome->slot), value = outcome->value;
    if (fork->widens && (before.kind > VALUE_UNKNOWN || value.kind > VALUE_TEXT)) {
        bool grew = !value_covers(before, value);
        fork->grew |= grew;
        fork->grew_library |= grew && value_adds_library(before, value);
        fork->grew_notable |= grew && value_is_notable(before);
        if (grew && before.kind != VALUE_ABSENT)
            value = widened(scan, fork->widens, value);
    }
    if (outcome->run < fork->arms)
        value = value_either(scan, own_mark(scan, before), value);
    scope_write(scan, outcome->slot, value);
}

void fork_join(Scan *scan, Fork *fork)
{
    merge_outcomes(scan, fork);
    VEC_EACH (outcome, &fork->outcomes) {
        if (outcome->slot->symbol)
            join_variable(scan, fork, outcome);
        else if (outcome->run == fork->arms || outcome->slot->born >= fork->keep_facts_from)
            scope_write(scan, outcome->slot, outcome->value);
    }
    fork->outcomes.len = 0;
    if (fork->outcomes.items)
        VEC_PUSH(&scan->arena, &scan->spare_outcomes, fork->outcomes);
    fork->outcomes = (SlotChanges){0};
    scan->dead = fork->was_dead || !fork->arms;
    scan->region = fork->region;
}

void fork_join_maybe(Scan *scan, Fork *fork)
{
    fork_end_arm(scan, fork);
    fork->arms++;
    fork_join(scan, fork);
}

void fork_widen(Scan *scan, size_t history)
{
    unsigned trying = scan->trying;
    scan->trying = 0;
    scan->fuel -= (int64_t)(scan->history.len - history) / 4;
    for (size_t i = history; i < scan->history.len; i++) {
        Slot *slot = scan->history.items[i].slot;
        Value held = scan->history.items[i].value;
        if (slot->symbol && !(slot->table && slot->table->finished && !slot->table->shared))
            scope_write(scan, slot, value_either(scan, scope_read(scan, slot), held));
    }
    scan->trying = trying;
}
