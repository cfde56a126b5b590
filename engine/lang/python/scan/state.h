/* The state of one scan: names in their scopes, and how the ways through the code fork and join.
 *
 * The scan follows the program from its first line, and follows calls into its functions. Then it
 * reads each function that was never called, or that unseen code may call, in a run of its own:
 * a blind run, where parameters are unknown and an outer name may hold anything it ever held. */
#pragma once

#include "engine/lang/python/scan/hole.h"
#include "engine/lang/python/scan/origin.h"
#include "engine/lang/python/scan/scan.h"
#include "engine/lang/python/syntax/parse.h"

enum { BYTES_PER_STEP = 32, SHORT_COPY = 256, MOST_COPIED = 16 * 1024 * 1024 };
enum { SPARE_MEMORY = 96 * 1024 * 1024 };

/* Levels of the walk: where it stops going into calls, and where it stops altogether. */
enum { DEEPEST_FOLLOWED = 600, DEEPEST_WALK = DEEPEST_FOLLOWED + PY_MAX_DEPTH + 400 };

typedef struct Slot Slot;

/* A name, wherever it is used. */
typedef struct {
    Bytes text; /* a NUL follows */
    uint32_t id, hash;
    bool is_method;          /* of some class in the snippet */
    bool used_blindly;       /* as an attribute of an unknown receiver */
    bool leads_inside;       /* an attribute such as __globals__ */
    Slot *global;            /* its slot in the module, once that is known */
    Library *fallback;       /* what it means if nothing binds it; NULL until asked */
    Library *guess;          /* what it means as a method of an unknown receiver; likewise */
    Library *owner, *member; /* the last library that it was looked up in, and what that gave */
    Value held;              /* the library values that any attribute of this name was given */
} Symbol;

/* A variable, an attribute, or the fact that the snippet owns a path. */
struct Slot {
    Symbol *symbol; /* NULL for a fact */
    struct Table *table;
    Slot *forward; /* where `global` or `nonlocal` sends it */
    Value value;   /* on the way now being followed */
    uint32_t run;  /* the run that set `value` */
    uint32_t visit, index;
    uint32_t born;  /* for a fact, the id of the youngest unknown in its path */
    bool was_there; /* for a fact, the file was read before it was written */
    Value ever;     /* on any way, if its table is shared */
    Slot *next;
    struct SlotReader *readers;
};

typedef struct Table {
    Slot *first;
    uint64_t mask; /* a bit for each symbol's id, so that most misses cost nothing */
    Slot **index;  /* by the symbols' hashes, and at most half full */
    uint32_t len, capacity;
    bool shared;   /* a blind run may read it */
    bool finished; /* a call that has returned */
} Table;

typedef enum { FRAME_MODULE, FRAME_CLASS, FRAME_FUNCTION, FRAME_COMPREHENSION } FrameKind;

typedef struct Frame {
    FrameKind kind;
    Table names;
    struct Frame *outer;
    Class *class; /* being defined, or that this method belongs to */
    Value self;
} Frame;

typedef struct {
    Slot *slot;
    Value value;
    uint32_t run;
} SlotChange;

typedef VEC(SlotChange) SlotChanges;

/* On the heap. It fills the fields in place, since copying a Change just made stalls the CPU. */
static inline void changes_add(SlotChanges *changes, Slot *slot, Value value, uint32_t run)
{
    SlotChange *change = VEC_ADD(NULL, changes);
    change->slot = slot;
    change->value = value;
    change->run = run;
}

/* A loop's join adds an unknown to what still grows, since the loop may go on. */
typedef enum { WIDEN_NOTHING, WIDEN_NUMBERS, WIDEN_ALL } Widening;

/* Ways that part and meet again. */
typedef struct {
    size_t trail;
    SlotChanges outcomes;
    unsigned arms; /* that reached the join */
    uint32_t region;
    uint32_t keep_facts_from; /* facts about unknowns with this id or later hold on every arm */
    const Table *ignored;     /* locals, which end at the join */
    Widening widens;
    bool was_dead;
    bool grew, grew_library, grew_notable; /* what a join that widens added to earlier values */
} Fork;

