#include "engine/shadow/tree.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <linux/xattr.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#define NO_REAL_FILE (1ULL << 62) /* has this bit in its inode's number */

typedef struct {
    uint64_t device, inode;
} Identity;

static void remember(Shadow *shadow, const struct stat *info, Node *node)
{
    Identity *key = ARENA_NEW(&shadow->arena, Identity);
    *key = (Identity){info->st_dev, info->st_ino};
    *map_put(&shadow->arena, &shadow->by_identity, (Bytes){(char *)key, sizeof *key}) = node;
}

/* The store gives up a file that has lost its last name, and its number then passes on. */
Node *tree_identify(const Shadow *shadow, const struct stat *info)
{
    Identity key = {info->st_dev, info->st_ino};
    Node *node = map_get(&shadow->by_identity, (Bytes){(char *)&key, sizeof key});
    bool is_given_up =
        node && node->is_released && !(node->origin && node->info.st_ino == info->st_ino);
    return is_given_up && info->st_nlink ? NULL : node;
}

char *tree_path(Arena *arena, const Node *node)
{
    size_t size = 0;
    for (const Node *each = node; each->folder; each = each->folder)
        size += strlen(each->name) + 1;
    char *path = arena_alloc(arena, size + 2);
    for (*path = '/'; node->folder; node = node->folder) {
        size -= strlen(node->name);
        memcpy(path + size, node->name, strlen(node->name));
        path[--size] = '/';
    }
    return path;
}

const struct stat *tree_seen(const Node *node)
{
    return node->seen ? node->seen : &node->info;
}

void tree_tell(Shadow *shadow, ShadowEvent event, const Node *node, const char *what)
{
    AUTO_ARENA Arena arena = {0};
    int cause = errno;
    shadow->tell(shadow->context, event, node, tree_path(&arena, node), what);
    errno = cause;
}

bool tree_is_secret(Shadow *shadow, Node *node)
{
    if (!node->is_judged && node->origin)
        node->is_secret |= node->is_own || shadow->is_secret(shadow->context, node);
    node->is_judged = true;
    return node->is_secret;
}

static bool has_room_for_a_file(Shadow *shadow, const Node *folder)
{
    if (++shadow->files <= shadow->most_files)
        return true;
    tree_tell(shadow, SHADOW_TOO_MANY, folder, NULL);
    errno = ENOSPC;
    return false;
}

/* NULL with errno set. */
static Node *read_real(Shadow *shadow, const char *path)
{
    struct stat info;
    if (lstat(path, &info) < 0)
        return NULL;
    Node *twin = tree_identify(shadow, &info);
    if (twin && twin->origin && !S_ISDIR(info.st_mode) &&
        twin->real_names < tree_seen(twin)->st_nlink) {
        twin->real_names++;
        return twin;
    }
    if (twin && twin->origin)
        tree_tell(shadow, SHADOW_INEXACT, twin,
                  "is reached by two names, as in a folder that is mounted twice or ignores case");
    Node *node = ARENA_NEW(&shadow->arena, Node);
    *node = (Node){info, .origin = arena_strdup(&shadow->arena, path), .real_names = 1};
    if (S_ISLNK(info.st_mode) && !(node->link = file_read_link(&shadow->arena, AT_FDCWD, path)))
        return NULL;
    remember(shadow, &info, node);
    return node;
}

static Entry *add_entry(Shadow *shadow, Node *folder, const char *name, Node *real)
{
    Entry *entry = ARENA_NEW(&shadow->arena, Entry);
    *entry = (Entry){arena_strdup(&shadow->arena, name), real, real};
    *map_put(&shadow->arena, &folder->entries, bytes_of(entry->name)) = entry;
    *(folder->last ? &folder->last->next : &folder->first) = entry;
    folder->last = entry;
    if (!real)
        return entry;
    if (!real->folder) {
        real->folder = folder;
        real->name = entry->name;
    }
    real->is_own |= folder->is_own;
    real->is_supplied |= folder->is_supplied;
    folder->count++;
    return entry;
}

