/* Finds a call's file. The witness could follow links that the caller cannot, those of /proc into
 * other processes, so it leaves no link to the kernel. */
#include "engine/sandbox/call.h"
#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_GIVEN = 4 * PATH_MAX }; /* an observer may take longer ones as messages */

uint64_t call_argument(const Call *call, unsigned position)
{
    return notice_argument(&call->notice, position);
}

void call_refused(Call *call, RuleId rule, const char *act, const char *target)
{
    if (call->sandbox->started && call->sandbox->observer->refused)
        call->sandbox->observer->refused(call, rule, act, target);
}

char *call_given(Call *call, bool second)
{
    uint64_t address = call_argument(call, second ? call->row->path2 : call->row->path);
    AUTO_BUF Buf text = {0};
    if (!call->given[second] &&
        (!address || memory_read_text(call->notice.thread, address, LONGEST_GIVEN, &text)))
        call->given[second] = arena_strdup(&call->arena, buf_text(&text));
    return call->given[second];
}

const char *target_proc_entry(const char *path, pid_t *process)
{
    if (!text_starts(path, "/proc/") || !isdigit((unsigned char)path[strlen("/proc/")]))
        return NULL;
    char *end = NULL;
    *process = (pid_t)strtol(path + strlen("/proc/"), &end, 10);
    return end + (*end == '/');
}

/* What /proc shows for a pipe, a socket or a memory file is a label, not a path. */
static bool is_label(const char *text)
{
    return text[0] != '/' || text_starts(text, "/memfd:");
}

typedef struct {
    Call *call;
    Target *target; /* its `fd` is where the walk stands. Once that is lost, only names go on */
    Buf path;
} Walk;

static void arrive(Walk *walk, int fd)
{
    if (fd < 0 && walk->target->fd >= 0)
        walk->target->cause = errno;
    fd_close(&walk->target->fd);
    walk->target->fd = fd;
    walk->target->is_nameless = false;
}

static int step(const Walk *walk, const char *name, int flags)
{
    return walk->target->fd < 0 ? -1 : openat(walk->target->fd, name, O_PATH | O_CLOEXEC | flags);
}

static void restart_at(Walk *walk, const char *path)
{
    buf_resize(&walk->path, 0);
    buf_add_text(&walk->path, path[1] ? path : "");
}

/* A link of a process leads straight to its file, whatever its text says. */
static void jump(Walk *walk, pid_t process, const char *name, const char *text)
{
    bool is_own = sandbox_holds(walk->call->sandbox, process);
    errno = EACCES;
    arrive(walk, is_own ? step(walk, name, 0) : -1);
    walk->target->is_nameless = is_label(text);
    if (!is_label(text))
        restart_at(walk, text);
}

/* To the witness these two would mean the witness. */
static const char *as_meant(const Walk *walk, const char *name)
{
    Call *call = walk->call;
    if (!text_equal(walk->path.data, "/proc") || !text_is_among(name, "self thread-self"))
        return name;
    const char *group =
        *name == 's' ? proc_field(&call->arena, call->notice.thread, "status", "\nTgid:") : NULL;
    return arena_printf(&call->arena, "%ld", group ? strtol(group, NULL, 10) : call->notice.thread);
}

/* Takes one step. Returns the text of a link that is to be walked in its place, or NULL. */
static const char *enter(Walk *walk, const char *name, bool follow)
{
    Call *call = walk->call;
    name = as_meant(walk, name);
    buf_printf(&walk->path, "/%s", name);
    if (call->sandbox->observer->visit)
        call->sandbox->observer->visit(call->context, walk->path.data);
    const char *text = follow && walk->target->fd >= 0
                           ? file_read_link(&call->arena, walk->target->fd, name)
                           : NULL;
    pid_t process;
    if (!text) {
        arrive(walk, step(walk, name, O_NOFOLLOW));
    } else if (target_proc_entry(walk->path.data, &process)) {
        jump(walk, process, name, text);
    } else if (*text == '/') {
        restart_at(walk, "/");
        arrive(walk, step(walk, "/", 0));
        return text;
    } else {
        link_step_back(&walk->path);
        return text;
    }
    return NULL;
}

static void walk_path(Call *call, Target *target, const char *folder, const char *path, bool follow)
{
    Walk walk = {call, target};
    buf_reserve(&walk.path, 1);
    restart_at(&walk, folder);
    char *rest = arena_strdup(&call->arena, path);
    int links = 0;
    for (const char *part; (part = strsep(&rest, "/"));) {
        bool is_last = !rest || !rest[strspn(rest, "/")];
        const char *link = NULL;
        if (text_equal(part, ".."))
            link_step_back(&walk.path);
        if (text_equal(part, ".") || text_equal(part, ".."))
            arrive(&walk, step(&walk, part, 0));
        else if (*part)
            link = enter(&walk, part, follow || !is_last);
        if (link && ++links > MOST_LINKS) {
            errno = ELOOP;
            arrive(&walk, -1);
        } else if (link) {
            rest = arena_printf(&call->arena, rest ? "%s/%s" : "%s", link, rest);
        }
    }
    target->path = arena_strdup(&call->arena, walk.path.size ? walk.path.data : "/");
    buf_free(&walk.path);
}

