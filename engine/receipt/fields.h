/* Structs as JSON objects, and back, by one table of fields for both ways. */
#pragma once

#include "engine/base/json.h"

#include <stddef.h>

typedef enum {
    FIELD_TEXT,
    FIELD_FLAG,
    FIELD_INT,
    FIELD_NUMBER, /* of 64 bits */
    FIELD_STRINGS,
    FIELD_NAME,    /* an enumeration, by `name_of`, of `size` values */
    FIELD_OBJECT,  /* a struct of `fields`; at offset 0, more members of the same struct */
    FIELD_POINTER, /* to a struct of `fields` and `size`, or NULL */
    FIELD_LIST,    /* a VEC of such structs */
    FIELD_COLUMN,  /* one field of each struct in such a VEC */
    FIELD_DERIVED, /* written by `derive` from the whole struct, and not read */
} FieldType;

typedef enum {
    FIELD_REQUIRED,
    FIELD_ADDED,         /* older receipts lack it */
    FIELD_NULL_IF_UNSET, /* and these two may be missing as well */
    FIELD_OMITTED_IF_UNSET,
} FieldPresence;

/* A table ends with a row that has no name. Its order is that of the JSON. */
typedef struct Field {
    const char *name;
    FieldType type;
    size_t offset;
    FieldPresence presence;
    const struct Field *fields;
    size_t size;
    const char *(*name_of)(unsigned value);
    json_t *(*derive)(const void *owner);
    bool as_is; /* fields_mend leaves it alone */
} Field;

/* A plain member's type and offset, so that no row can have the wrong type. */
/* clang-format off */
#define MEMBER(Struct, member)                                                                     \
    _Generic(((Struct *)0)->member, const char *: FIELD_TEXT, bool: FIELD_FLAG, int: FIELD_INT,    \
             int64_t: FIELD_NUMBER, uint64_t: FIELD_NUMBER, Strings: FIELD_STRINGS),               \
    offsetof(Struct, member)
/* clang-format on */

/* The same for a member that is a VEC of structs, and for one that is an enumeration. */
#define LIST(Struct, member, table)                                                                \
    FIELD_LIST, offsetof(Struct, member), .fields = table, sizeof *((Struct *)0)->member.items
#define NAMED(Struct, member, count, name) FIELD_NAME, offsetof(Struct, member), .size = count, name

/* The caller owns the result, which is never NULL. */
json_t *fields_write(const Field *fields, const void *owner);

/* Puts what `mend` gives in the place of each text in the struct, at any depth. A text that is to
 * stay `as_is` is only copied into the arena, and so is a list of texts before it is changed. */
typedef const char *TextMender(const void *context, Bytes text);
void fields_mend(Arena *arena, const Field *fields, void *owner, TextMender *mend,
                 const void *context);

/* Fills a zeroed struct, in the arena. Gives the name of the first field that is missing or of the
 * wrong type, and then the struct is not to be used; or NULL. */
const char *fields_read(Arena *arena, const Field *fields, const json_t *json, void *owner);
