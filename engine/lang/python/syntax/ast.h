/* The tree of a Python program. Every node has one shape, so a walker that knows no kind still
 * reaches everything through `child` and `next`.
 *
 * Below, a kind's children are listed in order. `x?` is always there, as PY_EMPTY when the source
 * has none; `[x]` may be missing; `x*` is any number and `x+` at least one. "name" and "text" are
 * the node's own fields, and are zero in kinds that do not list them. */
#pragma once

#include "engine/base/mem.h"

#include <stdint.h>

/* No path from the root is longer than this, so a walker may recurse with 3 KB of stack a level.
 * Statements, elif ladders, comparisons and runs of one operator are flat, and cost one level. */
enum { PY_MAX_DEPTH = 2000 };

typedef enum {
    PY_EMPTY, /* an optional part that is absent */
    PY_BLOCK, /* statement*; the root too */

    /* Statements */
    PY_EXPRESSION,  /* value */
    PY_ASSIGN,      /* target+, value */
    PY_AUG_ASSIGN,  /* target, value; op. The target is read as well, though marked PY_STORE */
    PY_ANN_ASSIGN,  /* target, annotation, value? */
    PY_TYPE_ALIAS,  /* PY_NAME, PY_TYPE_PARAMS, value */
    PY_DELETE,      /* target+ */
    PY_PASS,        /* none */
    PY_BREAK,       /* none */
    PY_CONTINUE,    /* none */
    PY_RETURN,      /* value? */
    PY_RAISE,       /* exception?, cause? */
    PY_ASSERT,      /* test, message? */
    PY_GLOBAL,      /* PY_NAME+ */
    PY_NONLOCAL,    /* PY_NAME+ */
    PY_IMPORT,      /* PY_ALIAS+; PY_LAZY */
    PY_IMPORT_FROM, /* PY_ALIAS+; name: the module with its leading dots ("..a.b", "."); PY_LAZY */
    PY_IF,          /* (test, PY_BLOCK)+ for the if and each elif, then [PY_BLOCK] for else */
    PY_WHILE,       /* test, PY_BLOCK, else PY_BLOCK? */
    PY_FOR,         /* target, iterable, PY_BLOCK, else PY_BLOCK?; PY_ASYNC */
    PY_WITH,        /* PY_WITH_ITEM+, PY_BLOCK; PY_ASYNC */
    PY_TRY,         /* PY_BLOCK, PY_HANDLER*, else PY_BLOCK?, finally PY_BLOCK? */
    PY_MATCH,       /* subject, PY_CASE+ */
    PY_FUNCTION,    /* PY_DECORATORS, PY_TYPE_PARAMS, PY_PARAMS, returns?, PY_BLOCK; name; PY_ASYNC.
                       Its line is that of `def`, not of a decorator */
    PY_CLASS,       /* PY_DECORATORS, PY_TYPE_PARAMS, PY_BASES, PY_BLOCK; name */
    PY_NOTEBOOK,    /* [target]; text: from the `!` or `%` to the end of the line, as in "!ls",
                       "%time f()" or `x = !ls`. For "%%bash" it is that line alone */
    PY_INVALID, /* [PY_BLOCK], the lines indented below it; stands for an unreadable statement */

    /* Parts of statements */
    PY_ALIAS,       /* [PY_NAME], that it binds; name: what is imported ("a.b", or "*", which has no
                       child). `import a.b` binds a; with `as`, PY_RENAMED is set */
    PY_WITH_ITEM,   /* value, target? */
    PY_HANDLER,     /* type?, PY_NAME?, PY_BLOCK; PY_GROUP. `except A, B:` has a PY_TUPLE */
    PY_CASE,        /* pattern, guard?, PY_BLOCK */
    PY_DECORATORS,  /* expression* */
    PY_BASES,       /* argument*, as in PY_CALL */
    PY_PARAMS,      /* PY_PARAM*; a bare `*` or `/` has no node */
    PY_PARAM,       /* annotation?, default?; name; op is a PyParamKind */
    PY_TYPE_PARAMS, /* PY_PARAM*, with the bound as annotation */

    /* Expressions */
    PY_NAME,      /* name; PY_STORE or PY_DEL where it is a target */
    PY_ATTRIBUTE, /* value; name; PY_STORE or PY_DEL */
    PY_SUBSCRIPT, /* value, index; PY_STORE or PY_DEL. Several indexes are a PY_TUPLE */
    PY_SLICE,     /* lower?, upper?, step? */
    PY_CALL,      /* function, argument*, in source order. An argument is an expression, PY_STARRED,
                     PY_KEYWORD or PY_DOUBLE_STARRED */
    PY_KEYWORD,   /* value; name */
    PY_STARRED,   /* value; PY_STORE */
    PY_DOUBLE_STARRED, /* value */
    PY_NONE,           /* none */
    PY_TRUE,           /* none */
    PY_FALSE,          /* none */
    PY_ELLIPSIS,       /* none */
    PY_INTEGER,        /* `integer`, from 0 to INT64_MAX */
    PY_NUMBER,         /* text: a float, an imaginary or a larger integer, as written */
    PY_STRING,    /* text: the value in UTF-8, adjacent literals joined. It may hold NUL, and lone
                     surrogates in their three-byte form; PY_UNKNOWN */
    PY_BYTES,     /* text: the value */
    PY_FSTRING,   /* (PY_STRING or PY_FIELD)*; two PY_STRINGs may be neighbours; PY_TEMPLATE */
    PY_FIELD,     /* value, format PY_FSTRING?; op: 0, 'r', 's' or 'a'. As in CPython, {x=} is the
                     PY_STRING "x=" and then a field, with 'r' if it has no conversion or format */
    PY_TUPLE,     /* element*; PY_STORE or PY_DEL, which its elements then have too */
    PY_LIST,      /* element*; likewise */
    PY_SET,       /* element+ */
    PY_DICT,      /* (PY_PAIR or PY_DOUBLE_STARRED)* */
    PY_PAIR,      /* key, value */
    PY_LIST_COMP, /* element, PY_CLAUSE+. The element may be PY_STARRED */
    PY_SET_COMP,  /* likewise */
    PY_GENERATOR, /* likewise */
    PY_DICT_COMP, /* PY_PAIR or PY_DOUBLE_STARRED, PY_CLAUSE+ */
    PY_CLAUSE,    /* target, iterable, condition*; PY_ASYNC */
    PY_UNARY,     /* operand; op: PY_OP_NOT, PY_OP_INVERT, PY_OP_ADD or PY_OP_SUB */
    PY_BINARY,    /* operand, operand+; op, applied from the left: a/b/c is one node with three
                     children, and a+b-c is (a+b)-c. PY_OP_POW always has two */
    PY_BOOLEAN,   /* operand, operand+; op: PY_OP_AND or PY_OP_OR */
    PY_COMPARE, /* operand, operand+; op: the first operator, the only one if it has two children */
    PY_CONDITIONAL, /* value if true, test, value if false */
    PY_LAMBDA,      /* PY_PARAMS, value */
    PY_WALRUS,      /* PY_NAME, value */
    PY_AWAIT,       /* value */
    PY_YIELD,       /* value? */
    PY_YIELD_FROM,  /* value */

    /* Patterns. A capture, and `_`, is a PY_NAME with PY_STORE; `*rest` and `**rest` wrap one in
     * PY_STARRED and PY_DOUBLE_STARRED. A literal or dotted name is its ordinary expression. */
    PY_MATCH_SEQUENCE, /* pattern* */
    PY_MATCH_MAPPING,  /* PY_PAIR* of key and pattern, [PY_DOUBLE_STARRED] */
    PY_MATCH_CLASS,    /* class, pattern*, PY_KEYWORD* of a pattern */
    PY_MATCH_OR,       /* pattern, pattern+ */
    PY_MATCH_AS,       /* pattern, PY_NAME */

    PY_KIND_COUNT
} PyKind;

