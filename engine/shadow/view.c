#include "engine/shadow/view.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/sandbox/address.h"
#include "engine/sandbox/witness.h"
#include "engine/shadow/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

/* The wall lets a connection through only if the code bound that socket itself. */
static Answer pass_aimed(Shadow *shadow, Call *call, Place *place)
{
    (void)shadow;
    const Node *node = place->node;
    if (call->row->kind == CALL_CONNECT && !S_ISSOCK(node->info.st_mode))
        return answer_return(ECONNREFUSED);
    call_aim(call, false, node->stored ? contents_callers_path(place) : node->origin);
    return witness_pass(call);
}

// clang-format off
static const struct {
    Handler *inside;
    Access outside;
    bool may_be_absent;
    bool is_on_name; /* it changes a folder, and not the file */
} calls[CALL_KIND_COUNT] = {
    [CALL_OPEN]       = {opening_open,        ACCESS_READ,    true},
    [CALL_CREAT]      = {opening_open,        ACCESS_WRITE,   true},
    [CALL_STAT]       = {looking_stat,        ACCESS_PROBE},
    [CALL_STATX]      = {looking_stat,        ACCESS_PROBE},
    [CALL_ACCESS]     = {looking_access,      ACCESS_PROBE},
    [CALL_READ_LINK]  = {looking_read_link,   ACCESS_PROBE},
    [CALL_ENTER]      = {looking_by_kernel,   ACCESS_PROBE},
    [CALL_PROBE]      = {looking_by_kernel,   ACCESS_PROBE},
    [CALL_WATCH]      = {looking_by_kernel,   ACCESS_READ},
    [CALL_LIST]       = {looking_list,        ACCESS_READ},
    [CALL_GET_FOLDER] = {looking_get_folder,  ACCESS_PROBE},
    [CALL_LOCK]       = {looking_lock,        ACCESS_PROBE},
    [CALL_MAKE]       = {naming_make,         ACCESS_WRITE,   true, true},
    [CALL_BIND]       = {naming_bind,         ACCESS_WRITE,   true, true},
    [CALL_REMOVE]     = {naming_remove,       ACCESS_DESTROY, true, true},
    [CALL_RENAME]     = {naming_rename,       ACCESS_DESTROY, true, true},
    [CALL_LINK]       = {naming_link,         ACCESS_WRITE,   true},
    [CALL_TRUNCATE]   = {altering_truncate,   ACCESS_DESTROY},
    [CALL_CHMOD]      = {altering_mode,       ACCESS_DESTROY},
    [CALL_CHOWN]      = {altering_owner,      ACCESS_DESTROY},
    [CALL_TIMES]      = {altering_times,      ACCESS_DESTROY},
    [CALL_XATTR]      = {altering_attributes, ACCESS_DESTROY},
    [CALL_CONNECT]    = {pass_aimed,          ACCESS_PROBE},
    [CALL_EXEC]       = {pass_aimed,          ACCESS_READ},
};
// clang-format on

static Access access_of(const Call *call)
{
    if (call->row->kind == CALL_OPEN && (call->flags & O_PATH))
        return ACCESS_PROBE;
    return call->row->kind == CALL_OPEN && (call->flags & (O_ACCMODE | O_CREAT | O_TRUNC))
               ? ACCESS_WRITE
               : calls[call->row->kind].outside;
}

/* A compiler asks about each part of each header's path. */
static bool is_plain(const ShadowView *view, Call *call)
{
    const char *path = call->row->path ? call_given(call, false) : NULL;
    if (!path || *path != '/' || access_of(call) > ACCESS_READ || call->row->kind == CALL_EXEC)
        return false;
    return path_within_any(path, &view->plain) &&
           (!strstr(path, "..") || path_within_any(path_normal(&call->arena, path), &view->plain));
}

/* A rehearsed folder's own name is outside, and so is that of a file that was supplied there. */
static void leave_name_outside(Call *call, Place *place)
{
    const Node *folder = place->folder;
    if (!place->cause && place->entry && folder->is_way &&
        (place->entry->was || !folder->takes_new))
        place->outside = path_join(&call->arena, folder->origin, place->entry->name);
}

static Answer go_outside(ShadowView *view, Call *call, const Place *place, Access access)
{
    if (!place->is_native && (*text_or_empty(call_given(call, false)) ||
                              call->row->kind == CALL_CONNECT || call->words.len))
        call_aim(call, false,
                 place->wants_folder ? path_join(&call->arena, place->outside, "")
                                     : place->outside);
    int refusal = view->judge_outside(view->shadow->context, call, place->outside, access);
    return refusal ? answer_return(refusal == JUDGE_PRETEND ? 0 : refusal) : witness_pass(call);
}