Entry *tree_entry(Shadow *shadow, Node *folder, const char *name)
{
    Entry *entry = map_get(&folder->entries, bytes_of(name));
    errno = 0;
    if (entry || (folder->is_way && !folder->takes_new))
        return entry;
    AUTO_ARENA Arena arena = {0};
    const char *path =
        folder->origin && !folder->is_loaded ? path_join(&arena, folder->origin, name) : NULL;
    if (folder->is_way && path && lstat(path, &(struct stat){0}) == 0)
        return NULL;
    if (!has_room_for_a_file(shadow, folder))
        return NULL;
    Node *real = path && !folder->is_way ? read_real(shadow, path) : NULL;
    if (real || !path || errno == ENOENT)
        return add_entry(shadow, folder, name, real);
    tree_tell(shadow, SHADOW_INEXACT, folder, "cannot be looked into as it really is");
    return NULL;
}

int tree_load(Shadow *shadow, Node *folder)
{
    if (folder->is_loaded || folder->is_way || !folder->origin)
        return 0;
    AUTO_FOLDER DIR *listing = folder_open_real(folder->origin);
    FOLDER_EACH (real, listing)
        if (!tree_entry(shadow, folder, real->d_name))
            return errno;
    if (errno)
        tree_tell(shadow, SHADOW_INEXACT, folder, "cannot be listed as it really is");
    folder->is_loaded = !errno;
    return errno;
}

static int make_of_type(int folder, const char *name, mode_t mode)
{
    if (S_ISDIR(mode))
        return mkdirat(folder, name, S_IRWXU);
    if (S_ISLNK(mode))
        return symlinkat(".", folder, name);
    return mknodat(folder, name,
                   (S_ISFIFO(mode) || S_ISSOCK(mode) ? mode & S_IFMT : S_IFREG) | S_IRWXU, 0);
}

/* A socket's file is there already, if it was bound. */
int tree_store(Shadow *shadow, Node *node)
{
    if (node->stored)
        return 0;
    char name[sizeof "4294967295"];
    snprintf(name, sizeof name, "%u", shadow->numbers + 1);
    struct stat info;
    if ((make_of_type(shadow->store_fd, name, node->info.st_mode) < 0 &&
         !(errno == EEXIST && S_ISSOCK(node->info.st_mode))) ||
        fstatat(shadow->store_fd, name, &info, AT_SYMLINK_NOFOLLOW) < 0) {
        shadow->tell(shadow->context, SHADOW_NO_ROOM, NULL, shadow->store, NULL);
        return ENOSPC;
    }
    shadow->numbers++;
    node->stored = path_join(&shadow->arena, shadow->store, name);
    remember(shadow, &info, node);
    if (node->origin || node->info.st_ino)
        return 0;
    /* It is to seem to lie on its folder's device, and so must not take a real file's number. */
    info.st_ino |= info.st_dev == node->info.st_dev ? 0 : NO_REAL_FILE;
    info.st_dev = node->info.st_dev;
    info.st_mode = node->info.st_mode;
    info.st_gid = node->info.st_gid;
    node->info = info;
    return 0;
}

static void learn_default(Node *folder)
{
    if (folder->knows_default || !folder->origin || folder->is_way)
        return;
    folder->knows_default = true;
    struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[512];
    } list;
    ssize_t size = lgetxattr(folder->origin, XATTR_NAME_POSIX_ACL_DEFAULT, &list, sizeof list);
    unsigned rights[ACL_OTHER + 1] = {0}, group = ACL_GROUP_OBJ;
    for (size_t at = 0; (ssize_t)(sizeof list.header + at * sizeof *list.entries) < size; at++) {
        rights[MIN(list.entries[at].e_tag, ACL_OTHER)] = list.entries[at].e_perm;
        group = list.entries[at].e_tag == ACL_MASK ? ACL_MASK : group;
        folder->has_default = true;
    }
    folder->default_mask =
        ~(rights[ACL_USER_OBJ] << 6 | rights[group] << 3 | rights[ACL_OTHER]) & ACCESSPERMS;
}

mode_t tree_masked(Node *folder, mode_t mode, mode_t umask)
{
    learn_default(folder);
    return mode & ALLPERMS & ~(folder->has_default ? (mode_t)folder->default_mask : umask);
}

