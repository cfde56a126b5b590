#include "engine/base/json.h"

#include "engine/base/text.h"

bool json_has_more_values(Bytes text, size_t most)
{
    size_t count = 0;
    bool quoted = false;
    for (size_t at = 0; text.size > most && at < text.size; at++) {
        char byte = text.data[at];
        at += quoted && byte == '\\';
        quoted ^= byte == '"';
        count += !quoted && (byte == ',' || byte == ':' || byte == '[' || byte == '{');
    }
    return count > most;
}

json_t *json_load_bounded(Bytes text, size_t flags, json_error_t *fault)
{
    enum { MOST_VALUES = 500 * 1000 };
    if (!json_has_more_values(text, MOST_VALUES))
        return json_loadb(text.data, text.size, flags, fault);
    if (fault)
        *fault = (json_error_t){.line = 1, .text = "it holds too many values"};
    return NULL;
}

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *json_from_strings(const Strings *strings)
{
    json_t *array = mem_require(json_array());
    VEC_EACH (text, strings)
        json_array_append_new(array, mem_require(json_string(*text)));
    return array;
}

char *json_compact(const json_t *json)
{
    return mem_require(json_dumps(json, JSON_COMPACT));
}

Strings json_to_strings(Arena *arena, const json_t *array)
{
    Strings strings = {0};
    for (size_t at = 0; at < json_array_size(array); at++)
        VEC_PUSH(arena, &strings,
                 arena_strdup(arena, text_or_empty(json_string_value(json_array_get(array, at)))));
    return strings;
}

json_t *json_from_text(const char *text)
{
    AUTO_ARENA Arena arena = {0};
    return text ? json_string(text_valid(&arena, bytes_of(text))) : json_null();
}