static Answer move(ShadowView *view, Call *call, Place *from)
{
    Place places[] = {*from, place_of_call(view->shadow, call, true)};
    leave_name_outside(call, &places[1]);
    if (!places[0].outside && !places[1].outside)
        return calls[call->row->kind].inside(view->shadow, call, places);
    int cause = places[0].outside ? 0 : place_lacks(from);
    /* mv and ln first try the name of the folder that the file is to go into. */
    struct stat there;
    if (!cause && places[1].outside && lstat(places[1].outside, &there) == 0) {
        if (call->row->kind == CALL_LINK || (call->flags & RENAME_NOREPLACE))
            cause = EEXIST;
        else if (S_ISDIR(there.st_mode) && from->node && !S_ISDIR(from->node->info.st_mode))
            cause = EISDIR;
    }
    for (size_t at = 0; !cause && at < ARRAY_LEN(places); at++)
        if (places[at].outside)
            cause = view->judge_outside(view->shadow->context, call, places[at].outside,
                                        at ? ACCESS_WRITE : access_of(call));
    return answer_return(cause > 0 ? cause : EXDEV);
}

static Answer answer_for_file(ShadowView *view, Call *call)
{
    Shadow *shadow = view->shadow;
    CallKind kind = call->row->kind;
    const char *address = address_path(&call->arena, &call->notice, call->row);
    if (!address && (kind == CALL_BIND || kind == CALL_CONNECT))
        return witness_pass(call);
    Place place =
        address || kind == CALL_GET_FOLDER
            ? place_find(shadow, call, AT_FDCWD, text_or_empty(address), kind != CALL_BIND)
            : place_of_call(shadow, call, false);
    if (kind == CALL_EXEC && (place.cause = programs_find(shadow, call, &place)))
        return answer_return(place.cause);
    if (kind == CALL_MAKE && place.node)
        return answer_return(EEXIST);
    /* A rehearsed folder that is not empty would stay for real too. */
    if (kind == CALL_REMOVE && place.entry && !place.outside && place.node &&
        naming_refuses_emptying(shadow, place.node))
        return naming_remove(shadow, call, &place);
    if (calls[kind].is_on_name)
        leave_name_outside(call, &place);
    if (kind == CALL_RENAME || kind == CALL_LINK)
        return move(view, call, &place);
    if (kind == CALL_READ_LINK && place.outside && target_proc_entry(place.outside, &(pid_t){0})) {
        Place end = place_find(shadow, call, AT_FDCWD, place.outside, true);
        if (end.through && text_equal(end.through, place.outside))
            return looking_read_link(shadow, call,
                                     &(Place){.node = end.node, .outside = place.outside});
    }
    /* Programs open the folders on their way. To list one that does not show its own is a read. */
    Access access = access_of(call);
    bool is_shown =
        place.node && !calls[kind].is_on_name &&
        (kind == CALL_LIST ? place.node->shows_own && !opening_is_readable_way(call, place.node)
                           : access <= ACCESS_READ ||
                                 (kind == CALL_OPEN && (call->flags & O_TMPFILE) == O_TMPFILE));
    if (kind == CALL_LIST && place.outside && !place.node)
        return witness_pass(call);
    if (place.outside && !is_shown)
        return go_outside(view, call, &place, access);
    place.outside = NULL;
    int cause = calls[kind].may_be_absent ? 0 : place_lacks(&place);
    return cause ? answer_return(cause) : calls[kind].inside(shadow, call, &place);
}

/* Threads share their working folder and their umask. */
static void note_caller(Shadow *shadow, Call *call)
{
    CallKind kind = call->row->kind;
    pid_t id = call->notice.thread;
    mode_t mask = call_argument(call, call->row->value) & ACCESSPERMS;
    shadow->umask_varies |= kind == CALL_UMASK && mask != shadow->umask;
    VEC_EACH (thread, &call->sandbox->threads) {
        if (thread->id == id)
            thread->known.is_entering = kind == CALL_ENTER;
        if (kind == CALL_ENTER)
            thread->known.folder = NULL;
        if (kind == CALL_UMASK) {
            thread->known.has_umask = thread->id == id;
            thread->known.umask = mask;
        }
    }
}

Answer view_answer(Call *call)
{
    enum { MAPPED_DESCRIPTOR = 5 };
    ShadowView *view = call->sandbox->view_context;
    Shadow *shadow = view->shadow;
    CallKind kind = call->row->kind;
    note_caller(shadow, call);
    if (kind == CALL_MAP && (int)call_argument(call, MAPPED_DESCRIPTOR) >= 0) {
        Node *node =
            place_find(shadow, call, (int)call_argument(call, MAPPED_DESCRIPTOR), "", true).node;
        if (node)
            node->is_mapped = true;
    }
    /* A call that is newer than the tables might look at a real file. */
    if (kind == CALL_UNKNOWN)
        return answer_return(ENOSYS);
    return calls[kind].inside && !is_plain(view, call) ? answer_for_file(view, call)
                                                       : witness_pass(call);
}
