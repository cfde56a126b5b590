/* A rehearsal's private view of some folders. Names, modes and times live in this tree, which grows
 * only where the code looks. A file's bytes stay in the real file, which is only ever read, until
 * the code opens it to write; from then on they are in a flat store, under a number.
 *
 * No wall against writing rests on any of this: neither the code nor the thread that runs this
 * folder's functions can write a real file. Functions that give an int give an errno, or 0. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/vec.h"

#include <sys/stat.h>

typedef struct Node Node;

/* A name in a folder. */
typedef struct Entry {
    const char *name;
    Node *was; /* in the real folder; NULL if nothing */
    Node *now;
    struct Entry *next; /* in the order in which they became known */
} Entry;

/* A file of any type, under however many names. */
struct Node {
    struct stat info;        /* as the code sees it; but see contents_stat */
    const struct stat *seen; /* the real file's; NULL until the two differ */
    const char *origin;      /* the real file's path; NULL for one that the code made */
    const char *link;        /* a link's text */
    const char *stored;      /* its path in the store; NULL if it has nothing there */
    Node *folder;            /* with `name`, the newest of its names */
    const char *name;
    unsigned real_names; /* those of the real file that are known */
    int line;            /* of the code, that last changed it */

    Map entries; /* of a folder, by name */
    Entry *first, *last;
    size_t count; /* of the names that it has now, among those known */

    unsigned allowed : 3; /* what access() has granted for the real file */
    /* What a folder's default access list takes from a new file's mode, in the umask's place. */
    unsigned default_mask : 9;
    bool knows_default : 1, has_default : 1;
    /* A folder that only leads to a rehearsed one or to a private place. Most of it is unknown. */
    bool is_way : 1;
    bool takes_new : 1;   /* such a folder in which new names are private, as /tmp */
    bool shows_own : 1;   /* one that can be listed, with only what the view has there */
    bool is_private : 1;  /* never among the changes */
    bool is_own : 1;      /* CageCheck's own: it cannot be read or changed */
    bool is_supplied : 1; /* it cannot be changed */
    bool is_unlisted : 1; /* only one who knows its name finds it */
    bool is_pinned : 1;   /* it leads to something of CageCheck's own, and cannot be moved */
    bool is_judged : 1, is_secret : 1;
    bool is_loaded : 1;  /* every real name of the folder is known */
    bool is_altered : 1; /* its names are no longer the real folder's */
    bool is_marked : 1;  /* its folder in the store has the same names */
    bool is_listed : 1, is_moved : 1;
    bool is_lent : 1, is_mapped : 1; /* a process got the real file, to read */
    bool is_stale : 1;               /* and one still had it when the code began to write */
    bool is_locked : 1;              /* one has asked for a lock on the real file */
    bool is_released : 1;            /* it lost its last name, and so did its file in the store */
    bool has_new_time : 1, has_new_attributes : 1;
};

typedef enum {
    SHADOW_SECRET,   /* the code would have read it */
    SHADOW_TAMPER,   /* it would have changed what is CageCheck's own */
    SHADOW_INEXACT,  /* a real run would differ here */
    SHADOW_TOO_MANY, /* files */
    SHADOW_NO_ROOM,
} ShadowEvent;

typedef struct Shadow Shadow;

/* Set the first block, and call tree_open. */
struct Shadow {
    const char *store; /* an empty private folder, with links resolved */
    uint64_t most_files, most_bytes;
    void *context;
    /* `node` may be NULL. `what` completes a sentence that begins with the path. */
    void (*tell)(void *context, ShadowEvent event, const Node *node, const char *path,
                 const char *what);
    /* Is asked once about each real file, before its bytes are read. */
    bool (*is_secret)(void *context, const Node *node);
    int line; /* of the code, for the next change; or 0 */

    Arena arena;
    Node *top;         /* the system's / */
    VEC(Node *) roots; /* the rehearsed folders */
    Map by_identity;   /* of real files, and of those in the store */
    int store_fd;
    int held; /* see contents_name */
    unsigned numbers;
    uint64_t files, bytes_copied;
    uid_t user;
    gid_t group;
    mode_t umask;
    bool umask_varies;
};

bool tree_open(Shadow *shadow, Error *error);
void tree_close(Shadow *shadow);

/* Setting up. Paths are absolute, with links resolved. Rehearsed folders come first, outer ones
 * before inner. Each gives NULL if a folder on the way is not there. */
Node *tree_add_root(Shadow *shadow, const char *path);
/* The folder's node, which is a way unless it is rehearsed. */
Node *tree_add_way(Shadow *shadow, const char *path);
/* An empty private file or folder, in the place of whatever is there. */
Node *tree_add_private(Shadow *shadow, const char *path, mode_t mode);
/* What a rehearsed folder has at this path; or NULL. */
Node *tree_find(Shadow *shadow, const char *path);

/* Makes it CageCheck's own, with all under it. */
void tree_close_off(Node *node);

/* The folder's entry of that name. NULL with errno 0 where a way knows none. */
Entry *tree_entry(Shadow *shadow, Node *folder, const char *name);
/* Makes every real name of the folder known. */
int tree_load(Shadow *shadow, Node *folder);
/* The node of an open file, whether that is the real one or the store's; or NULL. */
Node *tree_identify(const Shadow *shadow, const struct stat *info);

/* What a file that is made in this folder under this umask gets of a mode. */
mode_t tree_masked(Node *folder, mode_t mode, mode_t umask);
/* A new file with no name yet, that is to lie in this folder. NULL with errno set. */
Node *tree_make(Shadow *shadow, Node *folder, mode_t mode, const char *link);
/* The same, with this name. */
int tree_add(Shadow *shadow, Node *folder, Entry *entry, mode_t mode, const char *link);
/* Gives the name to this node, or with NULL to none. */
void tree_set(Shadow *shadow, Node *folder, Entry *entry, Node *node);
/* Before any change to its `info`. */
void tree_touch(Shadow *shadow, Node *node);

/* Whether the user may do this to it, as for access(). Root gets no more than an owner. */
int tree_denies(const Shadow *shadow, Node *node, int wanted);

/* The bits of its mode that let it run as its owner or group. */
mode_t tree_special_rights(const Node *node);

char *tree_path(Arena *arena, const Node *node);
/* The real file's, as it was first seen. */
const struct stat *tree_seen(const Node *node);
void tree_tell(Shadow *shadow, ShadowEvent event, const Node *node, const char *what);
bool tree_is_secret(Shadow *shadow, Node *node);

/* Puts an empty file of its type in the store, under the next number, unless it has one there. */
int tree_store(Shadow *shadow, Node *node);
/* Gives its folder in the store all its names, so that the kernel can list them. */
int tree_mark(Shadow *shadow, Node *folder);
