#include "engine/change/picture.h"

#include "engine/change/loss/format.h"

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
    const Format *form = format_of(start);
    if (!form || form->kind != FORMAT_PICTURE)
        return NULL;
    size_t header = (uint8_t)*start.data == 0xff ? jpeg_frame(start) : 0;
    unsigned width = number_at(start, header + form->width_at, form->digits, form->big_endian),
             height = number_at(start, header + form->height_at, form->digits, form->big_endian);
    return width && height ? arena_printf(arena, "%ux%u %s", width, height, form->name)
                           : form->name;
}
