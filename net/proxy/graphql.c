#include "net/proxy/graphql.h"

#include "engine/base/json.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

#include <ctype.h>

#define BLOCK_QUOTE "\"\"\""

enum { DEEPEST = 64 };

static Pattern any_token = {
    /* Not every server ends a comment at the same control characters and line separators. */
    "#[\t -~]*+(?=\r?\n|$)"
    "|(?>\"{3}.*?\"{3})(?<!\\\\\"{3})(?!\")"               /* a block string */
    "|\"(?:[^\"\\\\\r\n]++|\\\\[\"\\\\/bfnrtu])*+\"(?!\")" /* a string */
    "|[A-Za-z_]\\w*+"                                      /* a name */
    "|[-\\d][\\d.eE+-]*+(?![A-Za-z_])"                     /* a number */
    "|\\.{3}|[!$():=@[\\]{}]"};

/* "" at the end. */
static const char *peek(const Graphql *parser)
{
    return parser->next < parser->tokens.len ? parser->tokens.items[parser->next] : "";
}

static bool take(Graphql *parser, const char *token)
{
    bool there = text_equal(peek(parser), token);
    parser->next += there;
    return there;
}

/* The keyword is never taken for a name, though the language allows that. */
static const char *take_name(Graphql *parser)
{
    const char *token = peek(parser);
    bool name = (isalpha((unsigned char)*token) || *token == '_') && !text_equal(token, "mutation");
    return name ? parser->tokens.items[parser->next++] : NULL;
}

/* Passes the bracket that is next, and all up to its partner. */
static bool skip_group(Graphql *parser)
{
    static const char openers[] = "([{", closers[] = ")]}";
    char awaited[DEEPEST];
    size_t depth = 0;
    do {
        char sign = peek(parser)[0];
        const char *opener = strchr(openers, sign);
        if (!sign || (opener && depth == DEEPEST))
            return false;
        if (opener)
            awaited[depth++] = closers[opener - openers];
        else if (!depth || (strchr(closers, sign) && awaited[--depth] != sign))
            return false;
        parser->next++;
    } while (depth);
    return true;
}

static bool skip_if(Graphql *parser, const char *bracket)
{
    return !text_equal(peek(parser), bracket) || skip_group(parser);
}

static json_t *read_value(Graphql *parser, size_t depth);

static json_t *read_object(Graphql *parser, size_t depth)
{
    AUTO_JSON json_t *object = mem_require(json_object());
    while (!take(parser, "}")) {
        const char *name = take_name(parser);
        if (!name || !take(parser, ":") || json_object_get(object, name) ||
            json_object_set_new(object, name, read_value(parser, depth + 1)) != 0)
            return NULL;
    }
    return json_incref(object);
}

/* A variable that is not given would take its default, and is unreadable here. */
static json_t *read_value(Graphql *parser, size_t depth)
{
    const char *token = peek(parser);
    if (depth > DEEPEST || !token[0])
        return NULL;
    if (text_equal(token, "["))
        return skip_group(parser) ? json_array() : NULL;
    parser->next++;
    if (text_equal(token, "$"))
        return json_incref(json_object_get(parser->variables, take_name(parser)));
    if (text_equal(token, "{"))
        return read_object(parser, depth);
    if (text_starts(token, BLOCK_QUOTE) || strchr("-0123456789", token[0]))
        return json_null();
    if (token[0] == '"')
        return json_loads(token, JSON_DECODE_ANY, NULL);
    return isalpha((unsigned char)*token) || *token == '_' ? json_string(token) : NULL;
}

/* [ALIAS:] NAME(input: VALUE) [{...}], as GitHub's mutations all are. No fragment or directive. */
static bool read_field(Graphql *parser)
{
    const char *name = take_name(parser);
    if (name && take(parser, ":"))
        name = take_name(parser);
    if (!name || !take(parser, "(") || !take(parser, "input") || !take(parser, ":"))
        return false;
    json_t *field = json_pack("{ss so}", "name", name, "input", read_value(parser, 0));
    return json_array_append_new(parser->mutations, field) == 0 && take(parser, ")") &&
           skip_if(parser, "{");
}

static bool read_definition(Graphql *parser)
{
    bool mutation = take(parser, "mutation");
    if (mutation || take(parser, "query")) {
        take_name(parser);
        if (!skip_if(parser, "("))
            return false;
    } else if (take(parser, "fragment") &&
               !(take_name(parser) && take(parser, "on") && take_name(parser))) {
        return false;
    }
    if (!mutation)
        return text_equal(peek(parser), "{") && skip_group(parser);
    bool good = take(parser, "{");
    while (good && !take(parser, "}"))
        good = read_field(parser);
    return good;
}

bool graphql_read(Arena *arena, const char *document, Graphql *parser)
{
    Bytes text = bytes_of(document), token;
    for (size_t at = 0; (at += strspn(document + at, " \t\r\n,")) < text.size; at += token.size) {
        if (pattern_match_at(&any_token, text, at, &token) != PATTERN_FOUND)
            return false;
        if (*token.data != '#')
            VEC_PUSH(arena, &parser->tokens, arena_text(arena, token));
    }
    while (parser->next < parser->tokens.len)
        if (!read_definition(parser))
            return false;
    return true;
}
