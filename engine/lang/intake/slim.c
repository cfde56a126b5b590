/* A notebook's JSON without what is large or what jansson refuses. */
#include "engine/lang/intake/notebook.h"

#include "engine/base/line.h"

#define BULKY_KEYS "\"outputs\" \"attachments\" \"widgets\""

enum { ESCAPE_SIZE = sizeof "\\ud800" - 1 };

static bool take_string(Bytes *rest)
{
    if (!line_starts(*rest, "\""))
        return false;
    for (size_t at = 1; at < rest->size && (unsigned char)rest->data[at] >= ' '; at++) {
        if (rest->data[at] == '"') {
            *rest = line_skip(*rest, at + 1);
            return true;
        }
        at += rest->data[at] == '\\';
    }
    return false;
}

/* Python's json writes NaN and the infinities too. */
static bool take_number(Bytes *rest)
{
    Bytes after = *rest;
    line_take(&after, "-");
    bool found = line_take(&after, "NaN") || line_take(&after, "Infinity") ||
                 (line_take_any(&after, DIGITS) && (line_take_any(&after, DIGITS "+-.eE"), true));
    *rest = found ? after : *rest;
    return found;
}

/* Takes a list or an object that is made of JSON's tokens alone, so that no code goes with it. */
static bool take_data(Bytes *rest)
{
    Bytes after = *rest;
    size_t depth = line_take_any(&after, "[{");
    if (!depth)
        return false;
    while (depth) {
        if (line_take(&after, "]") || line_take(&after, "}"))
            depth--;
        else if (line_take(&after, "[") || line_take(&after, "{"))
            depth++;
        else if (!line_take_any(&after, " \t\r\n,:") && !take_string(&after) &&
                 !take_number(&after) && !line_take(&after, "true") &&
                 !line_take(&after, "false") && !line_take(&after, "null"))
            return false;
    }
    *rest = after;
    return true;
}

static bool is_surrogate(Bytes text, const char *second_digits)
{
    return text.size > ESCAPE_SIZE && line_take(&text, "\\u") && strchr("dD", text.data[0]) &&
           strchr(second_digits, text.data[1]);
}

static void add_string(Buf *out, Bytes string)
{
    for (size_t size; string.size; string = line_skip(string, size)) {
        bool pair = is_surrogate(string, "89abAB") &&
                    is_surrogate(line_skip(string, ESCAPE_SIZE), "cdefCDEF");
        bool lone = !pair && is_surrogate(string, "89abcdefABCDEF");
        size = pair ? 2 * ESCAPE_SIZE : lone ? ESCAPE_SIZE : string.data[0] == '\\' ? 2 : 1;
        buf_add(out, lone ? "\\ufffd" : string.data, size);
    }
}

/* False for a list or an object that is damaged. */
static bool empty_value(Buf *out, Bytes *rest)
{
    Bytes after = *rest;
    line_take_any(&after, " \t\r\n");
    bool is_key = line_take(&after, ":");
    line_take_any(&after, " \t\r\n");
    if (!is_key || (!line_starts(after, "[") && !line_starts(after, "{")))
        return true;
    if (!take_data(&after))
        return false;
    buf_add_text(out, ":[]");
    for (const char *at = rest->data; at < after.data; at++)
        if (*at == '\n' || *at == '\r')
            buf_add_char(out, *at);
    *rest = after;
    return true;
}

Bytes notebook_slim(Arena *arena, Bytes json)
{
    AUTO_BUF Buf out = {0};
    for (bool whole = true; whole && json.size;) {
        Bytes start = json;
        if (take_string(&json)) {
            add_string(&out, line_before(start, json));
            whole =
                !line_is_among(line_before(start, json), BULKY_KEYS) || empty_value(&out, &json);
        } else if (take_number(&json)) {
            buf_add_char(&out, '0');
        } else if ((whole = json.data[0] != '"')) {
            buf_add_char(&out, json.data[0]);
            json = line_skip(json, 1);
        }
    }
    buf_add(&out, json.data, json.size);
    return arena_bytes(arena, buf_bytes(&out));
}
