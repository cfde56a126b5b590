#include "engine/lang/python/scan/hole.h"

#include "engine/base/line.h"
#include "engine/lang/python/scan/state.h"

#include <inttypes.h>

/* After the mark come the kind, the id and the part, in digits of six bits. */
enum { DIGIT = 0x80, DIGIT_BITS = 6, DIGIT_MASK = 0x3f, ID_AT = 2, PLACES = 5 };

static void put_digits(char *at, uint64_t number)
{
#pragma GCC unroll 5
    for (int i = 0; i < PLACES; i++, number >>= DIGIT_BITS)
        at[i] = (char)(DIGIT | (number & DIGIT_MASK));
}

static Bytes spell_hole(char hole[HOLE_SIZE], HoleKind kind, uint32_t id, uint64_t part)
{
    hole[0] = (char)HOLE_MARK;
    hole[1] = (char)(DIGIT | kind);
    put_digits(hole + ID_AT, id);
    put_digits(hole + ID_AT + PLACES, part ^ (part >> 30));
    return (Bytes){hole, HOLE_SIZE};
}

static void add_hole(Buf *out, HoleKind kind, uint32_t id, uint64_t part)
{
    char hole[HOLE_SIZE];
    buf_add(out, spell_hole(hole, kind, id, part).data, sizeof hole);
}

static HoleKind kind_at(const char *hole)
{
    return (HoleKind)(hole[1] & DIGIT_MASK);
}

/* The first hole at or after `at`, or NULL. */
static const char *next_hole(Bytes text, const char *at)
{
    size_t left = text.size - (size_t)(at - text.data);
    if (left < HOLE_SIZE)
        return NULL;
    return (unsigned char)*at == HOLE_MARK ? at : memchr(at, HOLE_MARK, left - HOLE_SIZE + 1);
}

#define EACH_HOLE(hole, text)                                                                      \
    for (const char *hole = next_hole(text, (text).data); hole;                                    \
         (hole) = next_hole(text, (hole) + HOLE_SIZE))

Value hole_finish(Scan *scan, const Buf *built, unsigned flags)
{
    scan->fuel -= (int64_t)(built->size / BYTES_PER_STEP);
    /* Past the bound on copies what was lost stays lost, or it would grow again and again. */
    bool regrows = scan->copied > MOST_COPIED && built->size > HOLE_SIZE &&
                   hole_kinds(buf_bytes(built)) >> HOLE_LOST & 1;
    if (built->size > TEXT_LIMIT || regrows || !scan_can_copy(scan, built->size) ||
        !scan_can_go_on(scan))
        return value_unknown(scan, IS_LOST);
    return hole_view(arena_copy(&scan->arena, buf_text(built), built->size), built->size, flags);
}

Value hole_from_bytes(Scan *scan, Bytes bytes)
{
    if (!bytes.size || !memchr(bytes.data, HOLE_MARK, bytes.size))
        return hole_view(bytes.data, bytes.size, 0);
    AUTO_BUF Buf out = {0};
    for (size_t i = 0; i < bytes.size && out.size <= TEXT_LIMIT; i++) {
        if ((unsigned char)bytes.data[i] == HOLE_MARK)
            add_hole(&out, HOLE_ENTRY, 0, 0);
        else
            buf_add_char(&out, bytes.data[i]);
    }
    return hole_finish(scan, &out, 0);
}

Value hole_new(Scan *scan, HoleKind kind, unsigned flags)
{
    bool single = kind == HOLE_WORKING_FOLDER || kind == HOLE_TEMP_FOLDER;
    char *hole = arena_alloc(&scan->arena, HOLE_SIZE);
    return hole_view(spell_hole(hole, kind, single ? 0 : ++scan->clock, 0).data, HOLE_SIZE, flags);
}

static HoleKind kind_for(unsigned flags)
{
    if (flags & IS_LOST)
        return HOLE_LOST;
    if (flags & IS_MADE)
        return flags & IS_PICKED ? HOLE_PICKED : HOLE_MADE;
    if (flags & IS_OWN_PID)
        return HOLE_PID;
    if (flags & IS_NUMBER)
        return HOLE_ENTRY;
    return flags & IS_CALLERS ? HOLE_CALLERS : HOLE_ANY;
}

Bytes hole_for_unknown(char hole[HOLE_SIZE], Value unknown)
{
    return spell_hole(hole, kind_for(unknown.flags), unknown.id, unknown.part);
}

void hole_add_value(Scan *scan, Buf *out, Value value)
{
    if (out->size > TEXT_LIMIT)
        return;
    if (value.kind == VALUE_TEXT)
        buf_add(out, value.text, value.size > TEXT_LIMIT ? TEXT_LIMIT + 1 : value.size);
    else if (value.kind == VALUE_INTEGER)
        buf_printf(out, "%" PRId64, value.integer);
    else if (value.kind == VALUE_NONE)
        buf_add_text(out, "None");
    else if (value.kind == VALUE_UNKNOWN)
        add_hole(out, kind_for(value.flags), value.id, value.part);
    else if (value.kind == VALUE_LIBRARY)
        add_hole(out, kind_for(origin_filling(scan, value)), 0, (uintptr_t)value.library);
    else
        add_hole(out, kind_for(origin_mixed(scan, value).flags), ++scan->clock, 0);
}

