#include "engine/change/stage.h"

#include "engine/base/clock.h"
#include "engine/base/copy.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/change/codec.h"
#include "engine/git/borrowed.h"
#include "engine/git/index.h"
#include "engine/policy/places.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static char *all_stages(Arena *arena)
{
    return path_join(arena, places_find(arena).data, "rehearsals");
}

char *stage_path(Arena *arena, const char *id, const char *name)
{
    const char *folder = link_resolve(arena, all_stages(arena));
    return path_normal(arena, arena_printf(arena, "%s/%s/%s", folder, id, name));
}

char *stage_old_name(Arena *arena, size_t index)
{
    return arena_printf(arena, "%zu.old", index);
}

int stage_lock(bool waits)
{
    AUTO_ARENA Arena arena = {0};
    return folder_lock(all_stages(&arena), waits ? LOCK_EX : LOCK_EX | LOCK_NB);
}

static bool is_id(const char *name)
{
    return text_is_made_of(name, "0123456789abcdef");
}

bool stage_is_unfinished(const char *id)
{
    AUTO_ARENA Arena arena = {0};
    return access(stage_path(&arena, STAGE_UNFINISHED, id), F_OK) == 0 || errno != ENOENT;
}

/* Without its manifest, what a kill leaves of it is swept. */
static bool erase(const char *id)
{
    AUTO_ARENA Arena arena = {0};
    (void)unlink(stage_path(&arena, id, "manifest"));
    return subtree_erase(stage_path(&arena, id, ""));
}

static void sweep(void)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int lock = stage_lock(false);
    AUTO_FOLDER DIR *stages = lock < 0 ? NULL : opendir(all_stages(&arena));
    FOLDER_EACH (entry, stages) {
        const char *id = entry->d_name;
        struct stat info;
        bool is_due = fstatat(lock, path_join(&arena, id, "manifest"), &info, 0) == 0
                          ? info.st_mtime + STAGE_SECONDS < time(NULL)
                          : errno == ENOENT;
        AUTO_CLOSE int unused =
            is_due && is_id(id) ? folder_lock(stage_path(&arena, id, ""), LOCK_EX | LOCK_NB) : -1;
        if (unused >= 0 && !stage_is_unfinished(id) && !stage_exists(id))
            (void)erase(id);
    }
    if (stages)
        (void)futimens(lock, NULL);
}

bool stage_tidy(void)
{
    enum { HOUR = 60 * 60 };
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    if (stat(all_stages(&arena), &info) < 0)
        return false;
    if (labs(time(NULL) - info.st_mtime) > HOUR)
        sweep();
    return folder_has(all_stages(&arena), STAGE_UNFINISHED);
}

bool stage_make(Arena *arena, const char *id, Stage *stage, Error *error)
{
    enum { TRIES = 8 };
    sweep();
    const char *folder = stage_path(arena, id, "");
    *stage = (Stage){folder, path_join(arena, folder, "store"), -1};
    /* Another's sweep may take it before it is locked. */
    for (int tries = 0; tries < TRIES && folder_make(folder, error); tries++) {
        fd_close(&stage->lock);
        stage->lock = folder_lock(folder, LOCK_EX);
        if (stage->lock >= 0 && mkdirat(stage->lock, "store", S_IRWXU) == 0)
            return true;
    }
    return error_set(error, "cannot make the folder %s: %m", folder);
}

void stage_close(Stage *stage)
{
    if (!stage->folder)
        return;
    if (!stage->is_kept)
        (void)erase(path_base(stage->folder));
    fd_close(&stage->lock);
    stage->folder = NULL;
}

const char *stage_digest(Arena *arena, const char *file)
{
    AUTO_CLOSE int fd = file_open_unnoticed(file);
    return fd < 0 ? NULL : digest_file(arena, fd);
}

const char *stage_fingerprint(Arena *arena, const char *file, const char *path)
{
    AUTO_CLOSE int fd = git_index_has_path(path) ? file_open_unnoticed(file) : -1;
    const char *digest = fd < 0 ? NULL : git_index_digest(arena, fd);
    return digest ? digest : stage_digest(arena, file);
}

static void code_content(Codec *codec, Content *content)
{
    CODEC_VALUE(codec, content->place);
    if (content->place == CONTENT_NONE)
        return;
    CODEC_VALUE(codec, content->mode);
    codec_text(codec, &content->file);
    codec_text(codec, &content->link);
    codec_text(codec, &content->digest);
    codec_info(codec, &content->info);
}

