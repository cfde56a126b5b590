#include "engine/command/own_tmp.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/sandbox/address.h"
#include "engine/sandbox/redirect.h"
#include "engine/sandbox/trace.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_HOPS = 8 };

bool own_tmp_plan(Arena *arena, const Scratch *scratch, Plan *plan, Error *error)
{
    const struct {
        const char *real, *name, **own;
    } places[] = {{"/tmp", "tmp", &plan->own_tmp}, {"/dev/shm", "shm", &plan->shared_memory}};
    for (size_t at = 0; at < ARRAY_LEN(places) && !plan_is_writable(plan, scratch->root); at++) {
        if (plan_is_writable(plan, places[at].real))
            continue;
        const char *own = *places[at].own = path_join(arena, scratch->root, places[at].name);
        if (mkdir(own, S_IRWXU) < 0)
            return error_set(error, "cannot make %s: %m", own);
    }
    if (plan->own_tmp)
        VEC_PUSH(arena, &plan->writable, plan->own_tmp);
    return true;
}

void own_tmp_plan_apart(Arena *arena, Scratch *apart, Plan *plan)
{
    const char *folder = plan_is_writable(plan, "/tmp") ? "/dev/shm" : "/tmp";
    AUTO_ERROR Error does_without = {0};
    if (!plan_is_writable(plan, folder) && scratch_make_in(arena, folder, apart, &does_without))
        (void)own_tmp_plan(arena, apart, plan, &does_without);
}

static bool has(Call *call, const char *folder, const char *name)
{
    return lstat(path_join(&call->arena, folder, name), &(struct stat){0}) == 0;
}

/* Where a path is to be found instead, or NULL. Its first name under either folder decides. Java
 * does without its statistics, which are not worth tracing it for. */
static const char *elsewhere(Call *call, const char *path, bool makes)
{
    const char *own = call->plan->own_tmp;
    bool is_own = path_within(path, own);
    if (!is_own && !path_within(path, "/tmp"))
        return NULL;
    const char *rest = path + strlen(is_own ? own : "/tmp");
    rest += *rest == '/';
    const char *name = arena_copy(&call->arena, rest, strcspn(rest, "/"));
    bool follows = call->sandbox->follows;
    if (!*name) /* to be listed */
        return !is_own && follows && call->row->kind == CALL_OPEN &&
                       (call->flags & (O_TMPFILE | O_PATH)) == O_DIRECTORY
                   ? own
                   : NULL;
    if (is_own)
        return !has(call, own, name) && has(call, "/tmp", name)
                   ? path_join(&call->arena, "/tmp", rest)
                   : NULL;
    bool is_new = makes && text_equal(name, rest) && !has(call, "/tmp", name) &&
                  !text_starts(name, "hsperfdata_");
    return is_new || (follows && has(call, own, name)) ? path_join(&call->arena, own, rest) : NULL;
}

static bool makes_name(const Call *call, bool second)
{
    CallKind kind = call->row->kind;
    bool opens = kind == CALL_OPEN || kind == CALL_CREAT || kind == CALL_OPENAT2;
    return second || kind == CALL_MAKE || kind == CALL_BIND || (opens && (call->flags & O_CREAT));
}

static const Target *target_of(Call *call, bool second)
{
    if (second ? call->row->path2 : call->row->path)
        return call_target(call, second);
    const char *path = second ? NULL : address_path(&call->arena, &call->notice, call->row);
    return path ? call_target_named(call, path, call->row->kind == CALL_CONNECT) : NULL;
}

/* The kernel would look for a script's interpreter in the real one. */
static void aim_at_interpreter(Call *call, const char *script)
{
    const Target *target = call_target(call, false);
    AUTO_CLOSE int fd = target && S_ISREG(target->info.st_mode) &&
                                plan_is_readable(call->plan, target->path) &&
                                access(target->path, X_OK) == 0
                            ? open(fd_path(&call->arena, target->fd), O_RDONLY | O_CLOEXEC)
                            : -1;
    const char *interpreter = redirect_add_interpreter(call, fd, script);
    const char *own = interpreter ? elsewhere(call, interpreter, false) : NULL;
    if (own)
        call_aim(call, false, own);
    else
        call->words.len = 0;
}

/* The witness opens these files itself. One that is no semaphore or shared block may be looked at
 * by its name too. */
static void aim_at_shared_memory(Call *call)
{
    bool is_plain =
        call->row->kind == CALL_OPEN && (call->flags & (O_CREAT | O_EXCL | O_NOFOLLOW)) == O_CREAT;
    bool has_failed = call->notice.listener < 0 && call->row->path;
    const char *own = call->plan->shared_memory;
    const Target *target = own && (is_plain || has_failed) ? call_target(call, false) : NULL;
    if (!target || !text_equal(path_folder(&call->arena, target->path), "/dev/shm"))
        return;
    if (!has_failed)
        (void)trace_follow(call->sandbox, call->notice.thread);
    else if (has(call, own, path_base(target->path)))
        call_aim(call, false, path_join(&call->arena, own, path_base(target->path)));
}

/* A link among its own may lead back to /tmp. */
void own_tmp_aim(Call *call)
{
    aim_at_shared_memory(call);
    if (!call->plan->own_tmp)
        return;
    const char *script = call->row->kind == CALL_EXEC ? call_given(call, false) : NULL;
    for (int second = 0; second < 2; second++) {
        bool makes = makes_name(call, second);
        for (int hops = 0; hops < MOST_HOPS && (makes || call->sandbox->follows); hops++) {
            const Target *target = target_of(call, second);
            const char *path = target ? elsewhere(call, target->path, makes) : NULL;
            if (!path || !trace_follow(call->sandbox, call->notice.thread))
                break;
            bool is_folder = text_ends(text_or_empty(call->given[second]), "/");
            call_aim(call, second, is_folder ? arena_printf(&call->arena, "%s/", path) : path);
        }
    }
    if (script)
        aim_at_interpreter(call, script);
}

static bool is_no_file(const char *name, const struct stat *info, void *context)
{
    (void)name;
    (void)context;
    return !S_ISREG(info->st_mode);
}

Strings own_tmp_keep(Arena *arena, const Scratch *scratch, bool in_temp, size_t most)
{
    Strings left = {0};
    const char *folders[] = {"tmp", in_temp ? path_base(scratch->temp) : NULL};
    for (size_t at = 0; at < 1U + in_temp; at++) {
        const char *folder = path_join(arena, scratch->root, folders[at]);
        (void)!fchmodat(AT_FDCWD, folder, S_IRWXU, AT_SYMLINK_NOFOLLOW);
        AUTO_FOLDER DIR *listing = opendir(folder);
        FOLDER_EACH (entry, listing) {
            AUTO_FREE char *path = mem_printf("%s/%s", folder, entry->d_name);
            struct stat info;
            if (left.len < most && !scratch_is_cache(entry->d_name) && lstat(path, &info) == 0 &&
                (S_ISDIR(info.st_mode) ? !subtree_walk(path, is_no_file, NULL)
                                       : S_ISREG(info.st_mode)))
                VEC_PUSH(arena, &left, path_join(arena, folders[at], entry->d_name));
        }
    }
    char *kept = arena_printf(arena, "%s-left-XXXXXX", scratch->base);
    bool has_place = left.len && mkdtemp(kept);
    for (size_t at = 0; has_place && at < 1U + in_temp; at++)
        (void)rename(path_join(arena, scratch->root, folders[at]),
                     path_join(arena, kept, folders[at]));
    VEC_EACH (name, &left)
        *name = path_join(arena, kept, *name);
    strings_sort(&left);
    return has_place ? left : (Strings){0};
}
