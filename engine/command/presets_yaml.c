#include "engine/command/presets_yaml.h"

#include "engine/base/map.h"
#include "engine/base/text.h"

#include <string.h>

enum { MOST_DEPTH = 32, MOST_VISITS = 20000, BYTES_PER_VISIT = 64 };

/* Names what cannot be seen in an editor. */
static const char *hint_for(const Yaml *yaml, int number)
{
    const char *line = buf_text(&yaml->text);
    for (; number > 1 && strchr(line, '\n'); number--)
        line = strchr(line, '\n') + 1;
    if (line[strspn(line, " ")] == '\t')
        return " (this line is indented with a tab; YAML takes only spaces)";
    if (memmem(line, strcspn(line, "\n"), NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        return " (this line holds a no-break space; type a plain one)";
    return "";
}

static bool blame_line(const Yaml *yaml, int line, const char *fault)
{
    return error_set(yaml->error, "%s:%d: %s%s", yaml->path, line, fault, hint_for(yaml, line));
}

int doc_line(Node node)
{
    return (int)node->start_mark.line + 1;
}

void doc_blame(const Yaml *yaml, Node node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!yaml->error->message)
        blame_line(yaml, doc_line(node), arena_vprintf(yaml->arena, format, args));
    va_end(args);
}

static bool refuse_syntax(const Yaml *yaml, const yaml_parser_t *parser)
{
    int line = (int)parser->problem_mark.line + 1;
    const char *fault = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t at = 0; at < parser->problem_offset && at < yaml->text.size; at++)
            line += yaml->text.data[at] == '\n';
        fault = arena_printf(yaml->arena, "%s; save the file as UTF-8 text", fault);
    } else if (parser->context) {
        fault = arena_printf(yaml->arena, "%s (%s, line %zu)", fault, parser->context,
                             parser->context_mark.line + 1);
    }
    return blame_line(yaml, line, fault);
}

/* YAML allows tabs on an empty line, before a comment and after a list's dash. libyaml does not. */
static void blank_harmless_tabs(Buf *text)
{
    if (!text->size || strlen(text->data) != text->size) /* UTF-16 */
        return;
    char *line = text->data + (text_starts(text->data, BYTE_ORDER_MARK) ? 3 : 0);
    for (; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        char *first = line + strspn(line, " \t");
        char *blank = *first == '-' ? first + 1 : strchr("#\r\n", *first) ? line : first;
        memset(blank, ' ', strspn(blank, " \t"));
    }
}

static void start_parser(const Yaml *yaml, yaml_parser_t *parser)
{
    mem_require(yaml_parser_initialize(parser) ? parser : NULL);
    yaml_parser_set_input_string(parser, (const yaml_char_t *)buf_text(&yaml->text),
                                 yaml->text.size);
}

/* libyaml's loader takes any depth and any number of anchors, in quadratic time, and stops in
 * silence after one document. */
static bool survey(const Yaml *yaml, yaml_parser_t *parser)
{
    int depth = 0, documents = 0;
    for (int events = 0;; events++) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(yaml, parser);
        yaml_event_type_t type = event.type;
        int line = (int)event.start_mark.line + 1;
        bool empty = type == YAML_SCALAR_EVENT && !event.data.scalar.length;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            return true;
        bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth += opens - (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        documents += type == YAML_DOCUMENT_START_EVENT;
        if (depth > MOST_DEPTH)
            return blame_line(yaml, line,
                              arena_printf(yaml->arena, "it nests more than %d deep", MOST_DEPTH));
        if (events > MOST_VISITS)
            return blame_line(
                yaml, line, arena_printf(yaml->arena, "it holds more than %d items", MOST_VISITS));
        if (documents > 1 && (opens || (type == YAML_SCALAR_EVENT && !empty)))
            return blame_line(yaml, line, "this is a second YAML document; join it to the first");
    }
}

Node doc_parse(Yaml *yaml)
{
    blank_harmless_tabs(&yaml->text);
    CLEANUP(yaml_parser_delete) yaml_parser_t surveyor, loader;
    start_parser(yaml, &surveyor);
    start_parser(yaml, &loader);
    bool sound = survey(yaml, &surveyor) &&
                 (yaml_parser_load(&loader, &yaml->document) || refuse_syntax(yaml, &loader));
    return sound ? yaml_document_get_root_node(&yaml->document) : NULL;
}

