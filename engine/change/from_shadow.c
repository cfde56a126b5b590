#include "engine/change/from_shadow.h"

#include "engine/base/clock.h"
#include "engine/base/copy.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/shadow/contents.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* A name whose file is another, or is changed. */
typedef struct Slot {
    const char *root, *old_path, *path; /* in the real folders, and in the view */
    Node *was, *now;
    bool stays;        /* `now` is `was`, or is a new folder that `was` can serve as */
    struct Slot *came; /* the slot that `now` was moved from */
    bool went;         /* `was` is another slot's `came` */
    struct Slot *next; /* the next that `was` has left */
} Slot;

typedef struct {
    Arena arena;
    Shadow *shadow;
    const char *root;
    Map names;      /* by node: how many the view has for it in the rehearsed folders */
    Map departures; /* by node: the first slot that it has left */
    VEC(Slot *) slots;
} Comparing;

static void **entry_for(Comparing *comparing, Map *map, const Node *node)
{
    return map_put(&comparing->arena, map,
                   arena_bytes(&comparing->arena, (Bytes){(const char *)&node, sizeof(Node *)}));
}

static uintptr_t names_of(const Comparing *comparing, const Node *node)
{
    return (uintptr_t)map_get(&comparing->names, (Bytes){(const char *)&node, sizeof(Node *)});
}

static bool is_folder(const Node *node)
{
    return node && S_ISDIR(node->info.st_mode);
}

static bool is_touched(const Node *node)
{
    return !node->origin || node->seen || (node->stored && S_ISREG(node->info.st_mode));
}

static bool has_new_info(const Node *node)
{
    const struct stat *seen = tree_seen(node), *now = &node->info;
    return seen->st_mode != now->st_mode || seen->st_gid != now->st_gid || node->has_new_time;
}

/* With `loads`, every real name becomes known. A path cannot be longer than the kernel takes. */
static void count_names(Comparing *comparing, Node *folder, size_t length, bool loads)
{
    if (loads && !folder->is_own)
        (void)tree_load(comparing->shadow, folder);
    for (Entry *entry = folder->first; entry; entry = entry->next) {
        Node *node = entry->now;
        if (!node || node->is_private)
            continue;
        if (length + strlen(entry->name) + 1 >= PATH_MAX) {
            tree_tell(comparing->shadow, SHADOW_INEXACT, folder,
                      "holds a path that is too long to be applied");
            entry->now = entry->was = NULL;
            continue;
        }
        if (is_touched(node)) {
            void **count = entry_for(comparing, &comparing->names, node);
            *count = (void *)((uintptr_t)*count + 1); // NOLINT(performance-no-int-to-ptr)
        }
        if (is_folder(node))
            count_names(comparing, node, length + strlen(entry->name) + 1, loads);
    }
}

/* A file that changed did so under each of its names. The code may not have met them all, and may
 * have removed those that it met. */
static bool lacks_names(const Shadow *shadow)
{
    for (size_t at = 0; at < shadow->by_identity.capacity; at++) {
        const Node *node = shadow->by_identity.slots[at].value;
        if (node && node->origin && !is_folder(node) &&
            node->real_names < tree_seen(node)->st_nlink && (node->stored || has_new_info(node)))
            return true;
    }
    return false;
}

static void compare(Comparing *comparing, Node *now, Node *base, const char *path);

static void compare_name(Comparing *comparing, Slot slot)
{
    Node *was = slot.was, *now = slot.now;
    bool was_is_gone = was && was != now && !names_of(comparing, was);
    slot.stays = was == now || (is_folder(now) && !now->origin && is_folder(was) && was_is_gone);
    if (was != now || is_touched(now)) {
        Slot *kept = ARENA_COPY(&comparing->arena, &slot);
        VEC_PUSH(&comparing->arena, &comparing->slots, kept);
        void **first =
            was && !slot.stays ? entry_for(comparing, &comparing->departures, was) : NULL;
        if (first) {
            kept->next = *first;
            *first = kept;
        }
    }
    if (is_folder(was) && was_is_gone && !slot.stays)
        compare(comparing, NULL, was, slot.path);
    if (is_folder(now))
        compare(comparing, now, slot.stays ? was : now->origin ? now : NULL, slot.path);
}

