#include "engine/change/blobs.h"

#include "engine/base/text.h"
#include "engine/lang/codefile.h"

#include <sys/param.h>
#include <sys/stat.h>

enum { MOST_KEPT = 512 * 1024 * 1024 };

/* Several paths may have one blob. */
typedef struct {
    Blob blob;
    bool named;
    size_t limit;
} Wanted;

typedef struct {
    Blobs *blobs;
    size_t kept;
} Reading;

static bool is_candidate(const char *path, unsigned mode)
{
    return codefile_may_be(path, mode) || (S_ISLNK(mode) && codefile_is_named(path));
}

void blobs_want(Blobs *blobs, const char *path, unsigned mode, const char *id)
{
    if (!is_candidate(path, mode))
        return;
    void **slot = map_put(blobs->arena, &blobs->wanted, bytes_of(id));
    if (!*slot) {
        *slot = ARENA_NEW(blobs->arena, Wanted);
        VEC_PUSH(blobs->arena, &blobs->ids, id);
    }
    Wanted *wanted = *slot;
    *wanted = (Wanted){{.fault = "git cannot read it"},
                       wanted->named || codefile_is_named(path),
                       MAX(wanted->limit, codefile_limit(path))};
}

static bool keep(const GitObject *object, Bytes bytes, void *context)
{
    Reading *reading = context;
    Wanted *wanted = map_get(&reading->blobs->wanted, bytes_of(object->name));
    wanted->blob = (Blob){0};
    if (!wanted->named && !codefile_is_script(bytes))
        return true;
    reading->kept += bytes.size;
    if (reading->kept > MOST_KEPT)
        wanted->blob.fault = "the change is too large to scan as one; split it";
    else
        wanted->blob.bytes = arena_bytes(reading->blobs->arena, bytes);
    return true;
}

/* git is ended once it has given the start. */
static bool may_be_script(const GitCall *call, const char *id)
{
    AUTO_GIT_ANSWER GitAnswer start = {0};
    AUTO_ERROR Error cut_short = {0};
    (void)git_call(call, GIT_WORDS("cat-file", "blob", id), bytes_of(""), LANGUAGE_START, &start,
                   &cut_short);
    return !start.out.size || codefile_is_script(buf_bytes(&start.out));
}

bool blobs_read(Blobs *blobs, const GitCall *call, Error *error)
{
    Arena *arena = blobs->arena;
    GitObjects all = {0}, small = {0};
    if (!objects_find(arena, call, &blobs->ids, &all, error))
        return false;
    VEC_EACH (object, &all) {
        Wanted *wanted = map_get(&blobs->wanted, bytes_of(object->name));
        if (object->size <= wanted->limit)
            VEC_PUSH(arena, &small, *object);
        else if (wanted->named || may_be_script(call, object->id))
            wanted->blob.fault = arena_printf(arena, "it is larger than the limit of %s",
                                              text_size(arena, wanted->limit));
        else
            wanted->blob = (Blob){0};
    }
    return objects_read(call, &small, keep, &(Reading){blobs}, error);
}

Blob blobs_get(const Blobs *blobs, const char *path, unsigned mode, const char *id)
{
    const Wanted *wanted = is_candidate(path, mode) ? map_get(&blobs->wanted, bytes_of(id)) : NULL;
    return wanted && (wanted->blob.fault || codefile_is(path, wanted->blob.bytes)) ? wanted->blob
                                                                                   : (Blob){0};
}
