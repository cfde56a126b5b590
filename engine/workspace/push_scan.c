#include "engine/workspace/push_scan.h"

#include "engine/base/line.h"
#include "engine/base/map.h"
#include "engine/base/text.h"
#include "engine/egress/new_leak.h"
#include "engine/git/objects.h"
#include "engine/policy/shared_files.h"

#include <sys/param.h>

enum {
    LARGEST_OBJECT = 32 * 1024 * 1024,
    MOST_BYTES = 1024 * 1024 * 1024,
    MOST_OBJECTS = 200 * 1000,
    MOST_VERSIONS = 4,
    SHORT_ID = 12,
    LONGEST_POINTER = 1024,
};

typedef struct {
    const TreeChange *first; /* that brought it in; or NULL */
    Strings versions;        /* upstream's of the same file, from which it descends */
} Fresh;

typedef struct {
    Arena *arena;
    const GitCall *call;
    const Vault *vault;
    PushScan *result;
    Strings commits; /* parents first */
    Strings edges;   /* upstream's commits on which they stand */
    GitObjects objects;
    Map fresh; /* by id */
    TreeChanges changes;
    Buf old_names; /* read when first needed */
} Scan;

/* The list of objects, and not any diff, decides what is read: it is all that git could send. */
static bool list_new(Scan *scan, const char *tip, Error *error)
{
    Arena *arena = scan->arena;
    Strings lines, ids;
    if (!git_call_lines(arena, scan->call,
                        GIT_WORDS("rev-list", "--topo-order", "--reverse", "--boundary", tip,
                                  "--not", "--branches"),
                        &lines, error) ||
        !git_call_lines(
            arena, scan->call,
            GIT_WORDS("rev-list", "--objects", "--no-object-names", tip, "--not", "--branches"),
            &ids, error))
        return false;
    VEC_EACH (line, &lines)
        VEC_PUSH(arena, **line == '-' ? &scan->edges : &scan->commits, *line + (**line == '-'));
    scan->result->commits = scan->commits.len;
    if (ids.len > MOST_OBJECTS)
        return error_set(error, "it has more than %d new objects", MOST_OBJECTS);
    if (!objects_find(arena, scan->call, &ids, &scan->objects, error))
        return false;
    VEC_EACH (object, &scan->objects)
        *map_put(arena, &scan->fresh, bytes_of(object->id)) = ARENA_NEW(arena, Fresh);
    return scan->objects.len == ids.len || error_set(error, "some of its objects are missing");
}

static void add_version(Scan *scan, Fresh *fresh, const char *id)
{
    if (fresh->versions.len < MOST_VERSIONS)
        strings_add_once(scan->arena, &fresh->versions, id);
}

static bool trace_files(Scan *scan, Error *error)
{
    if (!objects_diff(scan->arena, scan->call,
                      GIT_WORDS(GIT_DIFF_TREE, "--stdin", "--root", "-m", "-M"), &scan->commits,
                      &scan->changes, error))
        return false;
    VEC_EACH (change, &scan->changes) {
        Fresh *after = map_get(&scan->fresh, bytes_of(change->new_id));
        const Fresh *before = map_get(&scan->fresh, bytes_of(change->old_id));
        if (!after || after == before)
            continue;
        after->first = after->first ? after->first : change;
        if (before)
            VEC_EACH (id, &before->versions)
                add_version(scan, after, *id);
        else if (change->old_mode)
            add_version(scan, after, change->old_id);
    }
    return true;
}

/* What cannot be read excuses nothing. */
static void read_versions(const Scan *scan, const Strings *ids, Buf *out)
{
    AUTO_OBJECTS ObjectReader reader = {scan->call, *ids};
    for (GitObject object; objects_next(&reader, LARGEST_OBJECT, &object);)
        if (objects_is_whole_blob(&object))
            buf_add(out, object.bytes.data, object.size + 1);
}

static Bytes old_names(Scan *scan)
{
    bool unread = !scan->old_names.size;
    for (size_t at = 0; unread && at < scan->edges.len && at < MOST_VERSIONS; at++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error unreadable = {0};
        Bytes names = git_call_text(
            &arena, scan->call,
            GIT_WORDS("ls-tree", "-r", "-z", "--name-only", scan->edges.items[at]), &unreadable);
        buf_add(&scan->old_names, names.data, names.size);
    }
    return buf_bytes(&scan->old_names);
}

/* Returns false, which ends the reading. */
static bool refuse(Scan *scan, const Leak *leak, const char *place)
{
    bool opaque = text_equal(leak->rule, "unscannable");
    scan->result->rule = opaque ? "unscannable" : "push_secret";
    scan->result->reason = arena_printf(scan->arena, "%s holds %s%s%s", place, leak->what,
                                        leak->under ? ", as " : "", text_or_empty(leak->under));
    return false;
}

