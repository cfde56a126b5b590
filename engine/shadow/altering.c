/* Calls that change a file's size, mode, owner, times or extended attributes. */
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/sandbox/attributes.h"
#include "engine/shadow/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static uint64_t value(const Call *call, unsigned offset)
{
    return call_argument(call, call->row->value + offset);
}

static int refuses_owner(Shadow *shadow, const Node *node)
{
    int cause = naming_refuses_change(shadow, node);
    if (!cause && node->origin && access(node->origin, W_OK) < 0 && errno == EROFS)
        cause = EROFS;
    return cause || node->info.st_uid == shadow->user ? cause : EPERM;
}

static int refuses_writing(Shadow *shadow, Node *node)
{
    int cause = tree_denies(shadow, node, W_OK);
    return cause ? cause : naming_refuses_change(shadow, node);
}

Answer altering_truncate(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    off_t size = (off_t)value(call, 0);
    int cause = S_ISDIR(node->info.st_mode)                ? EISDIR
                : !S_ISREG(node->info.st_mode) || size < 0 ? EINVAL
                : (uint64_t)size > shadow->most_bytes      ? EFBIG
                                                           : refuses_writing(shadow, node);
    cause = cause ? cause : contents_prepare_writing(shadow, call, node, !size);
    AUTO_CLOSE int fd = cause ? -1 : contents_open(shadow, place, O_WRONLY);
    return cause ? answer_return(cause) : answer_result(fd < 0 ? fd : ftruncate(fd, size));
}

static bool is_in_group(const Shadow *shadow, gid_t group)
{
    return group == shadow->group || group_member(group);
}

Answer altering_mode(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    int cause = node->link ? EOPNOTSUPP : refuses_owner(shadow, node);
    if (cause)
        return answer_return(cause);
    mode_t allowed = is_in_group(shadow, node->info.st_gid) ? ALLPERMS : ALLPERMS & ~S_ISGID;
    contents_stat(shadow, place);
    tree_touch(shadow, node);
    node->info.st_mode = (node->info.st_mode & S_IFMT) | ((mode_t)value(call, 0) & allowed);
    return answer_return(0);
}

Answer altering_owner(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    uid_t user = (uid_t)value(call, 0);
    gid_t group = (gid_t)value(call, 1);
    bool keeps_group = group == (gid_t)-1 || group == node->info.st_gid;
    int cause = user == (uid_t)-1 && group == (gid_t)-1 ? naming_refuses_change(shadow, node)
                                                        : refuses_owner(shadow, node);
    if (!cause && ((user != (uid_t)-1 && user != shadow->user) ||
                   !(keeps_group || is_in_group(shadow, group))))
        cause = EPERM;
    if (cause)
        return answer_return(cause);
    tree_touch(shadow, node);
    node->info.st_gid = keeps_group ? node->info.st_gid : group;
    node->info.st_mode &= ~tree_special_rights(node);
    return answer_return(0);
}

Answer altering_times(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    struct timespec times[2];
    if (!attributes_read_times(call, times))
        return answer_return(errno);
    if (times[0].tv_nsec == UTIME_OMIT && times[1].tv_nsec == UTIME_OMIT)
        return answer_return(0);
    bool to_now = times[0].tv_nsec == UTIME_NOW && times[1].tv_nsec == UTIME_NOW;
    int cause = to_now && node->info.st_uid != shadow->user ? refuses_writing(shadow, node)
                                                            : refuses_owner(shadow, node);
    if (cause)
        return answer_return(cause);
    contents_stat(shadow, place);
    tree_touch(shadow, node);
    struct timespec *kept[] = {&node->info.st_atim, &node->info.st_mtim};
    for (size_t at = 0; at < ARRAY_LEN(kept); at++)
        if (times[at].tv_nsec != UTIME_OMIT)
            *kept[at] = times[at].tv_nsec == UTIME_NOW ? node->info.st_ctim : times[at];
    node->has_new_time |= times[1].tv_nsec != UTIME_OMIT;
    if (!S_ISREG(node->info.st_mode) || !node->stored)
        return answer_return(0);
    return answer_result(utimensat(shadow->store_fd, contents_name(&call->arena, shadow, place),
                                   (struct timespec[]){*kept[0], *kept[1]}, 0));
}

/* Only a regular file's user attributes are kept. Where access lists seem unknown, programs that
 * copy one set the mode instead. */
Answer altering_attributes(Shadow *shadow, Call *call, Place *place)
{
    Node *node = place->node;
    Attribute attribute;
    if (!call->row->value || !attributes_read_one(call, &attribute))
        return answer_return(call->row->value ? errno : ENOSYS);
    if (!S_ISREG(node->info.st_mode) || !text_starts(attribute.name, "user.")) {
        if (!attributes_is_only_a_mode(&attribute))
            tree_tell(shadow, SHADOW_INEXACT, node,
                      "was to get an access list or an attribute that a rehearsal does not keep");
        return answer_return(ENOTSUP);
    }
    int cause = refuses_writing(shadow, node);
    cause = cause ? cause : contents_prepare_writing(shadow, call, node, false);
    if (cause)
        return answer_return(cause);
    node->has_new_attributes = true;
    AUTO_CLOSE int fd = contents_open(shadow, place, O_PATH);
    return answer_result(attributes_set_one(fd_path(&call->arena, fd), &attribute));
}
