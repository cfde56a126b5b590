/* A YAML document within bounds, read as text, flags, lists and mappings. Private to the presets.
 * An absent node is NULL, and counts as YAML's null: an empty list or mapping, false, or no text.
 * After the first fault, which sets `error`, every node counts so. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <yaml.h>

typedef struct {
    Arena *arena;
    const char *path;
    Error *error;
    Buf text;
    yaml_document_t document;
    size_t visits; /* so that aliases cannot multiply the work */
} Yaml;

typedef const yaml_node_t *Node;
typedef VEC(Node) Nodes;

typedef struct {
    const char *name;
    Node key, value;
} YamlField;
typedef VEC(YamlField) YamlFields;

/* Parses `text`, and gives the root. Call doc_free whether or not it fails. */
Node doc_parse(Yaml *yaml);
void doc_free(Yaml *yaml);

int doc_line(Node node);

/* Sets the error, after the file and this node's line, unless it is set already. */
void doc_blame(const Yaml *yaml, Node node, const char *format, ...) PRINTF_LIKE(3);

/* `what` names the node in an error. Text is in the arena; empty text is NULL. */
const char *doc_text(Yaml *yaml, Node node, const char *what);
bool doc_flag(Yaml *yaml, Node node, const char *what);
Nodes doc_list(Yaml *yaml, Node node, const char *what);

/* With what << merges in. A key that is given twice is an error. */
YamlFields doc_fields(Yaml *yaml, Node node, const char *what);
