#include "tui/changes/reader.h"

#include "engine/change/codec.h"
#include "engine/change/stage.h"
#include "engine/change/summary.h"
#include "engine/policy/secrets/secrets.h"

enum { LARGEST = 32 << 20, SMALL = 32 << 10, MOST_KEPT = 64 << 20 };

static size_t index_of(const ChangeReader *reader, const FoldItem *item)
{
    return (size_t)(item->change - reader->changes->list.items);
}

const ChangeReading *change_reader_get(const ChangeReader *reader, const FoldItem *item)
{
    const ChangeReading *reading = reader->of ? &reader->of[index_of(reader, item)] : NULL;
    return reading && reading->headline ? reading : NULL;
}

static void code_reading(Codec *codec, ChangeReading *reading)
{
    codec_text(codec, &reading->headline);
    codec_text(codec, &reading->hunks);
    CODEC_EACH (line, codec, &reading->details)
        codec_text(codec, line);
}

static bool read_asked(void *context, Buf *reply, Error *error)
{
    (void)error;
    const ChangeReader *reader = context;
    AUTO_ARENA Arena arena = {0};
    ShownChange shown[READER_BATCH];
    for (size_t at = 0; at < reader->asked_count; at++) {
        if (reader->stage)
            stage_find_old_bytes(reader->stage, reader->changes,
                                 index_of(reader, reader->asked[at]), 1);
        shown[at] = (ShownChange){reader->asked[at]->change};
    }
    shown_read(&arena, &reader->changes->git, shown, reader->asked_count, LARGEST);
    Codec codec = {&arena};
    for (size_t at = 0; at < reader->asked_count; at++) {
        FoldItem item = *reader->asked[at], *alone = &item;
        SummaryRow row =
            summary_row(&arena, reader->base, &(Fold){FOLD_FILES, {&alone, 1}}, &shown[at]);
        ChangeReading reading = {secrets_mask(&arena, bytes_of(row.text)).data,
                                 .hunks = shown[at].hunks.data};
        if (shown[at].is_picture) {
            row.details = (Strings){0};
            VEC_PUSH(&arena, &row.details, READER_OPENS_PICTURE);
        }
        VEC_EACH (line, &row.details)
            VEC_PUSH(&arena, &reading.details, secrets_mask(&arena, bytes_of(*line)).data);
        if (shown[at].is_masked)
            VEC_PUSH(&arena, &reading.details, "A mask stands in the place of a secret.");
        code_reading(&codec, &reading);
    }
    *reply = codec.bytes;
    return true;
}

static void take_readings(void *context, const Buf *reply, const Error *error)
{
    ChangeReader *reader = context;
    Codec codec = {&reader->arena, .reads = true, *reply};
    if (!reader->of)
        reader->of = arena_alloc(&reader->arena, reader->changes->list.len * sizeof *reader->of);
    if (error->message)
        reader->of[index_of(reader, reader->asked[0])].headline =
            arena_printf(&reader->arena, "It could not be read: %s.", error->message);
    for (size_t at = 0; !error->message && at < reader->asked_count; at++)
        code_reading(&codec, &reader->of[index_of(reader, reader->asked[at])]);
}

static bool is_small(const FoldItem *item)
{
    const Content *sides[] = {&item->change->before, &item->change->after};
    for (size_t at = 0; at < ARRAY_LEN(sides); at++)
        if (sides[at]->place && (!sides[at]->info || sides[at]->info->st_size > SMALL))
            return false;
    return !S_ISDIR(shown_content(item->change)->mode) && item->impact->form != FORM_DATABASE;
}

void change_reader_ask(ChangeReader *reader, const FoldItem *const *items, size_t count)
{
    for (size_t at = 0; console_has_errand(reader->console, reader) && at < reader->asked_count;
         at++)
        if (reader->asked[at] == items[0])
            return;
    if (reader->arena.total > MOST_KEPT)
        change_reader_forget(reader);
    reader->asked_count = 0;
    for (size_t at = 0; at < count && reader->asked_count < READER_BATCH; at++)
        if (!at || (is_small(items[at]) && !change_reader_get(reader, items[at])))
            reader->asked[reader->asked_count++] = items[at];
    console_start_errand(reader->console, read_asked, take_readings, reader);
}

void change_reader_forget(ChangeReader *reader)
{
    console_drop_errand(reader->console, reader);
    arena_free(&reader->arena);
    reader->of = NULL;
}
