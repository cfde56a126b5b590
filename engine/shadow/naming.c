/* Calls that add, remove and move names. Their errors come in the kernel's order. */
#include "engine/base/text.h"
#include "engine/sandbox/witness.h"
#include "engine/shadow/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

int naming_refuses_change(Shadow *shadow, const Node *node)
{
    if (!node->is_own && !node->is_supplied)
        return 0;
    tree_tell(shadow, SHADOW_TAMPER, node, NULL);
    return EACCES;
}

static int refuses_in(Shadow *shadow, Node *folder)
{
    int cause = folder->info.st_nlink ? naming_refuses_change(shadow, folder) : ENOENT;
    return cause || folder->takes_new ? cause : tree_denies(shadow, folder, W_OK | X_OK);
}

int naming_refuses_new(Shadow *shadow, const Place *place)
{
    if (place->cause || place->node)
        return place->cause ? place->cause : EEXIST;
    return refuses_in(shadow, place->folder);
}

/* Whether its name can be taken from a file that is, or is not, expected to be a folder. */
static int refuses_taking(Shadow *shadow, const Place *place, bool as_folder)
{
    Node *node = place->node, *folder = place->folder;
    if (node->is_own || node->is_supplied || node->is_pinned) {
        tree_tell(shadow, SHADOW_TAMPER, node, NULL);
        return EACCES;
    }
    int cause = refuses_in(shadow, folder);
    if (cause)
        return cause;
    if ((folder->info.st_mode & S_ISVTX) && folder->info.st_uid != shadow->user &&
        node->info.st_uid != shadow->user)
        return EPERM;
    if (S_ISDIR(node->info.st_mode) != as_folder)
        return as_folder ? ENOTDIR : EISDIR;
    bool is_mounted = as_folder && node->info.st_dev != folder->info.st_dev;
    return is_mounted || node->is_private ? EBUSY : 0;
}

int naming_refuses_emptying(Shadow *shadow, Node *node)
{
    int cause = S_ISDIR(node->info.st_mode) && !node->count ? tree_load(shadow, node) : 0;
    return cause ? cause : node->count ? ENOTEMPTY : 0;
}

/* A file that loses its last name gives up its stored bytes. */
static void replace(Shadow *shadow, const Place *place, Node *node)
{
    Node *old = place->entry->now;
    tree_set(shadow, place->folder, place->entry, node);
    if (old && S_ISDIR(old->info.st_mode))
        old->info.st_nlink = 0;
    if (old && S_ISREG(old->info.st_mode) && old->stored && !old->info.st_nlink)
        old->is_released = unlink(old->stored) == 0;
}

Answer naming_make(Shadow *shadow, Call *call, Place *place)
{
    uint64_t value = call_argument(call, call->row->value);
    AUTO_BUF Buf link = {0};
    mode_t mode = S_IFLNK | ACCESSPERMS;
    int cause = naming_refuses_new(shadow, place);
    bool is_folder = text_starts(call->row->name, "mkdir");
    if (!is_folder && !place->cause && !place->node && place->wants_folder)
        cause = ENOENT;
    if (text_starts(call->row->name, "symlink")) {
        cause = !memory_read_text(call->notice.thread, value, PATH_MAX, &link) ? errno
                : link.size                                                    ? cause
                                                                               : ENOENT;
    } else if (!cause && is_folder) {
        mode = S_IFDIR | opening_masked(shadow, call, place, value & (ACCESSPERMS | S_ISVTX));
    } else if (!cause) {
        mode = (value & S_IFMT ? value & S_IFMT : S_IFREG) |
               opening_masked(shadow, call, place, (mode_t)value);
        cause = S_ISREG(mode) || S_ISFIFO(mode) || S_ISSOCK(mode) ? 0 : EPERM;
    }
    return answer_return(cause ? cause
                               : tree_add(shadow, place->folder, place->entry, mode, link.data));
}

/* The wall makes the socket's file, under the store's next number. */
Answer naming_bind(Shadow *shadow, Call *call, Place *place)
{
    int cause = naming_refuses_new(shadow, place);
    if (cause)
        return answer_return(cause == EEXIST ? EADDRINUSE : cause);
    call_aim(call, false, arena_printf(&call->arena, "%s/%u", shadow->store, shadow->numbers + 1));
    Answer answer = witness_pass(call);
    if (answer.kind == ANSWER_RETURN && !answer.error)
        answer.error = tree_add(shadow, place->folder, place->entry,
                                S_IFSOCK | opening_masked(shadow, call, place, ACCESSPERMS), NULL);
    return answer;
}