/* Paths have been searched by now, but one that upstream has was excused. */
static const char *place_of(const Scan *scan, const GitObject *object)
{
    AUTO_ARENA Arena arena = {0};
    const TreeChange *change = ((Fresh *)map_get(&scan->fresh, bytes_of(object->id)))->first;
    if (text_equal(object->type, "commit"))
        return arena_printf(scan->arena, "the message or author of commit %.*s", SHORT_ID,
                            object->id);
    if (!change)
        return arena_printf(scan->arena, "the %s %.*s", object->type, SHORT_ID, object->id);
    bool secret = vault_search(scan->vault, &arena, bytes_of(change->path)).rule != NULL;
    return arena_printf(scan->arena, "%s in commit %.*s", secret ? "a file" : change->path,
                        SHORT_ID, change->commit);
}

static bool search_object(Scan *scan, const GitObject *object)
{
    static const Leak pointer = {"unscannable",
                                 "a new Git LFS pointer, whose file cannot be scanned or pushed"};
    Bytes bytes = object->bytes;
    bool is_file = text_equal(object->type, "blob");
    /* A pointer's file would stay in the clone, and upstream would name what it lacks. */
    if (is_file && bytes.size < LONGEST_POINTER &&
        text_starts(bytes.data, "version https://git-lfs.github.com/spec/v1\n"))
        return refuse(scan, &pointer, place_of(scan, object));
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf older = {0};
    Leak leak = vault_search(scan->vault, &arena, bytes);
    if (leak.rule && is_file) {
        const Fresh *fresh = map_get(&scan->fresh, bytes_of(object->id));
        read_versions(scan, &fresh->versions, &older);
    }
    if (older.size)
        leak = new_leak(scan->vault, &arena, bytes, buf_bytes(&older));
    else if (leak.rule && text_equal(object->type, "tree"))
        leak = new_leak(scan->vault, &arena, bytes, old_names(scan));
    if (!leak.rule)
        return true;
    const char *place = place_of(scan, object);
    if (is_file && !memchr(bytes.data, '\0', bytes.size))
        place = arena_printf(&arena, "line %zu of %s",
                             line_number_at(bytes, MIN(leak.at, bytes.size)), place);
    return refuse(scan, &leak, place);
}

static bool search_objects(Scan *scan, Error *error)
{
    AUTO_OBJECTS ObjectReader reader = {scan->call};
    VEC_EACH (object, &scan->objects)
        VEC_PUSH(scan->arena, &reader.names, object->id);
    for (GitObject object; objects_next(&reader, LARGEST_OBJECT, &object);) {
        if (!object.type || object.bytes.size != object.size)
            return error_set(error, "git cannot read the object %s", object.name);
        if (!search_object(scan, &object))
            break;
    }
    return true;
}

/* A secret with a slash in it lies in no one tree. */
static bool search_paths(Scan *scan)
{
    Map seen = {0};
    VEC_EACH (change, &scan->changes) {
        AUTO_ARENA Arena arena = {0};
        Bytes path = bytes_of(change->path);
        if (!change->new_mode || !map_add(scan->arena, &seen, path))
            continue;
        Leak leak = vault_search(scan->vault, &arena, path);
        if (leak.rule)
            leak = new_leak(scan->vault, &arena, path, old_names(scan));
        if (leak.rule)
            return refuse(
                scan, &leak,
                arena_printf(&arena, "a file's name in commit %.*s", SHORT_ID, change->commit));
    }
    return true;
}

/* What a merge takes from one of its parents is not the agent's work. */
static bool search_approvals(Scan *scan, Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    const char *commits = text_join_all(scan->arena, &scan->commits, "\n");
    if (!git_call(scan->call,
                  GIT_WORDS(GIT_DIFF_TREE, "--stdin", "--root", "-r", "-c", "--name-only",
                            "--no-commit-id", "--", SHARED_FOLDER),
                  bytes_of(arena_printf(scan->arena, "%s\n", commits)), GIT_LIST_LIMIT, &answer,
                  error))
        return false;
    if (strstr(buf_text(&answer.out), SHARED_FOLDER))
        *scan->result =
            (PushScan){scan->commits.len, "policy_tamper",
                       "it changes " SHARED_FOLDER "/, where only a person shares approvals"};
    return true;
}

static bool check_sizes(const Scan *scan, Error *error)
{
    size_t total = 0;
    VEC_EACH (object, &scan->objects) {
        if (object->size > LARGEST_OBJECT)
            return error_set(error, "%s is larger than %s", place_of(scan, object),
                             text_size(scan->arena, LARGEST_OBJECT));
        total += object->size;
    }
    return total <= MOST_BYTES ||
           error_set(error, "it adds more than %s", text_size(scan->arena, MOST_BYTES));
}

bool push_scan(Arena *arena, const GitCall *call, const Vault *vault, const char *commit,
               PushScan *result, Error *error)
{
    *result = (PushScan){0};
    Scan scan = {arena, call, vault, result};
    bool ok = list_new(&scan, commit, error) && trace_files(&scan, error) &&
              check_sizes(&scan, error) && search_approvals(&scan, error) &&
              (result->rule || !search_paths(&scan) || search_objects(&scan, error));
    buf_free(&scan.old_names);
    return ok;
}
