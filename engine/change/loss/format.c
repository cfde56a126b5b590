#include "engine/change/loss/format.h"

#include <string.h>

static const Format formats[] = {
    {FORMAT_PICTURE, "PNG", "\x89PNG\r\n", 0, 16, 20, 4, true},
    {FORMAT_PICTURE, "GIF", "GIF8", 0, 6, 8, 2},
    {FORMAT_PICTURE, "JPEG", "\xff\xd8\xff", 0, 7, 5, 2, true}, /* from its frame's header */
    {FORMAT_PICTURE, "WebP", "WEBP", 8},
    {FORMAT_PICTURE, "AVIF", "ftypavif", 4},
    {FORMAT_PICTURE, "HEIC", "ftypheic", 4},
    {FORMAT_PICTURE, "TIFF", "II*"},
    {FORMAT_RECORDING, "MP4", "ftyp", 4},
    {FORMAT_RECORDING, "Matroska", "\x1a\x45\xdf\xa3"},
    {FORMAT_RECORDING, "WAV", "WAVE", 8},
    {FORMAT_RECORDING, "FLAC", "fLaC"},
    {FORMAT_RECORDING, "Ogg", "OggS"},
    {FORMAT_DOCUMENT, "PDF", "%PDF-"},
    {FORMAT_ARCHIVE, "ZIP", "PK\3\4"},
    {FORMAT_ARCHIVE, "gzip", "\x1f\x8b\b"},
    {FORMAT_ARCHIVE, "xz", "\xfd\x37zXZ"},
    {FORMAT_ARCHIVE, "bzip2", "1AY&SY", 4},
    {FORMAT_ARCHIVE, "zstd", "\x28\xb5\x2f\xfd"},
    {FORMAT_ARCHIVE, "7z", "7z\xbc\xaf"},
    {FORMAT_ARCHIVE, "tar", "ustar", 257},
};

const Format *format_of(Bytes start)
{
    for (const Format *format = formats; format < formats + ARRAY_LEN(formats); format++)
        if (start.size >= format->mark_at + strlen(format->mark) &&
            !memcmp(start.data + format->mark_at, format->mark, strlen(format->mark)))
            return format;
    return NULL;
}

const char *format_lost(Arena *arena, Bytes before, Bytes after)
{
    static const char *const kinds[] = {[FORMAT_PICTURE] = "picture",
                                        [FORMAT_RECORDING] = "recording",
                                        [FORMAT_DOCUMENT] = "document",
                                        [FORMAT_ARCHIVE] = "archive"};
    const Format *old = format_of(before), *new = format_of(after);
    return !old || (new &&new->kind == old->kind)
               ? NULL
               : arena_printf(arena, "%s %s", old->name, kinds[old->kind]);
}
