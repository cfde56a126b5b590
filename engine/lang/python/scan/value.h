/* What the scan knows about a value. Values are small and passed by copy; whatever they point to
 * lives in the scan's arena. */
#pragma once

#include "engine/base/text.h"

typedef struct Scan Scan;
typedef struct List List;
typedef struct Library Library;
typedef struct Function Function;
typedef struct Class Class;
typedef struct Object Object;
typedef struct Bound Bound;
typedef struct Choice Choice;

typedef enum {
    VALUE_ABSENT, /* an unbound name, or an argument that was not given */
    VALUE_UNKNOWN,
    VALUE_NONE,
    VALUE_INTEGER,
    VALUE_TEXT,    /* str, bytes or a path, perhaps with holes */
    VALUE_LIST,    /* any collection */
    VALUE_LIBRARY, /* a module, function or instance that is not the snippet's */
    VALUE_FUNCTION,
    VALUE_CLASS,
    VALUE_OBJECT,
    VALUE_BOUND,  /* a callable with some of its arguments */
    VALUE_CHOICE, /* any one of several values, none of them a choice */
} ValueKind;

typedef enum {
    IS_CALLERS = 1 << 0, /* unknown: it comes from a caller that the scan cannot see */
    IS_LOST = 1 << 1,    /* unknown: it was known until a bound was reached */
    IS_NUMBER = 1 << 2,  /* unknown: digits, or as harmless in a path */
    IS_OWN_PID = 1 << 3,
    IS_OWN_FILE = 1 << 4, /* unknown or text: the snippet had made it when the value was stored */
    IS_OWN_FOLDER = 1 << 5,
    IS_PATH = 1 << 6,      /* text: a pathlib path */
    IS_STREAM = 1 << 7,    /* text: a file or descriptor that was opened on this path */
    IS_NAMESPACE = 1 << 8, /* library: its __dict__ */
    IS_SUPER = 1 << 9,     /* bound: the result of super() */
    IS_MADE = 1 << 10,     /* unknown: the snippet decoded or computed it from its own text */
    IS_PICKED = 1 << 11,   /* unknown: made, and one of several that a caller picks from */
    IS_SEALED = 1 << 12,   /* unknown: nothing from outside is in it, except as dumped data */
    IS_STRING = 1 << 13,   /* unknown: it is known to be text */
    IS_OWN = IS_OWN_FILE | IS_OWN_FOLDER,
    IS_TAINT = IS_CALLERS | IS_LOST | IS_MADE | IS_PICKED,
} ValueFlag;

typedef struct {
    uint16_t kind, flags;
    union {
        uint32_t id;      /* unknown, choice: equal ids mean one run-time value; later is larger */
        uint32_t size;    /* text */
        uint32_t mention; /* library: see effect_mention */
    };
    union {
        uint64_t part; /* unknown: which attribute or item of value `id` it is */
        int64_t integer;
        const char *text; /* no NUL need follow */
        List *list;
        Library *library;
        Function *function;
        Class *class;
        Object *object;
        Bound *bound;
        const Choice *choice;
    };
} Value;

struct Choice {
    uint32_t len;
    uint32_t kinds; /* a bit for each item's */
    Value items[];
};

typedef struct {
    Value value;
    const char *keyword; /* NULL if positional */
} Argument;

typedef struct {
    Argument *items;
    size_t len;
    Value self;           /* the receiver of a method, or absent */
    Value rest;           /* what an unknown *args or **kwargs may hold, or absent */
    const char *name;     /* of the function or method called, without its module */
    const char *receiver; /* the last name in how that is spelled, or NULL */
    bool discarded;       /* the call is a statement, so nothing sees its result */
} CallArgs;

struct Bound {
    Value callee; /* absent for a method of `args.self` that is known only as `args.name` */
    CallArgs args;
    bool escaped;
};

#define ABSENT ((Value){0})
#define NONE_VALUE ((Value){.kind = VALUE_NONE})
#define NO_ARGS (&(CallArgs){0})
#define ONE_ARG(value) (&(CallArgs){&(Argument){value}, 1})
#define TWO_ARGS(first, second) (&(CallArgs){(Argument[]){{first}, {second}}, 2})

