/* Partly known text. A part that only the run can know is a hole: a fixed run of bytes that UTF-8
 * never holds and that has no ASCII in it, so joining and splitting text leave it whole. A hole
 * carries its value's identity, so equal texts are equal at run time too. */
#pragma once

#include "engine/lang/python/scan/value.h"

enum { HOLE_MARK = 0xff, HOLE_SIZE = 12, TEXT_LIMIT = 64 * 1024 };

typedef enum {
    HOLE_ANY,
    HOLE_CALLERS,
    HOLE_MADE,
    HOLE_PICKED,
    HOLE_LOST,
    HOLE_ENTRY, /* a name, or names, found in a folder, or digits: it cannot climb out */
    HOLE_PID,
    /* These three are absolute paths. */
    HOLE_WORKING_FOLDER,
    HOLE_TEMP_FOLDER, /* the one that every program shares */
    HOLE_OWN_TEMP,
    HOLE_NONE,
} HoleKind;

static inline Bytes hole_bytes(Value text)
{
    return (Bytes){text.text, text.size};
}

/* Text over bytes that outlive the scan. */
static inline Value hole_view(const char *data, size_t size, unsigned flags)
{
    return (Value){.kind = VALUE_TEXT,
                   .flags = (uint16_t)flags,
                   .size = (uint32_t)size,
                   .text = size ? data : ""};
}

static inline Value hole_literal(const char *text)
{
    return hole_view(text, strlen(text), 0);
}

static inline bool hole_equals(Value value, const char *literal)
{
    return value_same(value, hole_literal(literal));
}

static inline bool hole_holds(Value text, const char *part)
{
    return memmem(text.text, text.size, part, strlen(part));
}

/* A copy of what was built, or a lost unknown if that is too long. */
Value hole_finish(Scan *scan, const Buf *built, unsigned flags);

/* Text from bytes that may hold HOLE_MARK themselves. */
Value hole_from_bytes(Scan *scan, Bytes bytes);

Value hole_new(Scan *scan, HoleKind kind, unsigned flags);

/* Writes what hole_add_value would append for an unknown. */
Bytes hole_for_unknown(char hole[HOLE_SIZE], Value unknown);

/* Appends str(value), as a hole if need be. It stops growing soon after TEXT_LIMIT. */
void hole_add_value(Scan *scan, Buf *out, Value value);
Value hole_text_of(Scan *scan, Value value);

HoleKind hole_first(Bytes text); /* the hole that it starts with */
bool hole_starts_absolute(Bytes text);
unsigned hole_kinds(Bytes text); /* a bit for each kind in it */
uint32_t hole_youngest(Bytes text);

bool hole_same_shape(Value a, Value b);
void hole_add_shape(Buf *out, Bytes text); /* with the same one byte for every hole */
Value hole_renew(Scan *scan, Value text);

/* Whether it is text, wholly known, whose bytes are its characters. */
bool hole_is_ascii(Scan *scan, Value value);

/* The text as a C string if it is wholly known, else NULL. */
const char *hole_known(Scan *scan, Value value);

/* Any value as a finding shows it, with FINDING_UNKNOWN for each hole. */
char *hole_show(Scan *scan, Value value);