static const Entry *entry_of(const Node *folder, const char *name)
{
    static const Entry none = {0};
    const Entry *entry = folder ? map_get(&folder->entries, bytes_of(name)) : NULL;
    return entry ? entry : &none;
}

/* `base` is the real folder that is to lie at `path`. Either may be NULL. */
static void compare(Comparing *comparing, Node *now, Node *base, const char *path)
{
    Arena *arena = &comparing->arena;
    if (base && base != now)
        (void)tree_load(comparing->shadow, base);
    Node *sides[] = {base, now == base ? NULL : now};
    for (size_t side = 0; side < ARRAY_LEN(sides); side++)
        for (const Entry *entry = sides[side] ? sides[side]->first : NULL; entry;
             entry = entry->next) {
            Node *old = entry_of(base, entry->name)->was, *new = entry_of(now, entry->name)->now;
            if ((side && entry_of(base, entry->name)->name) || (old && old->is_private) ||
                (old == new && (!old || !(is_folder(old) || is_touched(old)))))
                continue;
            compare_name(comparing,
                         (Slot){comparing->root,
                                base && old ? path_join(arena, base->origin, entry->name) : NULL,
                                path_join(arena, path, entry->name), old, new});
        }
}

static Content content_of(Arena *arena, const Node *node, struct stat info, const char *file)
{
    return (Content){CONTENT_ON_DISK, info.st_mode, .file = arena_strdup(arena, file),
                     .link = arena_strdup(arena, node->link), .info = ARENA_COPY(arena, &info)};
}

static bool has_same_bytes(Shadow *shadow, Node *real, const Node *node, const struct stat *info)
{
    if (!S_ISREG(info->st_mode) || !node->stored)
        return node == real || text_equal(real->link, node->link);
    if (info->st_size != tree_seen(real)->st_size || node->has_new_attributes ||
        tree_is_secret(shadow, real))
        return false;
    AUTO_CLOSE int old = file_open_unnoticed(real->origin);
    AUTO_CLOSE int new = open(node->stored, O_RDONLY | O_CLOEXEC);
    return copy_is_same(old, new);
}

static void tell_of_inexact(Shadow *shadow, const Node *node, bool is_rewritten)
{
    const char *what = NULL;
    if (!is_folder(node) && node->real_names < tree_seen(node)->st_nlink)
        what = "has another name outside, by which a real run would change it too";
    else if (is_rewritten && node->is_stale)
        what = "was written while a process was reading it, which went on with the old bytes";
    else if (is_rewritten && node->info.st_uid != shadow->user && shadow->user)
        what = "is another user's, and will be yours once it is replaced";
    else if (is_rewritten && shadow->user && node->info.st_gid != shadow->group &&
             !group_member(node->info.st_gid))
        what = "has a group that you are not in, and will have yours once it is replaced";
    if (what)
        tree_tell(shadow, SHADOW_INEXACT, node, what);
}

/* `real` is the file whose bytes it may still have, and `old_path` where that lies. */
static void describe_after(Changes *changes, Comparing *comparing, const Slot *slot, Node *real,
                           const char *old_path, Change *change)
{
    Shadow *shadow = comparing->shadow;
    Node *node = slot->now;
    struct stat info = *contents_stat(shadow, &(Place){.node = node});
    /* A new file that equals the old one is no change, unless other names are involved. */
    bool is_same = real &&
                   (real == node || is_folder(node) ||
                    (info.st_nlink == 1 && tree_seen(real)->st_nlink == 1)) &&
                   has_same_bytes(shadow, real, node, &info);
    if (is_folder(node) && !node->has_new_time && real)
        info.st_mtim = tree_seen(real)->st_mtim;
    change->after = content_of(changes->arena, node, info, is_same ? old_path : node->stored);
    change->in_place = node->origin && !is_same;
    change->line = node->line;
    if (node->origin && (!is_same || has_new_info(node)))
        tell_of_inexact(shadow, node, !is_same);
}

