/* The table of sections and keys, but for those named after rules. Private to engine/policy. */
#pragma once

#include "engine/policy/list_values.h"

typedef enum {
    KEY_PROFILE,
    KEY_NAMESPACES,
    KEY_REVIEW,
    KEY_REWRITE,
    KEY_DURATION,
    KEY_SIZE,
    KEY_COUNT,
    KEY_ABI,
    KEY_LIST,
} KeyType;

typedef struct {
    const char *section, *name;
    KeyType type;
    size_t offset; /* of its field in Policy */
    const char *help;
    const char *usual; /* the built-in value; for a list, an example */
    uint64_t least, most;
    ListValue *read; /* of a list */
} PolicyKey;

typedef struct {
    const char *name, *help;
} PolicySection;

/* Each ends with a NULL name. The first section is the part before any bracket. */
extern const PolicyKey policy_keys[];
extern const PolicySection policy_sections[];

/* Sets the key's field, or adds to its list. */
bool key_set(const PolicyKey *key, Policy *policy, const char *value, Error *error);

/* The field's values, as key_set reads them. */
Strings key_values(const PolicyKey *key, const Policy *policy, Arena *arena);
