/* The one resolver: where a call's path leads, as the kernel would find it if the view were real.
 */
#pragma once

#include "engine/sandbox/call.h"
#include "engine/shadow/tree.h"

#include <errno.h>

typedef struct {
    int cause;           /* the errno of a path that leads nowhere */
    const char *outside; /* the path, with links resolved, if it is not the view's */
    Node *node;          /* or NULL where there is none yet. For a way, `outside` is set too */
    Node *folder;        /* with `entry`, its name; NULL after `.`, `..` or a descriptor */
    Entry *entry;
    const char *dots;    /* the last part, if it is `.` or `..` */
    const char *through; /* the link in /proc by which the node was reached, or NULL */
    bool wants_folder;   /* a slash ends the path */
    bool is_native;      /* the kernel, left alone, would come to the same real file */
} Place;

/* The call's first path, or its `second`. */
Place place_of_call(Shadow *shadow, Call *call, bool second);
/* `folder` is a descriptor of the caller's, or AT_FDCWD. An empty path means that itself. */
Place place_find(Shadow *shadow, Call *call, int folder, const char *path, bool follow);

/* Its errno if there is no file there, or 0. */
static inline int place_lacks(const Place *place)
{
    if (place->cause || !place->node)
        return place->cause ? place->cause : ENOENT;
    return place->wants_folder && !S_ISDIR(place->node->info.st_mode) ? ENOTDIR : 0;
}
