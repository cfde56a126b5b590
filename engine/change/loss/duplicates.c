#include "engine/change/loss/duplicates.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/loss/caches.h"
#include "engine/change/loss/loaded.h"
#include "engine/change/loss/tally.h"
#include "engine/policy/own_files.h"
#include "engine/policy/secrets/secrets.h"

static void **entry_for(Duplicates *copies, Map *map, uint64_t number)
{
    Arena *arena = copies->future->arena;
    return map_put(arena, map, arena_bytes(arena, (Bytes){(const char *)&number, sizeof number}));
}

static bool has(const Map *map, uint64_t number)
{
    return map_get(map, (Bytes){(const char *)&number, sizeof number});
}

/* Of a large file, by a few places in it. */
static uint64_t print_of(Bytes bytes)
{
    enum { PIECES = 4, PIECE = 16384 };
    if (bytes.size <= (size_t)PIECES * PIECE)
        return tally_hash(bytes);
    uint64_t print = bytes.size;
    for (size_t piece = 0; piece < PIECES; piece++)
        print = tally_mix(
            print,
            tally_hash((Bytes){bytes.data + (bytes.size - PIECE) * piece / (PIECES - 1), PIECE}));
    return print;
}

/* Nothing is read until a file of the same size turns up. */
void duplicates_want(Duplicates *copies, Copy *copy)
{
    void **first = entry_for(copies, &copies->sizes, content_size(copy->of));
    copy->next = *first;
    *first = copy;
    copies->untouched += !!(copy->places & COPY_UNTOUCHED);
    if (copy->of.info)
        *entry_for(copies, &copies->inodes, copy->of.info->st_ino) = copy;
}

static void take_prints(Duplicates *copies, uint64_t size)
{
    static Copy taken;
    void **first = entry_for(copies, &copies->sizes, size);
    Copy *next = *first;
    *first = &taken;
    for (Copy *copy; (copy = next) && copy != &taken;) {
        AUTO_LOADED Loaded loaded = loaded_of(copy->of);
        void **alike = entry_for(copies, &copies->wanted, print_of(loaded.bytes));
        next = copy->next;
        copy->next = *alike;
        *alike = copy;
    }
}

void duplicates_offer(Duplicates *copies, CopyPlace place, Content content, const char *name)
{
    uint64_t size = copies->sizes.len ? content_size(content) : 0;
    if (!size || !has(&copies->sizes, size))
        return;
    take_prints(copies, size);
    AUTO_LOADED Loaded offered = loaded_of(content);
    Copy **link = (Copy **)entry_for(copies, &copies->wanted, print_of(offered.bytes));
    for (Copy *copy; offered.was_read && (copy = *link);) {
        AUTO_LOADED Loaded wanted = loaded_of(copy->places & place ? copy->of : (Content){0});
        if (!wanted.was_read || !bytes_equal(wanted.bytes, offered.bytes)) {
            link = &copy->next;
            continue;
        }
        copy->found = arena_strdup(copies->future->arena, name);
        copies->untouched -= !!(copy->places & COPY_UNTOUCHED);
        *link = copy->next;
    }
}

typedef struct {
    Duplicates *copies;
    OwnFiles own;
    const char *root;
} CopySearch;

/* A file with several names may be a secret by another. */
static bool visit(void *context, const char *path, Content content, const Change *change)
{
    CopySearch *search = context;
    Duplicates *copies = search->copies;
    struct stat info;
    if (!copies->untouched || !copies->entries_left)
        return false;
    copies->entries_left--;
    if (S_ISDIR(content.mode))
        return !text_equal(path_base(path), ".git") && !own_files_holds(&search->own, path) &&
               !caches_of_folder(path, content.file);
    if (change || !S_ISREG(content.mode) || lstat(content.file, &info) < 0 ||
        !has(&copies->sizes, (uint64_t)info.st_size) ||
        (info.st_nlink > 1 && !has(&copies->inodes, info.st_ino)) || caches_is_file(path) ||
        secrets_is_path(content.file, &copies->policy->secret_paths))
        return false;
    content.info = &info;
    duplicates_offer(copies, COPY_UNTOUCHED, content, path + strlen(search->root) + 1);
    return false;
}

void duplicates_search(Duplicates *copies, size_t most_entries)
{
    if (!copies->untouched)
        return;
    CopySearch search = {copies, own_files_make(copies->future->arena, copies->policy)};
    copies->entries_left = most_entries;
    VEC_EACH (folder, copies->folders)
        future_walk(copies->future, search.root = *folder, visit, &search);
}