/* One lookup in place of one for each part. Past a missing part, only .. could lead to a link. */
static bool find_plainly(Call *call, Target *target, const char *path, bool follow)
{
    if (call->sandbox->observer->visit &&
        (strstr(path, "..") || path_within(target->spelled, call->plan->folder)))
        return false;
    int fd = file_open_resolving(*path == '/' ? AT_FDCWD : target->fd, path,
                                 O_PATH | (follow ? 0 : O_NOFOLLOW), RESOLVE_NO_SYMLINKS);
    if (fd < 0 && errno != ENOENT)
        return false;
    fd_close(&target->fd);
    target->fd = fd;
    target->cause = ENOENT;
    target->path = target->spelled;
    return true;
}

/* Leaves the folder's descriptor in the target. */
static const char *open_start(Call *call, int folder, Target *target)
{
    pid_t thread = call->notice.thread;
    const char *link = folder == AT_FDCWD
                           ? arena_printf(&call->arena, "/proc/%d/cwd", thread)
                           : arena_printf(&call->arena, "/proc/%d/fd/%d", thread, folder);
    target->fd = open(link, O_PATH | O_CLOEXEC);
    const char *text = target->fd < 0 ? NULL : fd_real_path(&call->arena, target->fd);
    if (!text) {
        errno = errno == ENOENT ? EBADF : EPERM;
        fd_close(&target->fd);
        return NULL;
    }
    target->is_nameless = is_label(text);
    return target->is_nameless ? link : text;
}

static const Target *find(Call *call, Target *target, int folder, const char *path, bool follow)
{
    *target = (Target){.fd = -1};
    errno = ENAMETOOLONG;
    const char *start = strlen(path) >= PATH_MAX ? NULL
                        : *path == '/'           ? "/"
                                                 : open_start(call, folder, target);
    if (!start)
        return NULL;
    target->spelled = path_normal(&call->arena, path_join(&call->arena, start, path));
    if (!*path) {
        target->path = target->spelled;
    } else if (!find_plainly(call, target, path, follow)) {
        if (*path == '/' && (target->fd = open("/", O_PATH | O_CLOEXEC)) < 0)
            target->cause = errno;
        walk_path(call, target, start, path, follow);
    }
    if (target->fd >= 0 && fstat(target->fd, &target->info) < 0) {
        target->cause = errno;
        fd_close(&target->fd);
    } else if (target->fd >= 0 && text_ends(path, "/") && !S_ISDIR(target->info.st_mode)) {
        target->cause = ENOTDIR;
        fd_close(&target->fd);
    }
    return target;
}

static bool is_open(const Call *call)
{
    CallKind kind = call->row->kind;
    return kind == CALL_OPEN || kind == CALL_CREAT || kind == CALL_OPENAT2;
}

int call_folder(const Call *call, bool second)
{
    unsigned position = second ? call->row->folder2 : call->row->folder;
    return position ? (int)call_argument(call, position) : AT_FDCWD;
}

void call_aim(Call *call, bool second, const char *path)
{
    call->given[second] = arena_strdup(&call->arena, path);
    call->is_aimed[second] = true;
    if (call->targets[second].path)
        fd_close(&call->targets[second].fd);
    call->targets[second] = (Target){0};
}

/* Those that change a name never do. */
bool call_follows(const Call *call, bool second, const char *path)
{
    CallKind kind = call->row->kind;
    if (second || kind == CALL_MAKE || kind == CALL_REMOVE || kind == CALL_RENAME)
        return false;
    if (text_ends(path, "/"))
        return true;
    if (kind == CALL_LINK)
        return call->flags & AT_SYMLINK_FOLLOW;
    if (is_open(call))
        return !(call->flags & O_NOFOLLOW) && (~call->flags & (O_CREAT | O_EXCL));
    return !call->row->no_follow && !(call->flags & AT_SYMLINK_NOFOLLOW);
}

const Target *call_target(Call *call, bool second)
{
    const WatchedCall *row = call->row;
    if (call->targets[second].path)
        return &call->targets[second];
    const char *path = call_given(call, second);
    if (!path)
        return NULL;
    int folder = call_folder(call, second);
    bool is_passed = call_argument(call, second ? row->path2 : row->path);
    bool names_folder = is_passed ? call->flags & AT_EMPTY_PATH : folder != AT_FDCWD;
    if (!*path && (!names_folder || is_open(call))) {
        errno = ENOENT;
        return NULL;
    }
    return find(call, &call->targets[second], folder, path, call_follows(call, second, path));
}

const Target *call_target_named(Call *call, const char *path, bool follow)
{
    path = call->is_aimed[0] ? call->given[0] : path;
    return call->targets[0].path ? call->targets
                                 : find(call, call->targets, AT_FDCWD, path, follow);
}
