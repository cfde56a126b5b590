#include "engine/check/modules/uncommitted.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/new_findings.h"
#include "engine/git/objects.h"
#include "engine/lang/intake/intake.h"

#include <unistd.h>

enum { GIT_SECONDS = 10, MOST_DELETED = 200 };

#define AT_HEAD "HEAD:"

typedef struct {
    Arena *arena;
    const char *root;
    Strings names; /* as git is asked for them */
    Map modules;   /* by those */
    Map *old;      /* by a module's real path: the committed Bytes */
    NewFindings *new_findings;
} Repository;

/* The repository may be hostile. Reading its objects starts no program once git may not fetch. */
static GitCall call_in(Arena *arena, const char *root)
{
    GitCall call = {root, .as_configured = !places_in_workspace(root), .seconds = GIT_SECONDS};
    strings_add_words(arena, &call.variables,
                      GIT_WORDS("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="));
    return call;
}

static void ask_for(Repository *repository, const char *path, ModuleText *module)
{
    const char *name = arena_printf(repository->arena, AT_HEAD "%s", path);
    if (map_get(&repository->modules, bytes_of(name)))
        return;
    VEC_PUSH(repository->arena, &repository->names, name);
    *map_put(repository->arena, &repository->modules, bytes_of(name)) = module;
}

/* A module that git does not know may have come from a file that is gone. */
static void add_deleted(Repository *repository, ObjectReader *reader)
{
    Arena *arena = repository->arena;
    AUTO_ERROR Error unlisted = {0};
    Bytes all = git_call_text(arena, reader->git,
                              GIT_WORDS("ls-tree", "-rz", "--name-only", "HEAD"), &unlisted);
    Strings paths = text_split(arena, all, '\0');
    size_t count = 0;
    VEC_EACH (path, &paths) {
        if (count == MOST_DELETED || !text_ends(*path, ".py") ||
            folder_has(repository->root, *path))
            continue;
        count++;
        GitObject old = objects_get(reader, arena_printf(arena, AT_HEAD "%s", *path), INTAKE_LIMIT);
        if (objects_is_whole_blob(&old))
            new_findings_add(repository->new_findings,
                             &(FileVersions){old.name, *path,
                                             .of[VERSION_BEFORE] = arena_bytes(arena, old.bytes)},
                             1);
    }
}

static void read_committed(Repository *repository)
{
    Arena *arena = repository->arena;
    GitCall call = call_in(arena, repository->root);
    AUTO_OBJECTS ObjectReader reader = {&call, repository->names};
    bool has_new = false;
    for (GitObject object; objects_next(&reader, INTAKE_LIMIT, &object);) {
        const ModuleText *module = map_get(&repository->modules, bytes_of(object.name));
        has_new |= !object.type;
        if (!objects_is_whole_blob(&object))
            continue;
        Bytes *old = ARENA_NEW(arena, Bytes);
        *old = bytes_equal(object.bytes, module->bytes) ? module->bytes
                                                        : arena_bytes(arena, object.bytes);
        *map_put(arena, repository->old, bytes_of(module->real)) = old;
    }
    if (has_new)
        add_deleted(repository, &reader);
}

void uncommitted_scan(ModuleTexts *modules, Findings *findings)
{
    AUTO_ARENA Arena arena = {0};
    NewFindings new_findings = {&arena, findings->policy, findings};
    Map old = {0};
    VEC(Repository) repositories = {0};
    VEC_EACH (module, modules) {
        const char *root = git_nearest_root(&arena, path_folder(&arena, module->real));
        if (!root)
            continue;
        size_t at = 0;
        while (at < repositories.len && !text_equal(repositories.items[at].root, root))
            at++;
        if (at == repositories.len)
            VEC_PUSH(&arena, &repositories,
                     (Repository){&arena, root, .old = &old, .new_findings = &new_findings});
        ask_for(&repositories.items[at], module->real + strlen(root) + (root[1] != '\0'), module);
    }
    VEC_EACH (repository, &repositories)
        read_committed(repository);
    VEC_EACH (module, modules) {
        const Bytes *before = map_get(&old, bytes_of(module->real));
        module->uncommitted = !before || !bytes_equal(*before, module->bytes);
        if (module->uncommitted)
            new_findings_add(&new_findings,
                             &(FileVersions){module->name,
                                             module->name,
                                             {module->bytes, before ? *before : (Bytes){0}}},
                             1);
    }
    new_findings_report(&new_findings);
}