typedef enum {
    PY_OP_NONE,
    PY_OP_ADD,
    PY_OP_SUB,
    PY_OP_MUL,
    PY_OP_MATMUL,
    PY_OP_DIV,
    PY_OP_FLOOR_DIV,
    PY_OP_MOD,
    PY_OP_POW,
    PY_OP_LSHIFT,
    PY_OP_RSHIFT,
    PY_OP_BIT_OR,
    PY_OP_BIT_XOR,
    PY_OP_BIT_AND,
    PY_OP_INVERT,
    PY_OP_NOT,
    PY_OP_AND,
    PY_OP_OR,
    PY_OP_EQ,
    PY_OP_NOT_EQ,
    PY_OP_LESS,
    PY_OP_LESS_EQ,
    PY_OP_GREATER,
    PY_OP_GREATER_EQ,
    PY_OP_IS,
    PY_OP_IS_NOT,
    PY_OP_IN,
    PY_OP_NOT_IN,
} PyOp;

typedef enum {
    PY_PARAM_PLAIN,
    PY_PARAM_POSITIONAL_ONLY,
    PY_PARAM_KEYWORD_ONLY,
    PY_PARAM_STAR,
    PY_PARAM_DOUBLE_STAR,
} PyParamKind;

typedef enum {
    PY_STORE =
        1 << 0, /* on every PY_NAME that is bound: by `as`, import, for, := and patterns too */
    PY_DEL = 1 << 1,
    PY_ASYNC = 1 << 2,
    PY_LAZY = 1 << 3,
    PY_RENAMED = 1 << 4,
    PY_GROUP = 1 << 5,    /* except* */
    PY_TEMPLATE = 1 << 6, /* a t-string, whose value is not a str */
    PY_UNKNOWN =
        1 << 7, /* U+FFFD stands for a \N{...} that is not known to name an ASCII character */
    PY_PARENTHESIZED = 1 << 8,
} PyFlag;

/* Interned: within one tree, equal names are the same pointer. */
typedef struct {
    const char *text; /* NFKC-normalised, and ends in NUL */
    uint32_t size;
    uint32_t id;   /* its index in the tree's `names.by_id` */
    void *meaning; /* NULL, and the walker's to use */
} PyName;

typedef struct PyNode {
    uint8_t kind; /* a PyKind */
    uint8_t op;
    uint16_t flags;
    uint32_t line;   /* CPython's `lineno`: where it starts, from 1 */
    uint32_t height; /* levels below it */
    uint32_t mark;   /* zero, and the walker's to use */
    struct PyNode *child, *next;
    union {
        const PyName *name;
        Bytes text; /* no NUL need follow it */
        int64_t integer;
    };
} PyNode;

#define PY_EACH(item, parent) for (PyNode *item = (parent)->child; item; item = item->next)

/* The child at `index`, from 0, or NULL. */
static inline PyNode *py_child(const PyNode *node, size_t index)
{
    PyNode *child = node->child;
    for (; child && index; index--)
        child = child->next;
    return child;
}