/* The call that is being followed. */
typedef struct {
    Fork exits;
    Value returned;
    List *yielded;
    uint32_t born;
} Activation;

typedef struct {
    Fork *breaks, *continues;
} LoopExits;

/* A call being followed that was handed something which IS_MADE. */
typedef struct Handover {
    const struct Handover *outer;
    uint32_t line;
} Handover;

/* Where the walk stands. A call saves it whole and puts it back. */
#define WALKER_FIELDS                                                                              \
    Frame *frame;                                                                                  \
    Activation *activation;                                                                        \
    LoopExits loop;                                                                                \
    const Symbol *guessing; /* the method name that the effect being judged was guessed from */    \
    size_t repeats;         /* how often the loops around this point have it read */               \
    size_t first_patch;     /* the earlier ones need not hold when this runs */                    \
    bool deferred;          /* it is a callback, which runs later */                               \
    bool in_fixture;        /* that is followed for a test */                                      \
    bool in_use;            /* inside a function that does work for a caller, and is no example */ \
    int64_t spent_in_calls;                                                                        \
    uint32_t line, pinned_line;                                                                    \
    unsigned calls, evals;

typedef struct {
    WALKER_FIELDS
} Walker;

struct Scan {
    union {
        Walker walker;
        struct {
            WALKER_FIELDS
        };
    };
    Arena arena;
    const Findings *findings; /* for its policy, and for where the source lies and runs */
    const char *file;
    PyTree tree;

    Map symbols;
    Frame *module;
    Table environment; /* the variables that the snippet set */
    Slot folder;       /* where os.chdir has moved to */
    Slot patched;      /* see mock.c */
    VEC(struct MockPatch) patches;
    Value options; /* the object that stands for a parsed command line, or absent */
    Map facts;
    Map read_first; /* each path that was read while not its own, and in which run */
    Map judged;     /* what a use of a path breaks */
    Map ranges;
    Map fillings, contents; /* see origin.h */
    uint32_t last_keyed;    /* no younger unknown has a fact or a filling */
    TextOrigin text_origins[TEXT_ORIGINS];
    const Handover *handover; /* the innermost, or NULL */
    Buf joining;              /* fold_concatenate's alone, kept to spare it an allocation */

    SlotChanges trail;               /* old values, for going back */
    SlotChanges history;             /* new values inside `try`, any of which a handler may see */
    VEC(SlotChanges) spare_outcomes; /* of forks that have joined, for the next to fill */
    unsigned trying;
    bool dead; /* this way has returned or raised; the rest of it is still read */

    uint32_t clock;      /* gives ids */
    uint32_t region;     /* the same for two statements only if one always runs with the other */
    uint32_t run;        /* 0 for the program itself */
    Function *root;      /* of a blind run */
    uint32_t stores;     /* moves when anything is stored beyond a call's locals */
    uint32_t epoch;      /* likewise, for a notable value, or in any list */
    uint32_t live_epoch; /* likewise, for a live one */
    uint32_t effects;    /* moves when a call with an effect is judged */
    bool callers_store;  /* a function that an example called keeps what it is given */
    unsigned depth;
    const PyNode *argument; /* of a call, and being worked out */
    bool quiet;             /* naming a dangerous function here does not use it */

    int64_t fuel, allowance; /* steps left, and at the start */
    size_t memory_limit;
    size_t copied; /* bytes of long texts and lists that were made from others */

    Map libraries;
    Library *aliases, *builtins, *main, *environ, *path_methods, *text_methods, *any_receiver;
    VEC(Library *) star_imports;
    VEC(Function *) functions;
    VEC(struct FunctionDef *) defs;
    VEC(struct Note) notes;
    VEC(struct Mention) mentions;
    VEC(ModuleImport) imports;
    bool imports_pathlib;
    Map written_modules;
    bool may_misuse_downloads; /* it may send with one, or save one as code */
    size_t mentions_settled;
    const char *last_unscanned;
};

Symbol *scope_named(Scan *scan, const char *spelling);

static inline Symbol *scope_symbol(Scan *scan, const PyName *name)
{
    if (!name->meaning)
        ((PyName *)name)->meaning = scope_named(scan, name->text);
    return name->meaning;
}