static void code_manifest(Codec *codec, Changes *changes)
{
    codec_version(codec);
    CODEC_EACH (change, codec, &changes->list) {
        codec_text(codec, &change->root);
        codec_text(codec, &change->path);
        codec_text(codec, &change->from);
        codec_text(codec, &change->last_path);
        code_content(codec, &change->before);
        code_content(codec, &change->after);
        code_content(codec, &change->linked);
        CODEC_VALUE(codec, change->kind);
        CODEC_VALUE(codec, change->in_place);
        CODEC_VALUE(codec, change->is_secret);
        CODEC_VALUE(codec, change->is_spared);
        CODEC_VALUE(codec, change->line);
    }
}

/* It may quote a real file. */
static void code_masked(Codec *codec, const char **text)
{
    const char *masked =
        !codec->reads && *text ? secrets_mask(codec->arena, bytes_of(*text)).data : NULL;
    codec_text(codec, codec->reads ? text : &masked);
}

static void code_lines(Codec *codec, Strings *lines)
{
    CODEC_EACH (line, codec, lines)
        code_masked(codec, line);
}

static void code_impact(Codec *codec, Impact *impact)
{
    CODEC_VALUE(codec, impact->form);
    CODEC_VALUE(codec, impact->is_cache);
    CODEC_VALUE(codec, impact->risk);
    CODEC_VALUE(codec, impact->is_generated);
    const char **texts[] = {&impact->loss, &impact->kept, &impact->acts, &impact->schemas[0],
                            &impact->schemas[1]};
    for (size_t at = 0; at < ARRAY_LEN(texts); at++)
        code_masked(codec, texts[at]);
    CODEC_EACH (table, codec, &impact->tables) {
        code_masked(codec, &table->name);
        code_masked(codec, &table->old_name);
        code_lines(codec, &table->columns_before);
        code_lines(codec, &table->columns_after);
        code_lines(codec, &table->sample);
        uint64_t *counts[] = {&table->rows_before, &table->rows_after, &table->added,
                              &table->changed, &table->lost};
        for (size_t at = 0; at < ARRAY_LEN(counts); at++)
            CODEC_VALUE(codec, *counts[at]);
    }
}

/* What a review shows of them. They cannot be worked out again once the files have changed. */
static void code_impacts(Codec *codec, Impacts *impacts, size_t count)
{
    if (codec->reads)
        *impacts = (Impacts){arena_alloc(codec->arena, count * sizeof(Impact))};
    for (size_t at = 0; at < count; at++)
        code_impact(codec, &impacts->of[at]);
    CODEC_EACH (repository, codec, &impacts->repositories) {
        codec_text(codec, &repository->path);
        code_masked(codec, &repository->loss);
        CODEC_VALUE(codec, repository->added.count);
        CODEC_VALUE(codec, repository->lost.count);
        code_lines(codec, &repository->added.newest);
        code_lines(codec, &repository->lost.newest);
        CODEC_EACH (ref, codec, &repository->refs) {
            code_masked(codec, &ref->name);
            codec_text(codec, &ref->before);
            codec_text(codec, &ref->after);
        }
    }
}

static bool store_from_memory(Arena *arena, Change *change, const char *file, Error *error)
{
    Content *after = &change->after;
    if (!file_create(file, after->bytes, S_IRWXU, error))
        return false;
    AUTO_CLOSE int real = change->in_place ? file_open_unnoticed(change->before.file) : -1;
    AUTO_CLOSE int copy = open(file, O_RDONLY | O_CLOEXEC);
    struct stat *info = ARENA_NEW(arena, struct stat);
    if (fstat(copy, info) < 0 || (real >= 0 && !copy_attributes(real, copy, "user.")))
        return error_set(error, "cannot write %s: %m", file);
    info->st_mode = after->mode;
    if (change->in_place) {
        info->st_uid = change->before.info->st_uid;
        info->st_gid = change->before.info->st_gid;
    }
    *after = (Content){CONTENT_ON_DISK, after->mode, .file = file,
                       .info = after->info ? after->info : info, .link = after->link};
    return true;
}

/* By it, a file is still known after something else has moved it and put it back. Without it, that
 * is a conflict: so it is worth no long wait. */
static void digest_old_bytes(Arena *arena, Change *change, off_t *allowance)
{
    enum { LARGEST = 4 << 20 };
    Content *before = &change->before;
    if (before->place != CONTENT_ON_DISK || !S_ISREG(before->mode) || change->is_secret ||
        *allowance < 0 || before->info->st_size > LARGEST ||
        text_equal(before->file, change->after.file))
        return;
    *allowance -= before->info->st_size + S_BLKSIZE * 8;
    const char *digest = stage_fingerprint(arena, before->file, before->file);
    struct stat now;
    if (lstat(before->file, &now) == 0 && !clock_compare(now.st_ctim, before->info->st_ctim))
        before->digest = digest;
}

static void drop_unneeded(const Stage *stage, const Map *needed)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_FOLDER DIR *store = opendir(stage->store);
    FOLDER_EACH (entry, store)
        if (!map_get(needed, bytes_of(entry->d_name)) &&
            unlinkat(dirfd(store), entry->d_name, 0) < 0)
            (void)subtree_erase(path_join(&arena, stage->store, entry->d_name));
}

