#include "engine/agent/branch_python.h"

#include "engine/agent/origin.h"
#include "engine/agent/upstream.h"
#include "engine/git/objects.h"
#include "engine/intake/intake.h"
#include "engine/repo/pyfile.h"

enum { MOST_READ = 256 * 1024 * 1024 };

/* Each is a blob's id, or NULL where that version cannot be Python. */
typedef struct {
    const char *path, *before, *after, *base;
} Versions;

typedef struct {
    BranchPython *python;
    Arena *arena;
    VEC(Versions) files;
    Map blobs; /* Bytes by id */
} Reading;

static const char *candidate(const char *path, unsigned mode, const char *id)
{
    return pyfile_may_be(path, mode) ? id : NULL;
}

static bool list_files(Reading *reading, const GitCall *call, const char *base, const char *before,
                       const char *after, Error *error)
{
    Arena *arena = reading->arena;
    TreeChanges whole = {0}, step = {0};
    Map own = {0};
    if (!objects_changes(arena, call, GIT_WORDS(base, after), &(Strings){0}, &whole, error) ||
        (before &&
         !objects_changes(arena, call, GIT_WORDS(before, after), &(Strings){0}, &step, error)))
        return false;
    VEC_EACH (change, &whole)
        *map_put(arena, &own, bytes_of(change->path)) = change;
    VEC_EACH (change, before ? &step : &whole) {
        const char *path = change->path;
        const TreeChange *since_base = map_get(&own, bytes_of(path));
        Versions versions = {path, candidate(path, change->old_mode, change->old_id),
                             candidate(path, change->new_mode, change->new_id)};
        if (before && since_base)
            versions.base = candidate(path, since_base->old_mode, since_base->old_id);
        /* What equals the default branch's is not the agent's. What left may have moved. */
        if (versions.after ? since_base != NULL : versions.before != NULL)
            VEC_PUSH(arena, &reading->files, versions);
    }
    return true;
}

static bool keep_blob(const GitObject *object, Bytes bytes, void *context)
{
    Reading *reading = context;
    Bytes *kept = ARENA_NEW(reading->arena, Bytes);
    *kept = arena_bytes(reading->arena, bytes);
    *map_put(reading->arena, &reading->blobs, bytes_of(object->id)) = kept;
    return true;
}

static bool read_blobs(Reading *reading, const GitCall *call, Error *error)
{
    Strings ids = {0};
    GitObjects all = {0}, small = {0};
    VEC_EACH (file, &reading->files) {
        const char *const versions[] = {file->after, file->before, file->base};
        for (size_t at = 0; at < ARRAY_LEN(versions); at++)
            if (versions[at])
                VEC_PUSH(reading->arena, &ids, versions[at]);
    }
    if (!objects_find(reading->arena, call, &ids, &all, error))
        return false;
    size_t total = 0;
    VEC_EACH (object, &all)
        if (object->size <= INTAKE_LIMIT && (total += object->size) <= MOST_READ)
            VEC_PUSH(reading->arena, &small, *object);
    return objects_read(call, &small, keep_blob, reading, error);
}

static Bytes python_in(const Reading *reading, const char *path, const char *id)
{
    const Bytes *bytes = id ? map_get(&reading->blobs, bytes_of(id)) : NULL;
    return bytes && (pyfile_is_named(path) || pyfile_is_script(*bytes)) ? *bytes : (Bytes){0};
}

static void add_file(Reading *reading, const Versions *file)
{
    Arena *arena = reading->arena;
    const char *path = file->path;
    Bytes after = python_in(reading, path, file->after);
    novelty_add(&reading->python->novelty,
                &(Change){path, python_in(reading, path, file->before), after,
                          python_in(reading, path, file->base), path});
    if (file->after && !after.data && pyfile_is_named(path))
        VEC_PUSH(arena, &reading->python->files, (PythonFile){path, .fault = "it is too large"});
    if (after.data && !pyfile_is_blank(path, after) && !pyfile_why_left_out(arena, path, after))
        VEC_PUSH(arena, &reading->python->files, (PythonFile){path, after});
}

bool branch_python_read(const GitCall *call, const Workspace *workspace, const char *before,
                        const char *after, BranchPython *python, Error *error)
{
    Arena *arena = &python->novelty.arena;
    Reading reading = {python, arena};
    const char *head = bare_head(arena, workspace->origin, error);
    const char *base =
        head ? objects_base(arena, call, arena_printf(arena, BRANCH_REFS "%s", head), after, error)
             : NULL;
    if (!base || !list_files(&reading, call, base, before, after, error) ||
        !read_blobs(&reading, call, error))
        return false;
    VEC_EACH (file, &reading.files)
        add_file(&reading, file);
    return true;
}

CheckRequest branch_python_request(BranchPython *python, const Workspace *workspace,
                                   const PythonFile *file)
{
    return (CheckRequest){.name = file->path,
                          .origin = agent_origin(&python->novelty.arena, workspace),
                          .input = file->bytes,
                          .as_saved = true,
                          .policy = python->novelty.policy,
                          .project = workspace->repo,
                          .project_file = file->path,
                          .existing = novelty_existing(&python->novelty, file->path)};
}
