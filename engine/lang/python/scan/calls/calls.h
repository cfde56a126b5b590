/* The call tables: which library call does what with which argument. A new row needs a line in
 * tests/engine/lang/python/scan/calls/. */
#pragma once

#include "engine/lang/python/scan/value.h"
#include "engine/policy/rules.h"

/* What a call does with one argument. */
typedef enum {
    USE_NOTHING,
    /* Paths. A list of paths counts as each of them. */
    USE_PROBE,
    USE_READ,
    USE_FETCH,       /* read, or a URL */
    USE_LINK,        /* what a symbolic link points at */
    USE_WRITE,       /* append, touch or update, which leaves it whoever's it was */
    USE_CREATE,      /* from now on the snippet's own file */
    USE_OPEN,        /* as the row's USE_MODE says; without one, read */
    USE_MAKE_FOLDER, /* the snippet's own, unless the row's USE_OPTION is true */
    USE_DESTROY,
    USE_WIPE,     /* destroy with all that is in it */
    USE_MOVE_TO,  /* where the row's USE_DESTROY goes */
    USE_COPY_TO,  /* a file, or a folder that is there, for the row's USE_READ */
    USE_DATABASE, /* an SQLite file, or a database's URL */
    /* Addresses: a URL, a host, a (host, port) or a socket's path. */
    USE_CONNECT,
    USE_LISTEN,
    /* Others */
    USE_COMMAND,
    USE_COMMAND_WORDS, /* this argument and those after it */
    USE_SIGNAL,        /* a process id; the row's USE_OPTION is the signal */
    USE_CODE,          /* Python text, run in a namespace of its own */
    USE_CALLBACK,      /* called with the arguments after it, or with the row's USE_OPTION */
    USE_DUMP,          /* a path or stream that gets pickled data of the snippet's making */
    /* These qualify another use in the row. */
    USE_MODE,
    USE_PORT,
    USE_OPTION,
} UseKind;

enum { BY_KEYWORD = -1, SELF = -2, LAST = -3, MOST_USES = 3 };

typedef struct {
    uint8_t kind;
    int position; /* from 0, not counting self; or BY_KEYWORD, SELF or LAST */
    const char *keyword;
    const char *fallback; /* the argument's default, if that matters */
} Use;

typedef enum {
    CALL_PURE = 1 << 0,      /* its fold is given each combination of possible arguments in turn */
    CALL_HARMLESS = 1 << 1,  /* it does not call, change or look into its arguments */
    CALL_CONSTANT = 1 << 2,  /* not a call: the fold gives the attribute's value */
    CALL_CLIENT = 1 << 3,    /* it makes a client, any method of which connects */
    CALL_OPTIONAL = 1 << 4,  /* with no address given, it does not connect or listen */
    CALL_INHERITED = 1 << 5, /* it has a fold, and holds for a subclass all the same */
    CALL_ASKS = 1 << 6,      /* its result comes from a person or the machine, not its arguments */
    CALL_LOADS = 1 << 7,     /* it can run what its data says */
} CallFlag;

typedef struct {
    /* Both are lists of words, and the row holds for each owner's every name. An owner is a module
     * or, as "socket.socket()", what a call gives. The owner "*" is a receiver of unknown type. */
    const char *owners, *names;
    Use uses[MOST_USES];
    RuleSet breaks;    /* whatever the arguments */
    const char *gives; /* the owner that its result is, if not its own name with "()" */
    const char *same;  /* it is another name for this */
    Fold *fold;        /* works out its result */
    unsigned flags;
} CallRow;

#define ARG(kind, ...)                                                                             \
    {                                                                                              \
        USE_##kind, __VA_ARGS__                                                                    \
    }
#define OPENS(keyword) .uses = {ARG(OPEN, 0, keyword), ARG(MODE, 1, "mode")}
#define TO_HOST .uses = {ARG(CONNECT, 0, "host"), ARG(PORT, 1, "port")}
#define CONNECTS .uses = {ARG(CONNECT, BY_KEYWORD)} /* to where its arguments do not say */
#define LOOP "asyncio.AbstractEventLoop()"
#define BREAKS(rule) .breaks = RULE_BIT(RULE_##rule)
#define CONSTANT .fold = fold_constant, .flags = CALL_CONSTANT
#define PURE(function) .fold = (function), .flags = CALL_PURE

/* Each ends with an empty row. */
extern const CallRow calls_builtins[], calls_files[], calls_formats[], calls_processes[],
    calls_network[], calls_web[], calls_services[], calls_data[], calls_loaders[], calls_imports[],
    calls_packages[];

typedef struct CallOwner CallOwner;

/* NULL if no row has this owner. It lasts as long as the process. */
CallOwner *calls_owner(Bytes name);

/* The owner's last row that has this name. NULL if there is none, or no owner. */
const CallRow *calls_find(CallOwner *owner, Bytes name);

/* What importing this breaks: a module, a name in one, or "module.*". */
RuleSet imports_rules(const char *dotted);

/* An unlisted package is doubted too, once it is sure to be none of the snippet's own modules. */
typedef enum { PACKAGE_KNOWN, PACKAGE_UNLISTED, PACKAGE_DOUBTED } PackageTrust;

PackageTrust packages_trust(const char *top);

/* Whether it is known, and is not of the standard library, whose rows leave nothing out. */
bool packages_has_gaps(const char *top);
