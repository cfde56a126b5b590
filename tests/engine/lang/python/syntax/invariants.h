/* What ast.h and token.h promise of any input. The unit tests and the fuzzer both check it. */
#pragma once

#include "engine/lang/python/syntax/parse.h"
#include "engine/lang/python/syntax/token.h"

#include <string.h>

enum { MANY = INT32_MAX };

/* A kind that is not listed has no children. */
static const struct {
    int least, most;
    bool named;
} shapes[PY_KIND_COUNT] = {
    [PY_BLOCK] = {0, MANY},
    [PY_EXPRESSION] = {1, 1},
    [PY_ASSIGN] = {2, MANY},
    [PY_AUG_ASSIGN] = {2, 2},
    [PY_ANN_ASSIGN] = {3, 3},
    [PY_TYPE_ALIAS] = {3, 3},
    [PY_DELETE] = {1, MANY},
    [PY_RETURN] = {1, 1},
    [PY_RAISE] = {2, 2},
    [PY_ASSERT] = {2, 2},
    [PY_GLOBAL] = {1, MANY},
    [PY_NONLOCAL] = {1, MANY},
    [PY_IMPORT] = {1, MANY},
    [PY_IMPORT_FROM] = {1, MANY, true},
    [PY_IF] = {2, MANY},
    [PY_WHILE] = {3, 3},
    [PY_FOR] = {4, 4},
    [PY_WITH] = {2, MANY},
    [PY_TRY] = {3, MANY},
    [PY_MATCH] = {2, MANY},
    [PY_FUNCTION] = {5, 5, true},
    [PY_CLASS] = {4, 4, true},
    [PY_NOTEBOOK] = {0, 1},
    [PY_INVALID] = {0, 1},
    [PY_ALIAS] = {0, 1, true},
    [PY_WITH_ITEM] = {2, 2},
    [PY_HANDLER] = {3, 3},
    [PY_CASE] = {3, 3},
    [PY_DECORATORS] = {0, MANY},
    [PY_BASES] = {0, MANY},
    [PY_PARAMS] = {0, MANY},
    [PY_PARAM] = {2, 2, true},
    [PY_TYPE_PARAMS] = {0, MANY},
    [PY_NAME] = {0, 0, true},
    [PY_ATTRIBUTE] = {1, 1, true},
    [PY_SUBSCRIPT] = {2, 2},
    [PY_SLICE] = {3, 3},
    [PY_CALL] = {1, MANY},
    [PY_KEYWORD] = {1, 1, true},
    [PY_STARRED] = {1, 1},
    [PY_DOUBLE_STARRED] = {1, 1},
    [PY_FSTRING] = {0, MANY},
    [PY_FIELD] = {2, 2},
    [PY_TUPLE] = {0, MANY},
    [PY_LIST] = {0, MANY},
    [PY_SET] = {1, MANY},
    [PY_DICT] = {0, MANY},
    [PY_PAIR] = {2, 2},
    [PY_LIST_COMP] = {2, MANY},
    [PY_SET_COMP] = {2, MANY},
    [PY_GENERATOR] = {2, MANY},
    [PY_DICT_COMP] = {2, MANY},
    [PY_CLAUSE] = {2, MANY},
    [PY_UNARY] = {1, 1},
    [PY_BINARY] = {2, MANY},
    [PY_BOOLEAN] = {2, MANY},
    [PY_COMPARE] = {2, MANY},
    [PY_CONDITIONAL] = {3, 3},
    [PY_LAMBDA] = {2, 2},
    [PY_WALRUS] = {2, 2},
    [PY_AWAIT] = {1, 1},
    [PY_YIELD] = {1, 1},
    [PY_YIELD_FROM] = {1, 1},
    [PY_MATCH_SEQUENCE] = {0, MANY},
    [PY_MATCH_MAPPING] = {0, MANY},
    [PY_MATCH_CLASS] = {1, MANY},
    [PY_MATCH_OR] = {2, MANY},
    [PY_MATCH_AS] = {2, 2},
};

static inline bool node_is_sound(const PyTree *tree, const PyNode *node, int depth)
{
    int children = 0;
    PY_EACH (child, node) {
        if (depth == PY_MAX_DEPTH || child->height >= node->height ||
            !node_is_sound(tree, child, depth + 1))
            return false;
        children++;
    }
    if (shapes[node->kind].named &&
        (!node->name || tree->names.by_id.items[node->name->id] != node->name))
        return false;
    return children >= shapes[node->kind].least && children <= shapes[node->kind].most &&
           (node->kind != PY_INVALID || tree->error) &&
           (node->kind != PY_NOTEBOOK || tree->notebook_line);
}

static inline bool tree_is_sound(Bytes source)
{
    AUTO_ARENA Arena arena = {0};
    PyTree tree = py_parse(&arena, source);
    return node_is_sound(&tree, tree.root, 1) && (!tree.error || tree.error_line) &&
           py_is_valid(source) == (!tree.error && !tree.notebook_line);
}

static inline bool is_blank(Bytes source, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++)
        if (!source.data[at] || !strchr(" \t\f\r\n\\", source.data[at]))
            return false;
    return true;
}

static inline bool spans_are_sound(Bytes source)
{
    AUTO_ARENA Arena arena = {0};
    CodeSpans spans = py_spans(&arena, source);
    size_t covered = 0;
    VEC_EACH (span, &spans) {
        if (span->start < covered || span->end <= span->start || span->end > source.size ||
            !is_blank(source, covered, span->start))
            return false;
        covered = span->end;
    }
    return is_blank(source, covered, source.size);
}
