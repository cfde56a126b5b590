/* A YAML document within bounds, read as text, flags, lists and mappings. Private to the presets.
 * An absent node is NULL, and counts as YAML's null: an empty list or mapping, false, or no text.
 */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <yaml.h>

typedef struct {
    Arena *arena;
    const char *path;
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

/* Parses `text`. Call doc_free whether or not it fails. */
bool doc_parse(Yaml *yaml, Node *root, Error *error);
void doc_free(Yaml *yaml);

int doc_line(Node node);

/* Puts the file and this node's line before the error's message, and returns false. */
bool doc_blame(const Yaml *yaml, Node node, Error *error);

/* `what` names the node in an error. Text is in the arena; empty text is NULL. */
bool doc_text(Yaml *yaml, Node node, const char *what, const char **text, Error *error);
bool doc_flag(Yaml *yaml, Node node, const char *what, bool *flag, Error *error);
bool doc_list(Yaml *yaml, Node node, const char *what, Nodes *items, Error *error);

/* With what << merges in. A key that is given twice is an error. */
bool doc_fields(Yaml *yaml, Node node, const char *what, YamlFields *fields, Error *error);