Value hole_text_of(Scan *scan, Value value)
{
    if (value.kind == VALUE_TEXT)
        return value;
    AUTO_BUF Buf out = {0};
    hole_add_value(scan, &out, value);
    return hole_finish(scan, &out, value.flags & IS_OWN);
}

HoleKind hole_first(Bytes text)
{
    bool is_hole = text.size >= HOLE_SIZE && (unsigned char)text.data[0] == HOLE_MARK;
    return is_hole ? kind_at(text.data) : HOLE_NONE;
}

bool hole_starts_absolute(Bytes text)
{
    HoleKind first = hole_first(text);
    return first == HOLE_NONE ? text.size && text.data[0] == '/' : first >= HOLE_WORKING_FOLDER;
}

unsigned hole_kinds(Bytes text)
{
    unsigned kinds = 0;
    EACH_HOLE (hole, text)
        kinds |= 1U << (kind_at(hole) % HOLE_NONE);
    return kinds;
}

uint32_t hole_youngest(Bytes text)
{
    uint32_t youngest = 0;
    EACH_HOLE (hole, text) {
        uint32_t id = 0;
        for (int i = PLACES; i--;)
            id = id << DIGIT_BITS | (uint32_t)(hole[ID_AT + i] & DIGIT_MASK);
        youngest = id > youngest ? id : youngest;
    }
    return youngest;
}

bool hole_same_shape(Value a, Value b)
{
    if (a.size != b.size || ((a.flags ^ b.flags) & ~IS_OWN))
        return false;
    if (a.text == b.text)
        return true;
    for (size_t i = 0; i < a.size; i++) {
        if (a.text[i] != b.text[i])
            return false;
        if ((unsigned char)a.text[i] == HOLE_MARK && i + HOLE_SIZE <= a.size) {
            if (a.text[i + 1] != b.text[i + 1])
                return false;
            i += HOLE_SIZE - 1;
        }
    }
    return true;
}

Value hole_renew(Scan *scan, Value text)
{
    Bytes bytes = hole_bytes(text);
    scan->fuel -= text.size / BYTES_PER_STEP;
    if (!hole_kinds(bytes))
        return text;
    if (!scan_can_copy(scan, text.size))
        return hole_new(scan, HOLE_LOST, text.flags);
    char *copy = arena_copy(&scan->arena, text.text, text.size);
    EACH_HOLE (hole, bytes)
        if (kind_at(hole) < HOLE_PID)
            put_digits(copy + (hole - text.text) + ID_AT, ++scan->clock);
    text.text = copy;
    return text;
}

bool hole_is_ascii(Scan *scan, Value value)
{
    if (value.kind != VALUE_TEXT || value.size > TEXT_LIMIT)
        return false;
    scan->fuel -= value.size / BYTES_PER_STEP;
    return line_is_ascii(hole_bytes(value));
}

const char *hole_known(Scan *scan, Value value)
{
    if (value.kind != VALUE_TEXT)
        return NULL;
    scan->fuel -= value.size / BYTES_PER_STEP;
    if (value.size > TEXT_LIMIT || hole_kinds(hole_bytes(value)))
        return NULL;
    return arena_copy(&scan->arena, value.text, value.size);
}

char *hole_show(Scan *scan, Value value)
{
    AUTO_BUF Buf raw = {0};
    bool as_it_is = value.kind == VALUE_TEXT && value.size <= TEXT_LIMIT;
    if (!as_it_is)
        hole_add_value(scan, &raw, value);
    Bytes text = as_it_is ? hole_bytes(value) : buf_bytes(&raw);
    scan->fuel -= (int64_t)(text.size / BYTES_PER_STEP);
    /* Nothing that stands for a hole is as long as one. */
    char *shown = arena_alloc(&scan->arena, text.size + 1), *end = shown;
    const char *at = text.data;
    EACH_HOLE (hole, text) {
        end = mempcpy(end, at, (size_t)(hole - at));
        if (kind_at(hole) == HOLE_WORKING_FOLDER)
            end = stpcpy(end, ".");
        else if (kind_at(hole) == HOLE_PID && text_equal(shown, "/proc/"))
            end = stpcpy(end, "self");
        else if (hole != at || !text_ends(shown, FINDING_UNKNOWN))
            end = stpcpy(end, FINDING_UNKNOWN);
        at = hole + HOLE_SIZE;
    }
    end = mempcpy(end, at, (size_t)(text.data + text.size - at));
    Bytes made = {shown, (size_t)(end - shown)};
    return text_valid_size(made) == made.size ? shown : text_valid(&scan->arena, made);
}

void hole_add_shape(Buf *out, Bytes text)
{
    const char *at = text.data;
    EACH_HOLE (hole, text) {
        buf_add(out, at, (size_t)(hole - at) + 1);
        at = hole + HOLE_SIZE;
    }
    buf_add(out, at, (size_t)(text.data + text.size - at));
}