static inline uint64_t scope_bit(const Symbol *symbol)
{
    return (uint64_t)1 << symbol->id % 64;
}

/* NULL if it has none. */
static inline Slot *scope_find(const Table *table, const Symbol *symbol)
{
    if (!(table->mask & scope_bit(symbol)))
        return NULL;
    for (uint32_t at = symbol->hash;; at++) {
        Slot *slot = table->index[at & (table->capacity - 1)];
        if (!slot || slot->symbol == symbol)
            return slot;
    }
}

Slot *scope_add_slot(Scan *scan, Table *table, Symbol *symbol); /* which it lacks */

static inline Slot *scope_slot(Scan *scan, Table *table, Symbol *symbol)
{
    Slot *slot = scope_find(table, symbol);
    return slot ? slot : scope_add_slot(scan, table, symbol);
}

Value scope_read_ever(Scan *scan, Slot *slot);

/* What it holds, as far as the present run can tell. It may be absent. */
static inline Value scope_read(Scan *scan, Slot *slot)
{
    bool from_another_run = slot->run != scan->run || slot->value.kind == VALUE_ABSENT;
    if (from_another_run && scan->run && slot->table && slot->table->shared)
        return scope_read_ever(scan, slot);
    return slot->value;
}

static inline void scope_write(Scan *scan, Slot *slot, Value value)
{
    changes_add(&scan->trail, slot, slot->value, slot->run);
    if (scan->trying)
        changes_add(&scan->history, slot, value, scan->run);
    slot->value = value;
    slot->run = scan->run;
}

void scope_remember(Scan *scan, Slot *slot, Value value);          /* adds to `ever` alone */
void scope_note_change(Scan *scan, const Slot *slot, Value value); /* moves the counters */

Frame *scope_new_frame(Scan *scan, FrameKind kind, Frame *outer);
void scope_share(Frame *frame); /* with a function defined in it */

/* Never absent: a name that nothing binds is a builtin, a module or unknown. */
Value scope_load(Scan *scan, Frame *frame, Symbol *symbol);
void scope_store(Scan *scan, Frame *frame, Symbol *symbol, Value value);
void scope_declare(Scan *scan, Symbol *symbol, bool global);

/* Each arm runs from the state at fork_begin and ends with fork_end_arm. fork_leave notes the
 * present state as an arm, for `return` and `break`. fork_join frees the fork. */
Fork fork_begin(Scan *scan);
Fork fork_begin_branch(Scan *scan); /* whose arms may not run */
void fork_leave(Scan *scan, Fork *fork);
void fork_end_arm(Scan *scan, Fork *fork);
void fork_end_arm_at(Scan *scan, Fork *fork, size_t trail); /* keeps what was bound until then */
void fork_join(Scan *scan, Fork *fork);
void fork_join_maybe(Scan *scan, Fork *fork); /* ends the arm, adds an empty one, and joins */
void fork_undo(Scan *scan, size_t trail);

/* Adds to each variable what it has held since this point in the history. */
void fork_widen(Scan *scan, size_t history);

/* Whether work that only adds precision can be afforded. */
bool scan_has_fuel(const Scan *scan);
bool scan_can_repeat(const Scan *scan, size_t times);

/* A value that grows at each statement would take quadratic memory, so long copies share a bound.
 */
static inline bool scan_can_copy(Scan *scan, size_t size)
{
    return size <= SHORT_COPY || (scan->copied += size) <= MOST_COPIED;
}

void scan_report_exhausted(Scan *scan);

/* Whether any can. Reports `unscanned` when it says no. */
static inline bool scan_can_go_on(Scan *scan)
{
    if (scan->fuel > -scan->allowance && scan->arena.total < scan->memory_limit + SPARE_MEMORY)
        return true;
    scan_report_exhausted(scan);
    return false;
}

static inline Value value_unknown(Scan *scan, unsigned flags)
{
    return (Value){.kind = VALUE_UNKNOWN, .flags = (uint16_t)flags, .id = ++scan->clock};
}

static inline Value value_or_unknown(Scan *scan, Value value)
{
    return value.kind == VALUE_ABSENT ? value_unknown(scan, 0) : value;
}
