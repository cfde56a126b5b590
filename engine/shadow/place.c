#include "engine/shadow/place.h"

#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <unistd.h>

typedef struct {
    Shadow *shadow;
    Call *call;
    Place place;
    Node *way;           /* the last one before the walk went outside */
    bool by_secret_link; /* a link such as .env makes the file behind it a secret */
} Walk;

static void arrive(Walk *walk, Node *node)
{
    Place *place = &walk->place;
    *place =
        (Place){.node = node, .wants_folder = place->wants_folder, .is_native = place->is_native};
}

/* A link of /proc leads straight to its file, whatever that is called by now. */
static bool jump(Walk *walk, const char *link)
{
    struct stat info;
    Node *node = stat(link, &info) == 0 ? tree_identify(walk->shadow, &info) : NULL;
    if (!node)
        return false;
    arrive(walk, node);
    walk->place.through = link;
    walk->place.is_native &=
        node->origin && info.st_ino == node->info.st_ino && info.st_dev == node->info.st_dev;
    return true;
}

/* Outside, one lookup can spare one for each part. */
static bool has_no_link(Walk *walk, const char *rest, bool follow)
{
    if (!rest || !strchr(rest, '/') || strstr(rest, ".."))
        return false;
    const char *path = arena_printf(&walk->call->arena, "%s/%s", walk->place.outside, rest);
    AUTO_CLOSE int fd = file_open_resolving(AT_FDCWD, path, O_PATH | (follow ? 0 : O_NOFOLLOW),
                                            RESOLVE_NO_SYMLINKS);
    return fd >= 0 || errno == ENOENT;
}

/* Each step gives the text of a link that is to be walked in its place, or NULL. */
static const char *step_outside(Walk *walk, const char *name, bool follow)
{
    Place *place = &walk->place;
    Arena *arena = &walk->call->arena;
    const char *folder = place->outside;
    if (text_equal(name, ".") || text_equal(name, "..")) {
        place->outside = name[1] ? path_folder(arena, folder) : folder;
        if (text_equal(place->outside, walk->way->origin))
            arrive(walk, walk->way);
        return NULL;
    }
    if (follow && text_equal(folder, "/proc") && text_is_among(name, "self thread-self"))
        name = arena_printf(arena, "%d", walk->call->notice.thread);
    place->outside = path_join(arena, folder, name);
    const char *text = follow ? file_read_link(arena, AT_FDCWD, place->outside) : NULL;
    pid_t process;
    if (text && target_proc_entry(place->outside, &process) &&
        (!sandbox_holds(walk->call->sandbox, process) || jump(walk, place->outside) ||
         *text != '/' || text_ends(text, " (deleted)")))
        return NULL;
    if (text)
        place->outside = folder;
    if (text && text_equal(folder, walk->way->origin))
        arrive(walk, walk->way);
    return text;
}

static const char *step(Walk *walk, const char *name, bool follow)
{
    Place *place = &walk->place;
    Node *folder = place->node;
    if (place->outside)
        return step_outside(walk, name, follow);
    place->cause = !folder                          ? ENOENT
                   : !S_ISDIR(folder->info.st_mode) ? ENOTDIR
                   : strlen(name) > NAME_MAX        ? ENAMETOOLONG
                   : folder->is_way                 ? 0
                                                    : tree_denies(walk->shadow, folder, X_OK);
    if (place->cause)
        return NULL;
    if (text_equal(name, ".") || text_equal(name, "..")) {
        place->is_native &= !name[1] || (!folder->is_moved && folder->origin);
        arrive(walk, name[1] && folder->folder ? folder->folder : folder);
        place->dots = name;
        return NULL;
    }
    Entry *entry = tree_entry(walk->shadow, folder, name);
    if (!entry && !(place->cause = errno)) {
        walk->way = folder;
        arrive(walk, NULL);
        place->outside = folder->origin;
        return step_outside(walk, name, follow);
    }
    if (!entry)
        return NULL;
    place->is_native &= entry->now == entry->was && entry->now && entry->now->origin;
    if (follow && entry->now && entry->now->link) {
        walk->by_secret_link |= tree_is_secret(walk->shadow, entry->now);
        return entry->now->link;
    }
    arrive(walk, entry->now);
    place->folder = folder;
    place->entry = entry;
    return NULL;
}

