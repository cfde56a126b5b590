#include "engine/change/codec.h"

void codec_memory(Codec *codec, void *memory, size_t size)
{
    if (!codec->reads) {
        buf_add(&codec->bytes, memory, size);
    } else if (codec->failed || size > codec->bytes.size - codec->at) {
        codec->failed = true;
        memset(memory, 0, size);
    } else {
        memcpy(memory, buf_text(&codec->bytes) + codec->at, size);
        codec->at += size;
    }
}

bool codec_has_more(Codec *codec, bool has_more)
{
    char mark = (char)has_more;
    CODEC_VALUE(codec, mark);
    return mark;
}

void codec_text(Codec *codec, const char **text)
{
    if (!codec_has_more(codec, !codec->reads && *text)) {
        *text = NULL;
    } else if (codec->reads) {
        size_t size = strlen(buf_text(&codec->bytes) + codec->at) + 1;
        *text = arena_alloc(codec->arena, size);
        codec_memory(codec, (char *)*text, size);
    } else {
        codec_memory(codec, (char *)*text, strlen(*text) + 1);
    }
}

void codec_info(Codec *codec, const struct stat **info)
{
    bool has_info = codec_has_more(codec, !codec->reads && *info);
    if (codec->reads)
        *info = has_info ? ARENA_NEW(codec->arena, struct stat) : NULL;
    if (has_info)
        codec_memory(codec, (struct stat *)*info, sizeof **info);
}

void codec_version(Codec *codec)
{
    enum { VERSION = 1 << 16 | sizeof(struct stat) };
    unsigned version = VERSION;
    CODEC_VALUE(codec, version);
    codec->failed |= version != VERSION;
}

void codec_free(Codec *codec)
{
    buf_free(&codec->bytes);
}
