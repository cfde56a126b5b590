#include "net/proxy/graphql.h"

#include "engine/base/json.h"
#include "engine/base/text.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"
#define BLOCK_QUOTE "\"\"\""

enum { DEEPEST = 64 };

typedef struct {
    Strings tokens;
    size_t next;
    json_t *variables, *mutations;
} Parser;

/* Each of these gives a size, or 0 for what cannot be read. */
static size_t string_size(const char *text)
{
    if (text_starts(text, BLOCK_QUOTE)) {
        const char *end = strstr(text + 3, BLOCK_QUOTE);
        return end && end[-1] != '\\' && end[3] != '"' ? (size_t)(end + 3 - text) : 0;
    }
    size_t size = 1;
    while (text[size += strcspn(text + size, "\"\\\r\n")] == '\\') {
        if (!text[size + 1] || !strchr("\"\\/bfnrtu", text[size + 1]))
            return 0;
        size += 2;
    }
    return text[size] == '"' && text[size + 1] != '"' ? size + 1 : 0;
}

static size_t token_size(const char *text)
{
    if (text[0] == '"')
        return string_size(text);
    if (strchr(LETTERS, text[0]))
        return strspn(text, LETTERS DIGITS);
    if (strchr("-" DIGITS, text[0])) {
        size_t size = 1 + strspn(text + 1, DIGITS ".eE+-");
        return text[size] && strchr(LETTERS, text[size]) ? 0 : size;
    }
    return text_starts(text, "...") ? 3 : strchr("!$():=@[]{}", text[0]) != NULL;
}

/* Not every server ends a comment at the same control characters and line separators. */
static size_t comment_size(const char *text)
{
    size_t size = 0;
    while (text[size] == '\t' || (text[size] >= ' ' && text[size] <= '~'))
        size++;
    return !text[size] || text[size] == '\n' || text_starts(text + size, "\r\n") ? size : 0;
}

static bool tokenize(Arena *arena, const char *text, Strings *tokens)
{
    for (size_t size; *(text += strspn(text, " \t\r\n,")); text += size) {
        size = text[0] == '#' ? comment_size(text) : token_size(text);
        if (!size)
            return false;
        if (text[0] != '#')
            VEC_PUSH(arena, tokens, arena_copy(arena, text, size));
    }
    return true;
}

/* "" at the end. */
static const char *peek(const Parser *parser)
{
    return parser->next < parser->tokens.len ? parser->tokens.items[parser->next] : "";
}

static bool take(Parser *parser, const char *token)
{
    bool there = text_equal(peek(parser), token);
    parser->next += there;
    return there;
}

static bool is_name(const char *token)
{
    return token[0] && strchr(LETTERS, token[0]);
}

/* The keyword is never taken for a name, though the language allows that. */
static const char *take_name(Parser *parser)
{
    bool name = is_name(peek(parser)) && !text_equal(peek(parser), "mutation");
    return name ? parser->tokens.items[parser->next++] : NULL;
}

/* Passes the bracket that is next, and all up to its partner. */
static bool skip_group(Parser *parser)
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

static bool skip_if(Parser *parser, const char *bracket)
{
    return !text_equal(peek(parser), bracket) || skip_group(parser);
}

static json_t *read_value(Parser *parser, size_t depth);

static json_t *read_object(Parser *parser, size_t depth)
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
static json_t *read_value(Parser *parser, size_t depth)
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
    if (text_starts(token, BLOCK_QUOTE) || strchr("-" DIGITS, token[0]))
        return json_null();
    if (token[0] == '"')
        return json_loads(token, JSON_DECODE_ANY, NULL);
    return is_name(token) ? json_string(token) : NULL;
}

/* [ALIAS:] NAME(input: VALUE) [{...}], as all of GitHub's mutations are. No fragment, no directive.
 */
static bool read_field(Parser *parser)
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

static bool read_definition(Parser *parser)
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

bool graphql_read(Arena *arena, const char *document, json_t *variables, Graphql *read)
{
    AUTO_JSON json_t *mutations = mem_require(json_array());
    Parser parser = {.variables = variables, .mutations = mutations};
    if (!tokenize(arena, document, &parser.tokens))
        return false;
    while (parser.next < parser.tokens.len)
        if (!read_definition(&parser))
            return false;
    *read = (Graphql){json_incref(mutations)};
    VEC_EACH (token, &parser.tokens)
        if (is_name(*token))
            VEC_PUSH(arena, &read->names, *token);
    return true;
}