/* `item` points at each value that `value`, an lvalue, may be. */
#define VALUE_EACH(item, value)                                                                    \
    for (const Value *item = (value).kind == VALUE_CHOICE ? (value).choice->items : &(value),      \
                     *item##_end = item + value_count(value);                                      \
         item < item##_end; item++)

static inline size_t value_count(Value value)
{
    return value.kind == VALUE_CHOICE ? value.choice->len : 1;
}

static inline Value value_integer(int64_t integer)
{
    return (Value){.kind = VALUE_INTEGER, .integer = integer};
}

unsigned value_taint_within(Value value); /* text or a choice */

static inline unsigned value_taint(Value value)
{
    if (value.kind == VALUE_TEXT || value.kind == VALUE_CHOICE)
        return value_taint_within(value);
    return value.kind == VALUE_UNKNOWN ? value.flags & IS_TAINT : 0;
}

/* An attribute or item of a value that is not known, the same for the same `which`. */
Value value_part(Scan *scan, Value whole, uint64_t which);

static inline bool value_same(Value a, Value b)
{
    if (a.kind != b.kind || a.flags != b.flags || a.id != b.id)
        return false;
    return a.part == b.part || (a.kind == VALUE_TEXT && memcmp(a.text, b.text, a.size) == 0);
}

static inline bool value_is_nothing(Value value)
{
    return value.kind == VALUE_ABSENT || value.kind == VALUE_NONE;
}

static inline bool value_is_surely_false(Value value)
{
    return value_is_nothing(value) || (value.kind == VALUE_INTEGER && !value.integer);
}

static inline bool value_is_number(Value value)
{
    return value.kind == VALUE_INTEGER || (value.kind == VALUE_UNKNOWN && value.flags & IS_NUMBER);
}

static inline bool value_may_be(Value value, ValueKind kind)
{
    return value.kind == VALUE_CHOICE ? value.choice->kinds >> kind & 1 : value.kind == kind;
}

Value choice_without(Scan *scan, Value choice, ValueKind kind);

static inline Value value_without(Scan *scan, Value value, ValueKind kind)
{
    if (!value_may_be(value, kind))
        return value;
    return value.kind == VALUE_CHOICE ? choice_without(scan, value, kind) : ABSENT;
}

/* Either one. Past a bound, some possibilities become an unknown that IS_LOST. */
Value value_either(Scan *scan, Value a, Value b);

/* The same for collecting possibilities: an absent value adds none. */
static inline Value value_add(Scan *scan, Value so_far, Value value)
{
    if (so_far.kind == VALUE_ABSENT)
        return value;
    return value.kind == VALUE_ABSENT ? so_far : value_either(scan, so_far, value);
}

/* Whether `b` adds no kind of possibility to `a`, taking all unknowns as alike. */
bool value_covers(Value a, Value b);

/* Whether `b` may be a module or client from the tables that `a` may not. */
bool value_adds_library(Value a, Value b);

/* Whether it can lead to an effect when called or looked into; and whether it is that or text. */
bool value_is_live(Value value);
bool value_is_notable(Value value);

/* Whether an unknown in its place hides no finding. */
bool value_is_inert(Scan *scan, Value value);

/* Like it in every way, but not provably the same value at run time. */
Value value_another(Scan *scan, Value value);

/* The argument at this position (negative for none) or with this keyword (NULL for none). */
Value args_get(const CallArgs *args, int position, const char *keyword);

static inline Value args_at(const CallArgs *args, int position)
{
    return args_get(args, position, NULL);
}

/* The receiver if there is one, else the first argument. */
Value args_subject(const CallArgs *args, const char *keyword);

typedef Value Fold(Scan *scan, const CallArgs *args);

/* Calls `fold` on each combination of the arguments' possibilities, so it never sees a choice. */
Value args_fold(Scan *scan, Fold *fold, const CallArgs *args);
