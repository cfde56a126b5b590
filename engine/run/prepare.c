/* From the boundary to the walls, the environment and the decoy that a command starts with. */
#include "engine/run/keeper.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/walls/command_calls.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static Strings environment(Keeper *keeper)
{
    Arena *arena = keeper->watch.arena;
    const RunBoundary *boundary = &keeper->watch.run->boundary;
    const Enclosure *enclosure = keeper->request->enclosure;
    Strings all = {0};
    if (enclosure)
        strings_add_all(arena, &all, &enclosure->environment);
    for (char **entry = environ; !enclosure && *entry; entry++) {
        const char *name = arena_copy(arena, *entry, strcspn(*entry, "="));
        if (!strings_contain(&boundary->scrubbed, name) && !text_equal(name, "IN_CAGE") &&
            !(boundary->private_tmp && text_equal(name, "TMPDIR")))
            VEC_PUSH(arena, &all, *entry);
    }
    VEC_PUSH(arena, &all, "IN_CAGE=1");
    if (boundary->private_tmp)
        VEC_PUSH(arena, &all, arena_printf(arena, "TMPDIR=%s", keeper->scratch.temp));
    VEC_PUSH(arena, &all, NULL);
    return all;
}

/* Beside the database is the one place that is sure to be writable and never allowed. */
static bool make_decoy(Keeper *keeper, Error *error)
{
    Watch *watch = &keeper->watch;
    const char *database = file_real_path(watch->arena, watch->policy->places.database);
    char *path = arena_printf(watch->arena, "%s-decoy-XXXXXX",
                              database ? database : watch->policy->places.database);
    AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "cannot make the self-test's decoy %s: %m", path);
    keeper->steps.decoy = watch->decoy = path;
    return true;
}

/* Not even root keeps a capability there. The decoy is beside the database, which is closed. */
static bool build_enclosure(Keeper *keeper, Error *error)
{
    Watch *watch = &keeper->watch;
    const Enclosure *enclosure = watch->enclosure = keeper->request->enclosure;
    watch->run->boundary = (RunBoundary){.hide_secrets = true,
                                         .no_net = true,
                                         .writable = enclosure->writable,
                                         .hidden = enclosure->secrets};
    watch->writable = enclosure->writable;
    watch->streams = grants_streams(watch->arena, &enclosure->secrets);
    VEC_PUSH(watch->arena, &watch->streams, "/dev/zero");
    VEC_PUSH(watch->arena, &watch->streams, "/dev/full");
    keeper->steps.ruleset = &keeper->ruleset;
    keeper->steps.filter = COMMAND_OF_ENCLOSURE;
    keeper->steps.folder = enclosure->folder;
    if (!make_decoy(keeper, error) || !grants_enclose(&keeper->ruleset, watch->policy->landlock_abi,
                                                      enclosure, &watch->streams, error))
        return false;
    watch->run->landlock_abi = keeper->ruleset.abi;
    return setup_keep_capabilities(WITNESS_CAPABILITIES & ~STEPS_CAPABILITIES) ||
           error_set(error, "cannot drop privileges: %m");
}

static bool build_walls(Keeper *keeper, Error *error)
{
    Watch *watch = &keeper->watch;
    const RunBoundary *boundary = &watch->run->boundary;
    if (!make_decoy(keeper, error))
        return false;
    strings_add_all(watch->arena, &watch->writable, &boundary->writable);
    if (boundary->private_tmp)
        VEC_PUSH(watch->arena, &watch->writable, keeper->scratch.temp);
    Strings closed = {0};
    VEC_PUSH(watch->arena, &closed, watch->decoy);
    VEC_EACH (path, &boundary->hidden) {
        Strings *list = place_is_writable(watch, *path) ? &keeper->steps.covered : &closed;
        VEC_PUSH(watch->arena, list, *path);
    }
    if (keeper->steps.covered.len && watch->policy->namespaces == NAMESPACES_OFF)
        return error_set(error,
                         "%s lies inside an allowed folder, where only a mount namespace can hide "
                         "a file, and the policy has namespaces = off; allow only the folders that "
                         "it writes, or move the secret out",
                         keeper->steps.covered.items[0]);
    /* A mount does not cover a folder for a process that is in it already. */
    if (path_within_any(watch->run->folder, &keeper->steps.covered))
        return error_set(error,
                         "the working folder %s holds secrets, and cannot be hidden while it is "
                         "allowed; start in another folder",
                         watch->run->folder);
    keeper->steps.ruleset = &keeper->ruleset;
    keeper->steps.filter = (boundary->hide_secrets ? COMMAND_HIDES_SECRETS : 0) |
                           (boundary->no_net ? COMMAND_HAS_NO_NET : 0);
    watch->streams = grants_streams(watch->arena, &boundary->hidden);
    if (!grants_build(&keeper->ruleset, watch->policy->landlock_abi, &watch->writable,
                      &watch->streams, boundary->hide_secrets ? &closed : NULL, error))
        return false;
    watch->run->landlock_abi = keeper->ruleset.abi;
    return setup_keep_capabilities(WITNESS_CAPABILITIES | 1 << CAP_SYS_ADMIN) ||
           error_set(error, "cannot drop privileges: %m");
}

bool keeper_prepare(Keeper *keeper, Error *error)
{
    const RunRequest *request = keeper->request;
    Arena *arena = keeper->watch.arena;
    if (!run_plan(request, arena, &keeper->watch.run->boundary, error) ||
        (request->private_tmp && !scratch_make(arena, INPUTS_SNIPPET_NAME, bytes_of(""),
                                               &(Inputs){0}, &keeper->scratch, error)) ||
        (!request->allow_all &&
         !(request->enclosure ? build_enclosure : build_walls)(keeper, error)))
        return error_set(error, "nothing was run: %s", error->message);
    keeper->inherited = grants_inherited(arena);
    Strings argv = {0};
    strings_add_all(arena, &argv, &request->argv);
    VEC_PUSH(arena, &argv, NULL);
    keeper->steps.argv = argv.items;
    keeper->steps.envp = environment(keeper).items;
    return true;
}