Node *tree_make(Shadow *shadow, Node *folder, mode_t mode, const char *link)
{
    if (!has_room_for_a_file(shadow, folder))
        return NULL;
    learn_default(folder);
    bool inherits = folder->info.st_mode & S_ISGID;
    Node *node = ARENA_NEW(&shadow->arena, Node);
    *node = (Node){{.st_dev = folder->info.st_dev,
                    .st_gid = inherits ? folder->info.st_gid : shadow->group,
                    .st_mode = mode | (inherits && S_ISDIR(mode) ? S_ISGID : 0)},
                   .link = arena_strdup(&shadow->arena, link),
                   .line = shadow->line,
                   .default_mask = folder->default_mask,
                   .has_default = folder->has_default};
    if ((errno = tree_store(shadow, node)))
        return NULL;
    node->info.st_nlink = 0;
    if (link)
        node->info.st_size = (off_t)strlen(link);
    return node;
}

int tree_add(Shadow *shadow, Node *folder, Entry *entry, mode_t mode, const char *link)
{
    Node *node = tree_make(shadow, folder, mode, link);
    if (!node)
        return errno;
    tree_set(shadow, folder, entry, node);
    return 0;
}

void tree_touch(Shadow *shadow, Node *node)
{
    if (node->origin && !node->seen)
        node->seen = memcpy(ARENA_NEW(&shadow->arena, struct stat), &node->info, sizeof node->info);
    clock_gettime(CLOCK_REALTIME_COARSE, &node->info.st_ctim);
    node->line = shadow->line;
}

