#include "engine/receipt/fields.h"

#include "engine/base/text.h"

/* Every VEC has this layout. It is copied, and not cast, to keep to the rules of aliasing. */
typedef VEC(char) AnyList;

static json_t *write_value(const Field *field, const void *owner);

static json_t *write_list(const Field *field, const void *member)
{
    AnyList list;
    memcpy(&list, member, sizeof list);
    json_t *array = mem_require(json_array());
    for (size_t at = 0; at < list.len; at++) {
        const char *item = list.items + at * field->size;
        json_array_append_new(array, field->type == FIELD_LIST
                                         ? fields_write(field->fields, item)
                                         : mem_require(write_value(field->fields, item)));
    }
    return array;
}

static json_t *write_value(const Field *field, const void *owner)
{
    const void *member = (const char *)owner + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        return *(const char *const *)member ? json_string(*(const char *const *)member)
                                            : json_null();
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_INT:
        return json_integer(*(const int *)member);
    case FIELD_NUMBER:
        return json_integer(*(const int64_t *)member);
    case FIELD_STRINGS:
        return json_from_strings(member);
    case FIELD_NAME:
        return json_string(field->name_of(*(const unsigned *)member));
    case FIELD_OBJECT:
        return fields_write(field->fields, member);
    case FIELD_POINTER:
        return *(void *const *)member ? fields_write(field->fields, *(void *const *)member)
                                      : json_null();
    case FIELD_LIST:
    case FIELD_COLUMN:
        return write_list(field, member);
    case FIELD_DERIVED:
        break;
    }
    return field->derive(owner);
}

json_t *fields_write(const Field *fields, const void *owner)
{
    json_t *object = mem_require(json_object());
    for (const Field *field = fields; field->name; field++) {
        AUTO_JSON json_t *value = mem_require(write_value(field, owner));
        bool unset = json_is_null(value) || json_is_false(value) ||
                     (json_is_array(value) && !json_array_size(value)) ||
                     (json_is_integer(value) && !json_integer_value(value));
        if (!unset || field->presence < FIELD_NULL_IF_UNSET)
            json_object_set(object, field->name, value);
        else if (field->presence == FIELD_NULL_IF_UNSET)
            json_object_set(object, field->name, json_null());
    }
    return object;
}

static void mend_value(Arena *arena, const Field *field, void *owner, TextMender *mend,
                       const void *context)
{
    void *member = (char *)owner + field->offset;
    const char **text = member;
    if (field->type == FIELD_TEXT && *text)
        *text = field->as_is ? arena_strdup(arena, *text) : mend(context, bytes_of(*text));
    if (field->as_is)
        return;
    if (field->type == FIELD_STRINGS) {
        Strings given = *(Strings *)member, *own = member;
        *own = (Strings){0};
        VEC_EACH (each, &given)
            VEC_PUSH(arena, own, mend(context, bytes_of(*each)));
    } else if (field->type == FIELD_LIST || field->type == FIELD_COLUMN) {
        AnyList list;
        memcpy(&list, member, sizeof list);
        for (size_t at = 0; at < list.len; at++)
            (field->type == FIELD_LIST ? fields_mend : mend_value)(
                arena, field->fields, list.items + at * field->size, mend, context);
    } else if (field->type == FIELD_OBJECT || (field->type == FIELD_POINTER && *(void **)member)) {
        fields_mend(arena, field->fields, field->type == FIELD_OBJECT ? member : *(void **)member,
                    mend, context);
    }
}

void fields_mend(Arena *arena, const Field *fields, void *owner, TextMender *mend,
                 const void *context)
{
    for (const Field *field = fields; field->name; field++)
        mend_value(arena, field, owner, mend, context);
}

typedef struct {
    Arena *arena;
    const char *fault;
} Reader;

static void read_object(Reader *reader, const Field *fields, const json_t *json, void *owner);
static bool read_value(Reader *reader, const Field *field, const json_t *json, void *owner);

/* The first column makes the items, and each other one must be as long. */
static bool read_list(Reader *reader, const Field *field, const json_t *json, void *member)
{
    AnyList list;
    memcpy(&list, member, sizeof list);
    size_t len = json_array_size(json);
    if (len && !list.len && (field->type == FIELD_LIST || field->fields->type == FIELD_TEXT))
        list = (AnyList){arena_alloc(reader->arena, len * field->size), len, len};
    memcpy(member, &list, sizeof list);
    bool fits = json_is_array(json) && list.len == len;
    for (size_t at = 0; fits && at < len; at++) {
        char *item = list.items + at * field->size;
        if (field->type == FIELD_LIST)
            read_object(reader, field->fields, json_array_get(json, at), item);
        else
            fits = read_value(reader, field->fields, json_array_get(json, at), item);
    }
    return fits;
}

static bool read_name(const Field *field, const char *name, unsigned *value)
{
    for (*value = 0; *value < field->size; ++*value)
        if (text_equal(field->name_of(*value), name))
            return true;
    *value = 0;
    return false;
}

/* Returns whether it has the field's type. */
static bool read_value(Reader *reader, const Field *field, const json_t *json, void *owner)
{
    static const Field bare_text = {.type = FIELD_TEXT};
    static const Field strings = {
        .type = FIELD_COLUMN, .fields = &bare_text, .size = sizeof(const char *)};
    void *member = (char *)owner + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)member = arena_strdup(reader->arena, json_string_value(json));
        return json_is_string(json);
    case FIELD_FLAG:
        *(bool *)member = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_INT:
        *(int *)member = (int)json_integer_value(json);
        return json_is_integer(json);
    case FIELD_NUMBER:
        *(int64_t *)member = json_integer_value(json);
        return json_is_integer(json);
    case FIELD_STRINGS:
        return read_list(reader, &strings, json, member);
    case FIELD_NAME:
        return read_name(field, json_string_value(json), member);
    case FIELD_POINTER:
        if (!json_is_object(json))
            return json_is_null(json);
        member = *(void **)member = arena_alloc(reader->arena, field->size);
        __attribute__((fallthrough));
    case FIELD_OBJECT:
        if (json_is_object(json))
            read_object(reader, field->fields, json, member);
        return json_is_object(json);
    case FIELD_LIST:
    case FIELD_COLUMN:
        return read_list(reader, field, json, member);
    case FIELD_DERIVED:
        break;
    }
    return true;
}

static void read_object(Reader *reader, const Field *fields, const json_t *json, void *owner)
{
    for (const Field *field = fields; field->name && !reader->fault; field++) {
        const json_t *value = json_object_get(json, field->name);
        bool excused = field->presence != FIELD_REQUIRED && (!value || json_is_null(value));
        if (!excused && !read_value(reader, field, value, owner))
            reader->fault = field->name;
    }
}

const char *fields_read(Arena *arena, const Field *fields, const json_t *json, void *owner)
{
    Reader reader = {arena};
    read_object(&reader, fields, json, owner);
    return reader.fault;
}
