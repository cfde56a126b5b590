#include "engine/change/picture.h"

#include <stdbool.h>
#include <string.h>

static const struct {
    const char *name, *mark;
    size_t mark_at, width_at, height_at, digits;
    bool big_endian;
} forms[] = {
    {"PNG", "\x89PNG\r\n", 0, 16, 20, 4, true},
    {"GIF", "GIF8", 0, 6, 8, 2},
    {"JPEG", "\xff\xd8\xff", 0, 7, 5, 2, true}, /* from its frame's header */
    {"WebP", "WEBP", 8},
    {"AVIF", "ftypavif", 4},
    {"HEIC", "ftypheic", 4},
    {"TIFF", "II*", 0},
};

static unsigned number_at(Bytes bytes, size_t at, size_t digits, bool big_endian)
{
    unsigned number = 0;
    for (size_t digit = 0; digit < digits && at + digits <= bytes.size; digit++)
        number = number << 8 | (uint8_t)bytes.data[at + (big_endian ? digit : digits - 1 - digit)];
    return number;
}

/* Each segment is a marker and its length. Those from C0 to CF start a frame, but for three. */
static size_t jpeg_frame(Bytes bytes)
{
    size_t at = 2;
    for (; at < bytes.size; at += 2 + number_at(bytes, at + 2, 2, true)) {
        unsigned marker = number_at(bytes, at, 2, true);
        if (marker >> 4 == 0xffc && marker != 0xffc4 && marker != 0xffc8 && marker != 0xffcc)
            break;
    }
    return at;
}

const char *picture_describe(Arena *arena, Bytes start)
{
    for (size_t at = 0; at < ARRAY_LEN(forms); at++) {
        __auto_type form = &forms[at];
        size_t length = strlen(form->mark);
        if (start.size < form->mark_at + length ||
            memcmp(start.data + form->mark_at, form->mark, length) != 0)
            continue;
        size_t header = (uint8_t)*start.data == 0xff ? jpeg_frame(start) : 0;
        unsigned width = number_at(start, header + form->width_at, form->digits, form->big_endian),
                 height =
                     number_at(start, header + form->height_at, form->digits, form->big_endian);
        return width && height ? arena_printf(arena, "%ux%u %s", width, height, form->name)
                               : form->name;
    }
    return NULL;
}