void doc_free(Yaml *yaml)
{
    yaml_document_delete(&yaml->document);
    buf_free(&yaml->text);
}

static void visit(Yaml *yaml, Node node, size_t count)
{
    yaml->visits += count;
    if (yaml->visits > MOST_VISITS)
        doc_blame(yaml, node, "with its aliases written out, it holds more than %d items",
                  MOST_VISITS);
}

static bool is_word(Node node, const char *words)
{
    return node && node->type == YAML_SCALAR_NODE &&
           node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           text_is_among((const char *)node->data.scalar.value, words);
}

static bool is_null(Node node)
{
    return !node || is_word(node, "~ null Null NULL") ||
           (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            !node->data.scalar.length);
}

/* Whether there is a value of this type to read. One of another type is a fault. */
static bool holds(const Yaml *yaml, Node node, yaml_node_type_t type, const char *what,
                  const char *form)
{
    if (!is_null(node) && node->type != type)
        doc_blame(yaml, node, "%s must be %s", what, form);
    return !is_null(node) && !yaml->error->message;
}

const char *doc_text(Yaml *yaml, Node node, const char *what)
{
    if (!holds(yaml, node, YAML_SCALAR_NODE, what, "text"))
        return NULL;
    const char *value = (const char *)node->data.scalar.value;
    visit(yaml, node, node->data.scalar.length / BYTES_PER_VISIT);
    if (strlen(value) != node->data.scalar.length)
        doc_blame(yaml, node, "%s must be text without a NUL", what);
    return arena_strdup(yaml->arena, text_or_null(value));
}

bool doc_flag(Yaml *yaml, Node node, const char *what)
{
    if (!is_null(node) && !is_word(node, "true True TRUE false False FALSE"))
        doc_blame(yaml, node, "%s must be true or false", what);
    return is_word(node, "true True TRUE");
}

Nodes doc_list(Yaml *yaml, Node node, const char *what)
{
    Nodes items = {0};
    if (!holds(yaml, node, YAML_SEQUENCE_NODE, what, "a list, with \"- \" before each item"))
        return items;
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        VEC_PUSH(yaml->arena, &items, yaml_document_get_node(&yaml->document, *item));
    visit(yaml, node, items.len);
    return items;
}

/* A mapping's own keys come first, so they win over merged ones. */
static void gather(Yaml *yaml, Node node, const char *what, int depth, Map *seen, YamlFields *all)
{
    if (!holds(yaml, node, YAML_MAPPING_NODE, what, "a mapping of \"key: value\" lines"))
        return;
    Map own = {0};
    Node merged = NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        visit(yaml, node, 1);
        Node key = yaml_document_get_node(&yaml->document, pair->key);
        YamlField field = {doc_text(yaml, key, "a key"), key,
                           yaml_document_get_node(&yaml->document, pair->value)};
        if (!field.name)
            doc_blame(yaml, key, "a key must be a name");
        else if (!map_add(yaml->arena, &own, bytes_of(field.name)))
            doc_blame(yaml, key, "%s must be given only once", field.name);
        else if (is_word(key, "<<"))
            merged = field.value;
        else if (map_add(yaml->arena, seen, bytes_of(field.name)))
            VEC_PUSH(yaml->arena, all, field);
    }
    if (!merged)
        return;
    if (depth == MOST_DEPTH)
        doc_blame(yaml, merged, "<< merges this into itself, or more than %d deep", MOST_DEPTH);
    Nodes sources =
        merged->type == YAML_SEQUENCE_NODE ? doc_list(yaml, merged, "<<") : (Nodes){&merged, 1};
    VEC_EACH (source, &sources)
        gather(yaml, *source, "what << merges", depth + 1, seen, all);
}

YamlFields doc_fields(Yaml *yaml, Node node, const char *what)
{
    YamlFields all = {0};
    gather(yaml, node, what, 0, &(Map){0}, &all);
    return all;
}