static int mark(Shadow *shadow, const Node *folder, const char *name, const Node *old,
                const Node *new)
{
    char path[sizeof "4294967295/" + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", path_base(folder->stored), name);
    if (old)
        (void)unlinkat(shadow->store_fd, path, S_ISDIR(old->info.st_mode) ? AT_REMOVEDIR : 0);
    if (!new || new->is_unlisted || make_of_type(shadow->store_fd, path, new->info.st_mode) == 0)
        return 0;
    tree_tell(shadow, SHADOW_NO_ROOM, folder, NULL);
    return ENOSPC;
}

int tree_mark(Shadow *shadow, Node *folder)
{
    if (folder->is_marked)
        return 0;
    int cause = tree_load(shadow, folder);
    cause = cause ? cause : tree_store(shadow, folder);
    for (const Entry *entry = folder->first; entry && !cause; entry = entry->next)
        cause = mark(shadow, folder, entry->name, NULL, entry->now);
    folder->is_marked = !cause;
    return cause;
}

/* A folder is linked from itself and from each folder in it, where the file system counts so. */
static void count_name(Shadow *shadow, Node *folder, Node *node, int change)
{
    tree_touch(shadow, node);
    folder->count += (size_t)change;
    if (!S_ISDIR(node->info.st_mode)) {
        node->info.st_nlink += (nlink_t)change;
        return;
    }
    if (folder->info.st_nlink > 1)
        folder->info.st_nlink += (nlink_t)change;
    if (change > 0 && !node->info.st_nlink)
        node->info.st_nlink = folder->info.st_nlink > 1 ? 2 : 1;
}

void tree_set(Shadow *shadow, Node *folder, Entry *entry, Node *node)
{
    Node *old = entry->now;
    tree_touch(shadow, folder);
    folder->info.st_mtim = folder->info.st_ctim;
    folder->is_altered = true;
    folder->has_new_time = false;
    if (folder->is_marked)
        (void)mark(shadow, folder, entry->name, old, node);
    entry->now = node;
    if (node) {
        count_name(shadow, folder, node, 1);
        node->is_moved |= node->folder != NULL;
        node->folder = folder;
        node->name = entry->name;
    }
    if (old)
        count_name(shadow, folder, old, -1);
}

int tree_denies(const Shadow *shadow, Node *node, int wanted)
{
    enum { OWNER_SHIFT = 6 };
    bool is_owner = node->info.st_uid == shadow->user;
    if (is_owner && (wanted & ~(int)(node->info.st_mode >> OWNER_SHIFT)))
        return EACCES;
    /* Its owner too is stopped by a read-only mount, or by a flag that makes it immutable. */
    if (!node->origin || !(wanted & ~node->allowed & (is_owner ? W_OK : ~0)))
        return 0;
    if (access(node->origin, wanted) < 0)
        return !is_owner || errno == EROFS || errno == EPERM ? errno : 0;
    node->allowed |= (unsigned)wanted;
    return 0;
}

mode_t tree_special_rights(const Node *node)
{
    mode_t mode = node->info.st_mode;
    return S_ISDIR(mode) ? 0 : mode & (S_ISUID | (mode & S_IXGRP ? S_ISGID : 0));
}

Node *tree_find(Shadow *shadow, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    Strings names = text_words(&arena, path, "/");
    Node *node = shadow->top;
    VEC_EACH (name, &names) {
        const Entry *entry =
            node && S_ISDIR(node->info.st_mode) ? tree_entry(shadow, node, *name) : NULL;
        node = entry ? entry->now : NULL;
    }
    return node && !node->is_way ? node : NULL;
}

Node *tree_add_way(Shadow *shadow, const char *path)
{
    if (!path[1])
        return shadow->top;
    AUTO_ARENA Arena arena = {0};
    Node *folder = tree_add_way(shadow, path_folder(&arena, path));
    Entry *entry = folder ? tree_entry(shadow, folder, path_base(path)) : NULL;
    Node *node = entry ? entry->now : folder && folder->is_way ? read_real(shadow, path) : NULL;
    if (node && !entry) {
        node->is_way = true;
        add_entry(shadow, folder, path_base(path), node);
    }
    return node && S_ISDIR(node->info.st_mode) ? node : NULL;
}

Node *tree_add_root(Shadow *shadow, const char *path)
{
    Node *root = tree_add_way(shadow, path);
    if (root && root->is_way)
        VEC_PUSH(&shadow->arena, &shadow->roots, root);
    if (root)
        root->is_way = false;
    return root;
}

/* Few are ever used, so it comes into the store only then. Till then it is like the empty store. */
static Node *make_private_folder(Shadow *shadow, const Node *folder, mode_t mode)
{
    Node *node = ARENA_NEW(&shadow->arena, Node);
    if (!has_room_for_a_file(shadow, folder) || fstat(shadow->store_fd, &node->info) < 0)
        return NULL;
    node->info.st_ino = NO_REAL_FILE | NO_REAL_FILE >> 1 | shadow->files;
    node->info.st_dev = folder->info.st_dev;
    node->info.st_mode = mode;
    return node;
}

Node *tree_add_private(Shadow *shadow, const char *path, mode_t mode)
{
    AUTO_ARENA Arena arena = {0};
    Node *folder = tree_add_way(shadow, path_folder(&arena, path));
    Node *node = !folder         ? NULL
                 : S_ISDIR(mode) ? make_private_folder(shadow, folder, mode)
                                 : tree_make(shadow, folder, mode, NULL);
    if (!node)
        return NULL;
    Entry *entry = map_get(&folder->entries, bytes_of(path_base(path)));
    entry = entry ? entry : add_entry(shadow, folder, path_base(path), NULL);
    folder->count += !entry->now;
    folder->is_altered = node->is_private = true;
    entry->was = entry->now = node;
    node->folder = folder;
    node->name = entry->name;
    node->info.st_nlink = S_ISDIR(mode) ? 2 : 1;
    return node;
}

void tree_close_off(Node *node)
{
    node->is_own = true;
    for (Entry *entry = node->first; entry; entry = entry->next)
        if (entry->now)
            tree_close_off(entry->now);
}

bool tree_open(Shadow *shadow, Error *error)
{
    shadow->held = -1;
    shadow->user = geteuid();
    shadow->group = getegid();
    shadow->store_fd = open(shadow->store, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (shadow->store_fd < 0 || !(shadow->top = read_real(shadow, "/")))
        return error_set(error, "cannot open %s: %m", shadow->store);
    shadow->top->is_way = true;
    return true;
}

void tree_close(Shadow *shadow)
{
    if (shadow->top) {
        fd_close(&shadow->store_fd);
        fd_close(&shadow->held);
    }
    arena_free(&shadow->arena);
}
