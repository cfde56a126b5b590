/* The form in which a manifest and a journal are kept. One list of calls both writes a structure
 * and reads it back, so the two cannot differ. Texts are any bytes, and the rest is as it lies in
 * memory: these files never leave the machine. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/buf.h"

#include <sys/stat.h>

/* `{arena}` writes to `bytes`, and `{arena, .reads = true}` reads them into the arena. */
typedef struct {
    Arena *arena;
    bool reads;
    Buf bytes;
    size_t at;
    bool failed; /* the bytes ended too soon. What was read since is zero */
} Codec;

#define AUTO_CODEC CLEANUP(codec_free)
#define CODEC_VALUE(codec, value) codec_memory(codec, &(value), sizeof(value))

/* `item` points at each element in turn, which is first added, zeroed, where the codec reads. */
#define CODEC_EACH(item, codec, vec)                                                               \
    for (__auto_type item = (vec)->items;                                                          \
         codec_has_more(codec, item && item < (vec)->items + (vec)->len) &&                        \
         (item = (codec)->reads ? VEC_ADD((codec)->arena, vec) : item);                            \
         item++)

void codec_memory(Codec *codec, void *memory, size_t size);
bool codec_has_more(Codec *codec, bool has_more);

/* Each may be NULL. */
void codec_text(Codec *codec, const char **text);
void codec_info(Codec *codec, const struct stat **info);

/* Comes first. Reading fails if another release wrote another form. */
void codec_version(Codec *codec);

void codec_free(Codec *codec);