static bool differs(const struct stat *a, const struct stat *b)
{
    return a->st_mode != b->st_mode || a->st_gid != b->st_gid ||
           clock_compare(a->st_mtim, b->st_mtim);
}

static Change begin(Changes *changes, Comparing *comparing, const Slot *slot, const Slot *old)
{
    Arena *arena = changes->arena;
    Change change = {slot->root, arena_strdup(arena, path_from(slot->path, slot->root)),
                     .kind = CHANGE_ADDED};
    change.from = old ? arena_strdup(arena, path_from(old->old_path, slot->root)) : change.path;
    if (old) {
        change.before = content_of(arena, old->was, *tree_seen(old->was), old->old_path);
        change.is_secret = !old->was->link && tree_is_secret(comparing->shadow, old->was);
    }
    return change;
}

static void describe(Changes *changes, Comparing *comparing, const Slot *slot)
{
    Node *was = slot->was, *now = slot->now;
    bool is_replaced = was && now && !slot->went && !now->origin && !is_folder(now) &&
                       !((was->info.st_mode ^ now->info.st_mode) & S_IFMT);
    if (was && !slot->stays && !slot->went && !is_replaced) {
        Change removal = begin(changes, comparing, slot, slot);
        removal.kind = CHANGE_REMOVED;
        removal.path = removal.from;
        removal.line = was->line;
        removal.last_path = was->is_moved ? tree_path(changes->arena, was) : NULL;
        VEC_PUSH(changes->arena, &changes->list, removal);
    }
    if (!now)
        return;
    const Slot *old = was && (slot->stays || is_replaced) ? slot : slot->came;
    Change change = begin(changes, comparing, slot, old);
    /* Another name for a real file. */
    Node *real = old ? old->was : now->origin ? now : NULL;
    describe_after(changes, comparing, slot, real, old ? old->old_path : now->origin, &change);
    change.is_secret |= now->origin && !now->link && tree_is_secret(comparing->shadow, now);
    if (old)
        change.kind = old != slot                                         ? CHANGE_RENAMED
                      : text_equal(change.after.file, change.before.file) ? CHANGE_MODE
                                                                          : CHANGE_CHANGED;
    else if (real)
        change.linked = content_of(changes->arena, real, *tree_seen(real), real->origin);
    if (change.kind != CHANGE_MODE || differs(change.before.info, change.after.info))
        VEC_PUSH(changes->arena, &changes->list, change);
}

void changes_from_shadow(Changes *changes, Shadow *shadow)
{
    Comparing comparing = {.shadow = shadow};
    bool loads = lacks_names(shadow);
    VEC_EACH (root, &shadow->roots)
        count_names(&comparing, *root, strlen((*root)->origin), loads);
    VEC_EACH (root, &shadow->roots) {
        comparing.root = arena_strdup(changes->arena, (*root)->origin);
        compare_name(&comparing,
                     (Slot){comparing.root, comparing.root, comparing.root, *root, *root});
    }
    VEC_EACH (each, &comparing.slots) {
        Slot *slot = *each;
        void **first = slot->now && slot->now->origin && !slot->stays
                           ? entry_for(&comparing, &comparing.departures, slot->now)
                           : NULL;
        if (first && (slot->came = *first)) {
            slot->came->went = true;
            *first = slot->came->next;
        }
    }
    VEC_EACH (slot, &comparing.slots)
        describe(changes, &comparing, *slot);
    arena_free(&comparing.arena);
}
