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

static bool blame_line(const Yaml *yaml, int line, Error *error)
{
    return error_set(error, "%s:%d: %s%s", yaml->path, line, error->message, hint_for(yaml, line));
}

int doc_line(Node node)
{
    return (int)node->start_mark.line + 1;
}

bool doc_blame(const Yaml *yaml, Node node, Error *error)
{
    return blame_line(yaml, doc_line(node), error);
}

static bool refuse_syntax(const Yaml *yaml, const yaml_parser_t *parser, Error *error)
{
    int line = (int)parser->problem_mark.line + 1;
    error_set(error, "%s", parser->problem ? parser->problem : "out of memory");
    if (parser->error == YAML_READER_ERROR) {
        for (size_t at = 0; at < parser->problem_offset && at < yaml->text.size; at++)
            line += yaml->text.data[at] == '\n';
        error_set(error, "%s; save the file as UTF-8 text", error->message);
    } else if (parser->context) {
        error_set(error, "%s (%s, line %zu)", error->message, parser->context,
                  parser->context_mark.line + 1);
    }
    return blame_line(yaml, line, error);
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
static bool survey(const Yaml *yaml, yaml_parser_t *parser, Error *error)
{
    int depth = 0, documents = 0;
    for (int events = 0;; events++) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(yaml, parser, error);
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
            error_set(error, "it nests more than %d deep", MOST_DEPTH);
        else if (events > MOST_VISITS)
            error_set(error, "it holds more than %d items", MOST_VISITS);
        else if (documents > 1 && (opens || (type == YAML_SCALAR_EVENT && !empty)))
            error_set(error, "this is a second YAML document; join it to the first");
        else
            continue;
        return blame_line(yaml, line, error);
    }
}

bool doc_parse(Yaml *yaml, Node *root, Error *error)
{
    blank_harmless_tabs(&yaml->text);
    yaml_parser_t parser;
    start_parser(yaml, &parser);
    bool sound = survey(yaml, &parser, error);
    yaml_parser_delete(&parser);
    if (!sound)
        return false;
    start_parser(yaml, &parser);
    sound = yaml_parser_load(&parser, &yaml->document) || refuse_syntax(yaml, &parser, error);
    yaml_parser_delete(&parser);
    *root = sound ? yaml_document_get_root_node(&yaml->document) : NULL;
    return sound;
}

void doc_free(Yaml *yaml)
{
    yaml_document_delete(&yaml->document);
    buf_free(&yaml->text);
}

static bool visit(Yaml *yaml, Node node, size_t count, Error *error)
{
    yaml->visits += count;
    if (yaml->visits <= MOST_VISITS)
        return true;
    error_set(error, "with its aliases written out, it holds more than %d items", MOST_VISITS);
    return doc_blame(yaml, node, error);
}

static bool is_word(Node node, const char *lower, const char *title, const char *upper)
{
    if (node->type != YAML_SCALAR_NODE || node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return false;
    const char *word = (const char *)node->data.scalar.value;
    return text_equal(word, lower) || text_equal(word, title) || text_equal(word, upper);
}

static bool is_null(Node node)
{
    return !node || is_word(node, "", "~", NULL) || is_word(node, "null", "Null", "NULL");
}

static bool expected(const Yaml *yaml, Node node, const char *what, const char *form, Error *error)
{
    error_set(error, "%s must be %s", what, form);
    return doc_blame(yaml, node, error);
}

bool doc_text(Yaml *yaml, Node node, const char *what, const char **text, Error *error)
{
    *text = NULL;
    if (is_null(node))
        return true;
    if (node->type != YAML_SCALAR_NODE)
        return expected(yaml, node, what, "text", error);
    const char *value = (const char *)node->data.scalar.value;
    size_t size = node->data.scalar.length;
    if (!visit(yaml, node, size / BYTES_PER_VISIT, error))
        return false;
    if (strlen(value) != size)
        return expected(yaml, node, what, "text without a NUL", error);
    *text = size ? arena_strdup(yaml->arena, value) : NULL;
    return true;
}

bool doc_flag(Yaml *yaml, Node node, const char *what, bool *flag, Error *error)
{
    *flag = node && is_word(node, "true", "True", "TRUE");
    return *flag || is_null(node) || is_word(node, "false", "False", "FALSE") ||
           expected(yaml, node, what, "true or false", error);
}

bool doc_list(Yaml *yaml, Node node, const char *what, Nodes *items, Error *error)
{
    if (is_null(node))
        return true;
    if (node->type != YAML_SEQUENCE_NODE)
        return expected(yaml, node, what, "a list, with \"- \" before each item", error);
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        VEC_PUSH(yaml->arena, items, yaml_document_get_node(&yaml->document, *item));
    return visit(yaml, node, items->len, error);
}

typedef struct {
    YamlFields *fields;
    Map seen;
    int depth;
} Gathering;

static bool gather(Yaml *yaml, Node node, const char *what, Gathering *all, Error *error);

static bool merge(Yaml *yaml, Node from, Gathering *all, Error *error)
{
    if (++all->depth > MOST_DEPTH) {
        error_set(error, "<< merges this into itself, or more than %d deep", MOST_DEPTH);
        return doc_blame(yaml, from, error);
    }
    Nodes sources = {0};
    if (from->type != YAML_SEQUENCE_NODE)
        VEC_PUSH(yaml->arena, &sources, from);
    else if (!doc_list(yaml, from, "<<", &sources, error))
        return false;
    VEC_EACH (source, &sources)
        if (!gather(yaml, *source, "what << merges", all, error))
            return false;
    all->depth--;
    return true;
}

/* A mapping's own keys come first, so they win over merged ones. */
static bool gather(Yaml *yaml, Node node, const char *what, Gathering *all, Error *error)
{
    if (is_null(node))
        return true;
    if (node->type != YAML_MAPPING_NODE)
        return expected(yaml, node, what, "a mapping of \"key: value\" lines", error);
    Map own = {0};
    Node merged = NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        YamlField field = {.key = yaml_document_get_node(&yaml->document, pair->key),
                           .value = yaml_document_get_node(&yaml->document, pair->value)};
        if (!visit(yaml, node, 1, error) || !doc_text(yaml, field.key, "a key", &field.name, error))
            return false;
        if (!field.name)
            return expected(yaml, field.key, "a key", "a name", error);
        Bytes name = bytes_of(field.name);
        if (map_get(&own, name))
            return expected(yaml, field.key, field.name, "given only once", error);
        *map_put(yaml->arena, &own, name) = all;
        if (is_word(field.key, "<<", NULL, NULL)) {
            merged = field.value;
        } else if (!map_get(&all->seen, name)) {
            *map_put(yaml->arena, &all->seen, name) = all;
            VEC_PUSH(yaml->arena, all->fields, field);
        }
    }
    return !merged || merge(yaml, merged, all, error);
}

bool doc_fields(Yaml *yaml, Node node, const char *what, YamlFields *fields, Error *error)
{
    return gather(yaml, node, what, &(Gathering){.fields = fields}, error);
}
