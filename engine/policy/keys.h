/* The table of sections and keys, but for those named after rules. Private to engine/policy. */
#pragma once

#include "engine/policy/policy.h"

/* Gives the value of a key that repeats as the policy keeps it, or NULL if `key` cannot take it. */
typedef const char *ListValue(Policy *policy, const char *key, const char *value, Error *error);

ListValue list_value_readable, list_value_file, list_value_allowed, list_value_denied,
    list_value_token, list_value_api, list_value_variable, list_value_command, list_value_service;

typedef enum { KEY_CHOICE, KEY_DURATION, KEY_SIZE, KEY_COUNT, KEY_ABI, KEY_LIST } KeyType;

typedef struct {
    const char *section, *name;
    KeyType type;
    size_t offset; /* of its field in Policy */
    const char *help;
    const char *usual; /* the built-in value; for a list, an example */
    uint64_t least, most;
    ListValue *read;      /* of a list */
    const char *words[4]; /* of a choice, whose unsigned field is an index into them */
    const char *listed;   /* those as a phrase */
} PolicyKey;

typedef struct {
    const char *name, *help;
} PolicySection;

/* Each ends with a NULL name. The first section is the part before any bracket. */
extern const PolicyKey policy_keys[];
extern const PolicySection policy_sections[];

/* NULL if the section has no such key. */
const PolicyKey *key_find(const char *section, const char *name);

/* Sets the key's field, or adds to its list. */
bool key_set(const PolicyKey *key, Policy *policy, const char *value, Error *error);

/* The field's values, as key_set reads them. */
Strings key_values(const PolicyKey *key, const Policy *policy, Arena *arena);