static void walk_path(Walk *walk, const char *path, bool follow)
{
    Arena *arena = &walk->call->arena;
    Place *place = &walk->place;
    char *rest = arena_strdup(arena, path);
    if (*rest == '/')
        arrive(walk, walk->shadow->top);
    int links = 0;
    bool is_linkless = false;
    for (const char *name; !place->cause && (name = strsep(&rest, "/"));) {
        if (!*name)
            continue;
        bool is_last = !rest || !rest[strspn(rest, "/")];
        bool wants_folder = is_last && rest;
        bool was_outside = place->outside;
        const char *link = step(walk, name, !is_linkless && (follow || !is_last));
        if (!link && !was_outside && place->outside)
            is_linkless = has_no_link(walk, rest, follow);
        place->wants_folder = wants_folder;
        if (!link)
            continue;
        rest = arena_printf(arena, rest ? "%s/%s" : "%s", link, rest);
        if (*link == '/')
            arrive(walk, walk->shadow->top);
        if (++links > MOST_LINKS)
            place->cause = ELOOP;
    }
}

static bool is_any_entering(const Sandbox *sandbox)
{
    VEC_EACH (thread, &sandbox->threads)
        if (thread->known.is_entering)
            return true;
    return false;
}

static void start_at(Walk *walk, int folder)
{
    Arena *arena = &walk->call->arena;
    pid_t thread = walk->call->notice.thread;
    Tracee *caller = folder == AT_FDCWD ? sandbox_thread(walk->call->sandbox, thread) : NULL;
    if (caller && caller->known.folder) {
        walk->place = (Place){.node = caller->known.folder, .is_native = caller->known.is_native};
        return;
    }
    const char *link = folder == AT_FDCWD ? arena_printf(arena, "/proc/%d/cwd", thread)
                                          : arena_printf(arena, "/proc/%d/fd/%d", thread, folder);
    if (jump(walk, link)) {
        if (caller && !is_any_entering(walk->call->sandbox)) {
            caller->known.folder = walk->place.node;
            caller->known.is_native = walk->place.is_native;
        }
        return;
    }
    const char *text = file_read_link(arena, AT_FDCWD, link);
    if (!text)
        walk->place.cause = EBADF;
    else if (*text == '/' && !text_ends(text, " (deleted)"))
        walk_path(walk, text, false);
    else
        walk->place.outside = link;
}

Place place_find(Shadow *shadow, Call *call, int folder, const char *path, bool follow)
{
    Walk walk = {shadow, call, {.is_native = true}, shadow->top};
    if (strlen(path) >= PATH_MAX)
        return (Place){ENAMETOOLONG};
    if (*path != '/')
        start_at(&walk, folder);
    if (!walk.place.cause)
        walk_path(&walk, path, follow);
    if (walk.place.cause)
        return (Place){walk.place.cause};
    if (walk.by_secret_link && walk.place.node && walk.place.node->origin &&
        S_ISREG(walk.place.node->info.st_mode))
        walk.place.node->is_secret = true;
    if (walk.place.node && walk.place.node->is_way)
        walk.place.outside = walk.place.node->origin;
    return walk.place;
}

Place place_of_call(Shadow *shadow, Call *call, bool second)
{
    const WatchedCall *row = call->row;
    const char *path = call_given(call, second);
    if (!path)
        return (Place){errno};
    int folder = call_folder(call, second);
    bool is_passed = call_argument(call, second ? row->path2 : row->path);
    bool means_itself = !second && row->kind != CALL_OPEN &&
                        (is_passed ? (call->flags & AT_EMPTY_PATH) || row->kind == CALL_READ_LINK
                                   : folder != AT_FDCWD);
    if (!*path && !means_itself)
        return (Place){is_passed ? ENOENT : EFAULT};
    bool creates = row->kind == CALL_CREAT || (row->kind == CALL_OPEN && (call->flags & O_CREAT));
    return place_find(shadow, call, folder, path,
                      call_follows(call, second, path) && !(creates && text_ends(path, "/")));
}
