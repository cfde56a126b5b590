/* The parameters of functions and lambdas, and type parameters. */
#include "engine/lang/python/syntax/parser.h"

typedef struct {
    Builder list;
    bool annotated;
    bool seen_slash, seen_star, seen_default;
    bool wants_keyword; /* a bare `*` has had no name after it yet */
} Params;

static Builder open_param(Parser *p, PyParamKind plain)
{
    PyParamKind kind = plain;
    if (parser_take(p, T_STAR))
        kind = PY_PARAM_STAR;
    else if (parser_take(p, T_DOUBLE_STAR))
        kind = PY_PARAM_DOUBLE_STAR;
    Builder param = node_open(p, PY_PARAM, p->token->line);
    param.node->op = kind;
    param.node->name = parse_identifier(p);
    return param;
}

static void slash(Parser *p, Params *params)
{
    if (params->seen_slash || params->seen_star || !params->list.node->child) {
        parser_fail(p, "'/' comes once, after a parameter and before '*'");
        return;
    }
    parser_advance(p);
    params->seen_slash = true;
    PY_EACH (param, params->list.node)
        param->op = PY_PARAM_POSITIONAL_ONLY;
}

static PyParamKind named_param(Parser *p, Params *params)
{
    Builder param = open_param(p, params->seen_star ? PY_PARAM_KEYWORD_ONLY : PY_PARAM_PLAIN);
    PyParamKind kind = param.node->op;
    Rule *annotation = kind == PY_PARAM_STAR ? parse_star_expression : parse_expression;
    node_add(&param, params->annotated ? parse_optional(p, T_COLON, annotation) : node_empty(p));

    bool has_default = parser_at(p, T_ASSIGN);
    if (has_default && kind >= PY_PARAM_STAR)
        parser_fail(p, "a '*' or '**' parameter cannot have a default");
    if (!has_default && params->seen_default && kind == PY_PARAM_PLAIN)
        parser_fail(p, "a parameter without a default follows one that has a default");
    node_add(&param, parse_optional(p, T_ASSIGN, parse_expression));
    node_add(&params->list, param.node);
    params->seen_default |= has_default;
    params->seen_star |= kind == PY_PARAM_STAR;
    params->wants_keyword &= kind != PY_PARAM_KEYWORD_ONLY;
    return kind;
}

PyNode *parse_params(Parser *p, TokenKind closer)
{
    Params params = {node_open(p, PY_PARAMS, p->token->line), .annotated = closer == T_RPAREN};
    while (!parser_at(p, closer)) {
        bool last = false;
        if (parser_at(p, T_SLASH))
            slash(p, &params);
        else if (parser_at(p, T_STAR) && params.seen_star)
            parser_fail(p, "'*' comes only once among the parameters");
        else if (parser_peek(p) == T_COMMA && parser_take(p, T_STAR))
            params.seen_star = params.wants_keyword = true;
        else
            last = named_param(p, &params) == PY_PARAM_DOUBLE_STAR;
        if (!parser_take(p, T_COMMA) || last)
            break;
    }
    if (params.wants_keyword)
        parser_fail(p, "a named parameter must follow a bare '*'");
    return params.list.node;
}

PyNode *parse_type_params(Parser *p)
{
    Builder list = node_open(p, PY_TYPE_PARAMS, p->token->line);
    if (!parser_take(p, T_LBRACKET))
        return list.node;
    do {
        Builder param = open_param(p, PY_PARAM_PLAIN);
        PyParamKind kind = param.node->op;
        node_add(&param, kind == PY_PARAM_PLAIN ? parse_optional(p, T_COLON, parse_expression)
                                                : node_empty(p));
        node_add(&param,
                 parse_optional(p, T_ASSIGN,
                                kind == PY_PARAM_STAR ? parse_star_expression : parse_expression));
        node_add(&list, param.node);
    } while (parser_take(p, T_COMMA) && !parser_at(p, T_RBRACKET));
    parser_expect(p, T_RBRACKET, "',' or ']'");
    return list.node;
}
