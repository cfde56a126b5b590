#include "engine/base/proc.h"
#include "engine/shadow/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* What an open file keeps of the flags, and what acts on a file that is there. */
enum { KEPT_FLAGS = O_ACCMODE | O_APPEND | O_NONBLOCK | O_TRUNC | O_DIRECTORY };

mode_t opening_masked(Shadow *shadow, Call *call, const Place *place, mode_t mode)
{
    enum { OCTAL = 8 };
    const Tracee *caller = sandbox_thread(call->sandbox, call->notice.thread);
    if (caller && caller->known.has_umask)
        return tree_masked(place->folder, mode, caller->known.umask);
    const char *mask = shadow->umask_varies
                           ? proc_field(&call->arena, call->notice.thread, "status", "\nUmask:")
                           : NULL;
    return tree_masked(place->folder, mode,
                       mask ? (mode_t)strtoul(mask, NULL, OCTAL) : shadow->umask);
}

static Answer give_contents(Shadow *shadow, Call *call, const Place *place, int without)
{
    return answer_descriptor(contents_open(shadow, place, (int)call->flags & KEPT_FLAGS & ~without),
                             call->flags & O_CLOEXEC);
}

static Answer create(Shadow *shadow, Call *call, Place *place)
{
    int cause = naming_refuses_new(shadow, place);
    mode_t mode = (mode_t)call_argument(call, call->row->value);
    if (cause || (cause = tree_add(shadow, place->folder, place->entry,
                                   S_IFREG | opening_masked(shadow, call, place, mode), NULL)))
        return answer_return(cause);
    place->node = place->entry->now;
    return give_contents(shadow, call, place, O_DIRECTORY | O_TRUNC);
}

bool opening_is_readable_way(const Call *call, const Node *node)
{
    return node->is_way && !node->takes_new && plan_is_readable(call->plan, node->origin);
}

static Answer open_folder(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    /* Programs fall back to a file with a name, which the store needs too. */
    if ((call->flags & O_TMPFILE) == O_TMPFILE)
        return answer_return(EOPNOTSUPP);
    int cause =
        call->flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? EISDIR : tree_denies(shadow, node, R_OK);
    if (!cause && node->origin &&
        (node->is_way ? opening_is_readable_way(call, node) : !node->is_altered || node->is_own))
        return answer_descriptor(contents_open_real(shadow, node, O_DIRECTORY),
                                 call->flags & O_CLOEXEC);
    cause = cause ? cause : tree_store(shadow, node);
    return cause ? answer_return(cause) : give_contents(shadow, call, place, 0);
}

/* The open of a FIFO waits for the other end, so the kernel makes it. */
static Answer open_special(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    if (S_ISSOCK(node->info.st_mode))
        return answer_return(ENXIO);
    if (node->origin)
        tree_tell(shadow, SHADOW_INEXACT, node,
                  "is a device or a FIFO, which a rehearsal cannot stand in for");
    int cause = S_ISFIFO(node->info.st_mode) ? tree_store(shadow, node) : EACCES;
    if (cause)
        return answer_return(cause);
    call_aim(call, false, node->stored);
    (void)call_target(call, false); /* for restart.h */
    return answer_continue();
}

Answer opening_open(Shadow *shadow, Call *call, Place *place)
{
    uint64_t flags = call->flags, mode = flags & O_ACCMODE;
    Node *node = place->node;
    int cause = place_lacks(place);
    if (flags & O_PATH)
        return cause ? answer_return(cause) : looking_by_kernel(shadow, call, place);
    if (!place->cause && (flags & O_CREAT) && place->wants_folder)
        return answer_return(EISDIR);
    if (!place->cause && !node && (flags & O_CREAT))
        return create(shadow, call, place);
    if (cause || !(~flags & (O_CREAT | O_EXCL)))
        return answer_return(cause ? cause : EEXIST);
    if (S_ISDIR(node->info.st_mode))
        return open_folder(shadow, call, place);
    if (flags & O_DIRECTORY)
        return answer_return(ENOTDIR);
    if (node->link)
        return answer_return(ELOOP);
    bool writes = mode != O_RDONLY || (flags & O_TRUNC);
    cause = tree_denies(shadow, node, (mode == O_WRONLY ? 0 : R_OK) | (writes ? W_OK : 0));
    if (!cause && writes)
        cause = naming_refuses_change(shadow, node);
    if (!cause && !S_ISREG(node->info.st_mode))
        return open_special(shadow, call, place);
    /* A secret is never copied. touch opens so, and sets the time by name if it cannot. */
    if (!cause && (flags & (KEPT_FLAGS | O_NOCTTY)) == (O_WRONLY | O_NONBLOCK | O_NOCTTY) &&
        !node->stored && tree_is_secret(shadow, node))
        cause = EACCES;
    if (!cause && writes)
        cause = contents_prepare_writing(shadow, call, node, flags & O_TRUNC);
    node->is_lent |= !cause && !node->stored;
    return cause ? answer_return(cause) : give_contents(shadow, call, place, 0);
}