Answer naming_remove(Shadow *shadow, Call *call, Place *place)
{
    bool as_folder = text_equal(call->row->name, "rmdir") || (call->flags & AT_REMOVEDIR);
    if (!place->cause && place->dots)
        return answer_return(!as_folder ? EISDIR : place->dots[1] ? ENOTEMPTY : EINVAL);
    if (!place->entry || !place->node)
        return answer_return(place->cause ? place->cause : ENOENT);
    int cause = as_folder ? 0 : place_lacks(place);
    if (!cause && !as_folder && place->wants_folder)
        cause = EISDIR;
    cause = cause ? cause : refuses_taking(shadow, place, as_folder);
    cause = cause ? cause : naming_refuses_emptying(shadow, place->node);
    if (!cause)
        replace(shadow, place, NULL);
    return answer_return(cause);
}

static bool lies_in(const Node *folder, const Node *node)
{
    while (folder && folder != node)
        folder = folder->folder;
    return folder;
}

static int refuses_arrival(Shadow *shadow, const Place *from, const Place *to, bool swaps)
{
    Node *node = from->node;
    bool is_folder = S_ISDIR(node->info.st_mode);
    int cause = refuses_taking(shadow, from, is_folder);
    if (!cause)
        cause = to->node ? refuses_taking(shadow, to,
                                          swaps ? S_ISDIR(to->node->info.st_mode) : is_folder)
                         : refuses_in(shadow, to->folder);
    return cause || !is_folder || from->folder == to->folder ? cause
                                                             : tree_denies(shadow, node, W_OK);
}

static int rename_places(Shadow *shadow, uint64_t flags, const Place *from, const Place *to)
{
    bool swaps = flags & RENAME_EXCHANGE;
    Node *node = from->node, *other = to->node;
    if ((flags & ~(uint64_t)(RENAME_EXCHANGE | RENAME_NOREPLACE)) ||
        (swaps && (flags & RENAME_NOREPLACE)))
        return EINVAL;
    if (from->cause || to->cause)
        return from->cause ? from->cause : to->cause;
    if (!from->folder || !to->folder)
        return from->folder && (flags & RENAME_NOREPLACE) ? EEXIST : EBUSY;
    if (from->folder->info.st_dev != to->folder->info.st_dev)
        return EXDEV;
    if (!node || (swaps && !other) || !to->folder->info.st_nlink)
        return ENOENT;
    if (other && (flags & RENAME_NOREPLACE))
        return EEXIST;
    if (lies_in(to->folder, node))
        return EINVAL;
    if (other && lies_in(from->folder, other))
        return swaps ? EINVAL : ENOTEMPTY;
    if ((swaps && place_lacks(to)) ||
        (!S_ISDIR(node->info.st_mode) && (from->wants_folder || (!swaps && to->wants_folder))))
        return ENOTDIR;
    if (node == other)
        return 0;
    int cause = refuses_arrival(shadow, from, to, swaps);
    if (!cause && other)
        cause = swaps ? refuses_arrival(shadow, to, from, true)
                      : naming_refuses_emptying(shadow, other);
    if (cause)
        return cause;
    if (swaps)
        tree_set(shadow, to->folder, to->entry, node);
    else
        replace(shadow, to, node);
    tree_set(shadow, from->folder, from->entry, swaps ? other : NULL);
    return 0;
}

Answer naming_rename(Shadow *shadow, Call *call, Place *place)
{
    return answer_return(rename_places(shadow, call->flags, place, place + 1));
}

Answer naming_link(Shadow *shadow, Call *call, Place *place)
{
    (void)call;
    Node *node = place->node;
    const Place *to = place + 1;
    int cause = place_lacks(place);
    if (!cause && !to->cause && !to->node && to->wants_folder)
        cause = ENOENT;
    cause = cause ? cause : naming_refuses_new(shadow, to);
    cause = cause ? cause : naming_refuses_change(shadow, node);
    if (cause)
        return answer_return(cause);
    if (node->info.st_dev != to->folder->info.st_dev)
        return answer_return(EXDEV);
    if (S_ISDIR(node->info.st_mode) ||
        (node->info.st_uid != shadow->user && tree_denies(shadow, node, R_OK | W_OK)))
        return answer_return(EPERM);
    if (node->info.st_nlink)
        tree_set(shadow, to->folder, to->entry, node);
    return answer_return(node->info.st_nlink ? 0 : ENOENT);
}
