#include "engine/change/apply/journal.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/change/codec.h"
#include "engine/change/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int by_path(const void *a, const void *b, void *side)
{
    return strcmp((*(JournalItem *const *)a)->path[*(JournalSide *)side],
                  (*(JournalItem *const *)b)->path[*(JournalSide *)side]);
}

void journal_index(Journal *journal)
{
    for (JournalSide side = SIDE_OLD; side <= SIDE_NEW; side++) {
        journal->order[side].len = 0;
        VEC_EACH (item, &journal->items)
            if (item->path[side]) {
                *map_put(journal->arena, &journal->at[side], bytes_of(item->path[side])) = item;
                VEC_PUSH(journal->arena, &journal->order[side], item);
            }
        if (journal->order[side].len)
            qsort_r((void *)journal->order[side].items, journal->order[side].len,
                    sizeof(JournalItem *), by_path, &side);
    }
}

JournalItem *journal_find(const Journal *journal, JournalSide side, const char *path)
{
    return path ? map_get(&journal->at[side], bytes_of(path)) : NULL;
}

JournalItem *journal_carrier(const Journal *journal, JournalSide side, const char *path)
{
    for (const char *end = path + strlen(path); end && end > path;
         end = memrchr(path, '/', (size_t)(end - path))) {
        JournalItem *item = map_get(&journal->at[side], (Bytes){path, (size_t)(end - path)});
        if (item && item->kind != ITEM_STAYS)
            return item;
    }
    return NULL;
}

const char *journal_across(const Journal *journal, JournalSide side, const char *path)
{
    const JournalItem *carrier = journal_carrier(journal, side, path);
    if (!carrier)
        return path;
    const char *there = carrier->path[journal_other(side)];
    return there ? arena_printf(journal->arena, "%s%s", there, path + strlen(carrier->path[side]))
                 : NULL;
}

const char *journal_rival(const Journal *journal, JournalSide side, const JournalItem *item)
{
    const char *path = item->path[side];
    const char *folder = journal_across(journal, side, path_folder(journal->arena, path));
    return folder ? path_join(journal->arena, folder, path_base(path)) : NULL;
}

static void code_journal(Codec *codec, Journal *journal)
{
    CODEC_VALUE(codec, journal->state);
    codec_version(codec);
    CODEC_VALUE(codec, journal->goal);
    CODEC_VALUE(codec, journal->takes_back);
    CODEC_VALUE(codec, journal->changes);
    codec_text(codec, &journal->database);
    Strings *lists[] = {&journal->only, &journal->roots, &journal->holds};
    for (size_t at = 0; at < ARRAY_LEN(lists); at++)
        CODEC_EACH (text, codec, lists[at])
            codec_text(codec, text);
    CODEC_EACH (item, codec, &journal->items) {
        CODEC_VALUE(codec, item->kind);
        CODEC_VALUE(codec, item->info);
        CODEC_VALUE(codec, item->change);
        CODEC_VALUE(codec, item->sets_mode);
        CODEC_VALUE(codec, item->sets_group);
        CODEC_VALUE(codec, item->sets_time);
        const char **texts[] = {&item->path[SIDE_OLD], &item->path[SIDE_NEW], &item->slot,
                                &item->source,         &item->link,           &item->digest,
                                &item->model};
        for (size_t at = 0; at < ARRAY_LEN(texts); at++)
            codec_text(codec, texts[at]);
    }
}

static const char *path_of(const Journal *journal, bool unfinished)
{
    return unfinished ? stage_path(journal->arena, STAGE_UNFINISHED, journal->id)
                      : stage_path(journal->arena, journal->id, "journal");
}

static bool sync_folder(const char *folder, Error *error)
{
    AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) ||
           error_set(error, "cannot write %s: %m", folder);
}

bool journal_save(Journal *journal, Error *error)
{
    Arena *arena = journal->arena;
    AUTO_CODEC Codec codec = {arena};
    code_journal(&codec, journal);
    const char *path = path_of(journal, true), *folder = path_folder(arena, path);
    const char *draft = file_draft(arena, path_of(journal, false), buf_bytes(&codec.bytes),
                                   S_IRUSR | S_IWUSR, error);
    return draft && folder_make(folder, error) && file_publish(draft, path, true, error) &&
           sync_folder(folder, error) && sync_folder(path_folder(arena, folder), error);
}

/* In place, so that it needs no room. The state in memory is what the next command would read. */
bool journal_turn(Journal *journal, JournalState state, Error *error)
{
    const char *path = path_of(journal, true);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0 && pwrite(fd, &state, sizeof state, 0) == sizeof state) {
        journal->state = state;
        if (fdatasync(fd) == 0)
            return true;
    }
    return error_set(error, "cannot write %s: %m", path);
}

/* It needs no sync: if it is lost, the next command finds nothing left to do. */
bool journal_retire(const Journal *journal, Error *error)
{
    const char *path = path_of(journal, true);
    const char *manifest = stage_path(journal->arena, journal->id, "manifest");
    if ((utimensat(AT_FDCWD, manifest, NULL, 0) < 0 || rename(path, path_of(journal, false)) < 0) &&
        (errno != ENOENT || (unlink(path) < 0 && errno != ENOENT)))
        return error_set(error, "cannot put %s away: %m", path);
    (void)rmdir(path_folder(journal->arena, path));
    return true;
}

bool journal_load(Journal *journal, bool unfinished, Error *error)
{
    AUTO_CODEC Codec codec = {journal->arena, .reads = true};
    const char *path = path_of(journal, unfinished);
    if (!file_read(path, UINT32_MAX, &codec.bytes, error))
        return false;
    code_journal(&codec, journal);
    errno = EINVAL;
    if (codec.failed || (journal->state.side | journal->goal) > SIDE_NEW)
        return error_set(error, "%s is damaged, or is another release's", path);
    journal->has_run = true;
    journal_index(journal);
    return true;
}
