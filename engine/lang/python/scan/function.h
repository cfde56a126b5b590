/* The snippet's own functions and classes. */
#pragma once

#include "engine/lang/python/scan/collection.h"

/* A `def` or `lambda` as it is written. */
typedef struct FunctionDef {
    PyNode *params, *body;
    size_t param_count;
    uint32_t line, pinned_line;
    int64_t spent; /* steps in its own body */
    Map arguments_met;
    bool is_test, is_main, is_async, yields, was_read, was_blind, has_effects, tried_defaults;
} FunctionDef;

typedef enum { BINDS_INSTANCE, BINDS_CLASS, BINDS_NOTHING, BINDS_PROPERTY } Binding;

/* What an outer name has newly taken since a blind run read it. */
typedef enum { STALE_NOT, STALE_VALUE, STALE_LIBRARY } Staleness;

typedef struct {
    Value fallback, type; /* either may be absent */
    Value cases;          /* what pytest passes for it, or absent */
} Parameter;

/* A definition together with the names around it, as one run of its `def` made it. */
struct Function {
    FunctionDef *def;
    Frame *frame;
    Parameter *parameters;
    Class *class;            /* whose body defines it, or NULL */
    const Symbol *attribute; /* under which an unknown receiver may hold it, or NULL */
    Binding binding;

    Values patchers; /* from its decorators */

    bool called, escaped, is_fixture;
    bool is_public;      /* code that imports the snippet may call it too */
    bool has_example;    /* by an example: a call from the top level, a test or a `main` */
    uint32_t escaped_at; /* the clock then; what the snippet made later proves nothing to it */
    unsigned active;

    /* What following it has shown, so that it is not followed again for nothing. */
    bool ran, stores, gives, gives_made;
    uint32_t live_epoch;
    const Class *receiver;
    Value libraries_given;

    uint32_t last_run;
    unsigned blind_runs;
    Staleness stale;
};

struct Object {
    Class *class;
    Table *attributes;
    uint32_t id;
};

struct Class {
    Frame *frame;
    VEC(Class *) lineage; /* itself, then its own bases in the order of lookup */
    VEC(Library *) outside_bases;
    VEC(Symbol *) fields; /* annotated names, which a dataclass takes as arguments */
    Object any;           /* stands for each instance of it and of its relatives */
    bool has_heirs, is_tuple, is_enum;
};

static inline Value class_value(Class *class)
{
    return (Value){.kind = VALUE_CLASS, .class = class};
}

/* Of a class or an instance; else NULL. */
static inline Class *class_of(Value value)
{
    return value.kind == VALUE_OBJECT  ? value.object->class
           : value.kind == VALUE_CLASS ? value.class
                                       : NULL;
}

/* A PY_FUNCTION or PY_CLASS statement, with its decorators. */
void definition_walk(Scan *scan, PyNode *node);

Value function_define(Scan *scan, PyNode *node);
Value function_call(Scan *scan, Function *function, const CallArgs *args);

/* Follows its body, come what may. With `blind`, its parameters are whatever a caller may pass. */
Value function_follow(Scan *scan, Function *function, const CallArgs *args, bool blind);

/* What a @contextmanager or a fixture yields. The walk moves to the folder that it was in then. */
Value function_enter_generator(Scan *scan, Value yielded);

/* Binds the parameters in the present frame. */
void function_bind(Scan *scan, const Function *function, const CallArgs *args, bool blind);

/* The arguments without those that replace a notable default; false if there are none such. */
bool function_use_defaults(Scan *scan, const Function *function, CallArgs *args);

void function_escape(Scan *scan, Function *function);

/* Notes that it was bound to this name in the present frame. */
void function_note_name(Scan *scan, Function *function, const char *name);

typedef enum {
    WORTH_NOTHING,   /* it has shown all that it can */
    WORTH_BLIND_RUN, /* which stands in for this call */
    WORTH_FOLLOWING,
    WORTH_TOO_MUCH, /* it might show something new, and cannot be afforded */
} Worth;

Worth budget_for_call(Scan *scan, const Function *function, const CallArgs *args);
void budget_note_run(Scan *scan, Function *function, const CallArgs *args, Value result);

/* The same allowance, for another blind run of a function. */
bool budget_allows_rereading(const Scan *scan, const FunctionDef *def);

/* The scan has seen no call of it, or has lost sight of it. */
bool blind_run_needed(const Function *function);
void blind_run_all(Scan *scan);

/* What a framework passes for a parameter of this name, or an absent value. */
Value fixture_value(Scan *scan, const Function *function, Symbol *name);
void fixture_apply_module_marks(Scan *scan, Value defined); /* pytestmark */
Fold fixture_declare, fixture_folder, fixture_case, fixture_parametrize, fixture_apply_cases;

Class *object_new_class(Scan *scan, const PyNode *bases); /* or NULL; it has no body yet */
Value object_members(Scan *scan, const Class *class); /* any text in its body, as an Enum gives */

/* For what lists the names in a class, such as fields(): made if one is a secret variable's. */
Fold object_names;

Value object_define_class(Scan *scan, PyNode *node);
Value object_construct(Scan *scan, Class *class, const CallArgs *given);

/* `owner` is a class, an object or the result of super(). */
Value object_attribute(Scan *scan, Value owner, Symbol *name);
void object_set(Scan *scan, Value owner, Symbol *name, Value value, bool surely);

/* Calls a method such as __enter__, or gives an absent value if the snippet defines none. */
Value object_call_special(Scan *scan, Value object, const char *name, const CallArgs *args);

/* With each object replaced by the text that a method such as __str__ gives, if it has one. */
Value object_as_text(Scan *scan, Value value, const char *method);

/* Unseen code may call the constructor, or with `wholly` any method. */
void object_escape_class(Scan *scan, Class *class, bool wholly);

/* For rows: super(), type(), and staticmethod, classmethod and property. */
Fold object_super, object_type, function_set_binding;