bool stage_take_digests(const char *store, Changes *changes, Map *digests, Error *error)
{
    Arena *arena = changes->arena;
    off_t allowance = 32 << 20;
    VEC_EACH (change, &changes->list) {
        Content *after = &change->after;
        if (after->place == CONTENT_IN_MEMORY &&
            !store_from_memory(
                arena, change,
                arena_printf(arena, "%s/given-%td", store, change - changes->list.items), error))
            return false;
        digest_old_bytes(arena, change, &allowance);
        if (!S_ISREG(after->mode) || !path_within(after->file, store))
            continue;
        void **known = map_put(arena, digests, bytes_of(after->file + strlen(store) + 1));
        if (!*known && !(*known = (char *)stage_digest(arena, after->file)))
            return error_set(error, "cannot read the new bytes of %s: %m", change->path);
        after->digest = *known;
    }
    return true;
}

GitCall stage_git(Arena *arena, const char *id)
{
    return borrowed_call(arena, stage_path(arena, id, "git"));
}

/* Nothing is synced: after a power cut, the digests tell whether it is whole. */
bool stage_save(Stage *stage, Changes *changes, Impacts *impacts, const char **digest, Error *error)
{
    Arena *arena = changes->arena;
    Map digests = {0};
    if (!stage_take_digests(stage->store, changes, &digests, error))
        return false;
    drop_unneeded(stage, &digests);
    AUTO_CODEC Codec codec = {arena};
    code_manifest(&codec, changes);
    code_impacts(&codec, impacts, changes->list.len);
    *digest = digest_sha256(arena, buf_bytes(&codec.bytes));
    return file_create(path_join(arena, stage->folder, "manifest"), buf_bytes(&codec.bytes),
                       S_IRUSR | S_IWUSR, error);
}

bool stage_exists(const char *id)
{
    AUTO_ARENA Arena arena = {0};
    struct stat info;
    return is_id(id) && stat(stage_path(&arena, id, "manifest"), &info) == 0 &&
           info.st_mtime + STAGE_SECONDS >= time(NULL);
}

#define NOT_THOSE "its staged changes are not those of the receipt; rehearse it again"

bool stage_read(const char *id, const char *digest, Buf *manifest, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!stage_exists(id))
        return error_set(error,
                         "its changes have expired or were erased, as they are after %d days; "
                         "rehearse it again",
                         STAGE_DAYS);
    return file_read(stage_path(&arena, id, "manifest"), UINT32_MAX, manifest, error) &&
           (text_equal(digest_sha256(&arena, buf_bytes(manifest)), digest) ||
            error_set(error, NOT_THOSE));
}

bool stage_decode(const char *id, const Buf *manifest, Changes *changes, Impacts *impacts,
                  Error *error)
{
    Codec codec = {changes->arena, .reads = true, *manifest};
    changes->git = stage_git(changes->arena, id);
    code_manifest(&codec, changes);
    if (impacts)
        code_impacts(&codec, impacts, changes->list.len);
    return !codec.failed || error_set(error, NOT_THOSE);
}

bool stage_load(const char *id, const char *digest, Changes *changes, Impacts *impacts,
                Error *error)
{
    AUTO_BUF Buf manifest = {0};
    return stage_read(id, digest, &manifest, error) &&
           stage_decode(id, &manifest, changes, impacts, error);
}

void stage_find_old_bytes(const char *id, Changes *changes, size_t first, size_t count)
{
    Arena *arena = changes->arena;
    const char *held = stage_path(arena, id, "held");
    for (size_t at = first; at < first + count; at++) {
        const char *old = path_join(arena, held, stage_old_name(arena, at));
        if (faccessat(AT_FDCWD, old, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            changes->list.items[at].before.file = old;
    }
}

bool stage_erase(const char *id, Error *error)
{
    AUTO_CLOSE int lock = stage_lock(true);
    if (!is_id(id) || (lock < 0 && errno == ENOENT))
        return true;
    if (lock >= 0 && stage_is_unfinished(id))
        return error_set(error, "an apply or undo of %s is unfinished, and needs its files", id);
    return (lock >= 0 && erase(id)) ||
           error_set(error, "cannot erase the staged files of %s: %m", id);
}

static bool add_size(const char *name, const struct stat *info, void *context)
{
    StageUsage *usage = context;
    usage->count += is_id(name);
    usage->bytes += (uint64_t)info->st_blocks * S_BLKSIZE;
    return true;
}

StageUsage stage_usage(void)
{
    AUTO_ARENA Arena arena = {0};
    StageUsage usage = {0};
    sweep();
    (void)subtree_walk(link_resolve(&arena, all_stages(&arena)), add_size, &usage);
    return usage;
}
