/* From a plan's paths to Landlock's rules. Landlock only grants, so to close a path under an open
 * folder, each sibling on the way to it gets a rule of its own. */
#include "engine/sandbox/landlock.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/map.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/prctl.h>

/* What is known of a path that is closed or leads to a closed one. */
enum { IS_CLOSED = 1, HOLDS_CLOSED = 2, HOLDS_SECRET = 4 };

typedef struct {
    Arena arena;
    Ruleset *ruleset;
    Map marks;
    Strings known; /* every marked path, and the way to the working folder */
    Error *error;
} Builder;

static uintptr_t marks_of(const Builder *builder, const char *path)
{
    return (uintptr_t)map_get(&builder->marks, bytes_of(path));
}

static void mark_way(Builder *builder, const char *path, uintptr_t itself, uintptr_t above)
{
    for (uintptr_t mark = itself;; mark = above, path = path_folder(&builder->arena, path)) {
        void **marks = map_put(&builder->arena, &builder->marks, bytes_of(path));
        if (!*marks)
            VEC_PUSH(&builder->arena, &builder->known, path);
        *marks = (void *)((uintptr_t)*marks | mark); // NOLINT(performance-no-int-to-ptr)
        if (!path[0] || !path[1])
            return;
    }
}

/* Of /proc, a rule for the whole would open what is about other processes. A link needs no rule:
 * the kernel judges the file that it leads to. */
static bool grant_around(Builder *builder, const char *path, bool is_proc)
{
    uintptr_t marks = marks_of(builder, path);
    if (!marks && !is_proc)
        return landlock_grant_real(builder->ruleset, path, RIGHT_READ, builder->error);
    if (marks & IS_CLOSED)
        return true;
    int fd = file_open_resolving(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
    AUTO_FOLDER DIR *listing = fd < 0 ? NULL : mem_require(fdopendir(fd));
    FOLDER_EACH (entry, listing) {
        const char *child = path_join(&builder->arena, path, entry->d_name);
        if (entry->d_type == DT_LNK || (is_proc && isdigit((unsigned char)*entry->d_name)))
            continue;
        if (!(marks_of(builder, child) ? grant_around(builder, child, false)
                                       : landlock_grant_entry(builder->ruleset, fd, child,
                                                              entry->d_type, builder->error)))
            return false;
    }
    if (errno && !folder_is_unreachable(errno))
        return error_set(builder->error, "cannot list %s: %m", path);
    /* Of one that cannot be listed, such as /home on a shared machine, only these can be named. */
    VEC_EACH (known, &builder->known)
        if (!listing && (*known)[1] && text_equal(path_folder(&builder->arena, *known), path) &&
            !grant_around(builder, *known, false))
            return false;
    return true;
}

static bool grant_reading(Ruleset *ruleset, const Plan *plan, Error *error)
{
    Builder builder = {.ruleset = ruleset, .error = error};
    VEC_EACH (path, &plan->closed)
        mark_way(&builder, *path, IS_CLOSED, HOLDS_CLOSED);
    VEC_EACH (path, &plan->secrets)
        mark_way(&builder, *path, IS_CLOSED, HOLDS_SECRET);
    const char *here = builder.marks.len ? file_real_path(&builder.arena, ".") : NULL;
    if (here)
        mark_way(&builder, here, 0, 0);
    bool granted = true;
    VEC_EACH (path, &plan->readable) {
        bool is_proc = text_equal(*path, "/proc");
        if (is_proc || marks_of(&builder, *path) == HOLDS_SECRET)
            granted = granted && landlock_grant_real(ruleset, *path, RIGHT_LIST, error);
        granted = granted && grant_around(&builder, *path, is_proc);
    }
    VEC_EACH (path, &plan->system)
        granted = granted && landlock_grant(ruleset, *path, RIGHT_READ, error);
    arena_free(&builder.arena);
    return granted;
}

bool grants_build(Ruleset *ruleset, const Plan *plan, Error *error)
{
    if (!landlock_open(ruleset, plan, error))
        return false;
    Right writing = plan->kind == PLAN_CHECK       ? RIGHT_WRITE
                    : plan->kind == PLAN_REHEARSAL ? RIGHT_USE
                                                   : RIGHT_CHANGE;
    VEC_EACH (path, &plan->writable)
        if (!landlock_grant_real(ruleset, *path, writing, error))
            return false;
    /* Landlock takes no rule for a memory file, and does not govern one either. */
    VEC_EACH (path, &plan->streams) {
        AUTO_ERROR Error needless = {0};
        landlock_grant(ruleset, *path, writing, &needless);
    }
    return plan_reads_all(plan) || grant_reading(ruleset, plan, error);
}

/* The rules need not be exact, since the program's own lie within them. */
bool grants_confine_witness(const Plan *plan, Error *error)
{
    Ruleset ruleset = {.fd = -1};
    /* It makes the proxy's connections. */
    Plan own = *plan;
    own.network = plan->network == NETWORK_PROXY ? NETWORK_OPEN : plan->network;
    bool built = landlock_open(&ruleset, &own, error) &&
                 landlock_grant(&ruleset, "/proc", RIGHT_USE, error) &&
                 landlock_grant(&ruleset, "/dev/pts", RIGHT_USE, error) &&
                 landlock_grant(&ruleset, "/dev/ptmx", RIGHT_USE, error);
    const Strings *read[] = {&plan->readable, &plan->system, &plan->rehearsed};
    for (size_t at = 0; at < ARRAY_LEN(read); at++)
        VEC_EACH (path, read[at])
            built = built && landlock_grant(&ruleset, *path, RIGHT_READ, error);
    VEC_EACH (path, &plan->streams)
        built = built && landlock_grant(&ruleset, *path, RIGHT_USE, error);
    VEC_EACH (path, &plan->writable)
        built = built && landlock_grant_real(&ruleset, *path, RIGHT_CHANGE, error);
    bool confined =
        built && ((prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && landlock_enforce(ruleset.fd)) ||
                  error_set(error, "cannot confine the witness: %m"));
    landlock_close(&ruleset);
    return confined;
}
