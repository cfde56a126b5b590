#include "engine/cage/launch.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/boundary.h"
#include "engine/cage/meter.h"
#include "engine/cage/precompile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char boot_script[] =
#include "boot.inc"
    ;

static const char setting_script[] =
#include "setting.inc"
    ;

/* It imports only what is built in, since a supplied file could stand in for anything else. */
static const char start_script[] = "exec(__import__('posix').environ[b'CAGECHECK_BOOT']); run()";

/* With HOME, PATH and the scratch's folders, the whole environment. Nothing is inherited. */
static const char *const fixed_environment[] = {
    "USER=user",
    "LOGNAME=user",
    "LANG=C.UTF-8",
    "LC_ALL=C.UTF-8",
    "TZ=UTC",
    "TERM=dumb",
    "PYTHONHASHSEED=0",
    "PYTHONDONTWRITEBYTECODE=1",
    "PYTHONUNBUFFERED=1",
    "PYTHONSAFEPATH=1", /* or 3.13.0 imports an input called linecache.py as it starts */
    "PYTHON_CPU_COUNT=2",
    "MPLBACKEND=Agg",
    "OMP_NUM_THREADS=1",
    "OPENBLAS_NUM_THREADS=1",
    "MKL_NUM_THREADS=1",
    "NUMEXPR_NUM_THREADS=1",
    "JOBLIB_MULTIPROCESSING=0", /* its workers are programs, which cannot start */
    "POLARS_MAX_THREADS=2",
    "RAYON_NUM_THREADS=2",
};

static Strings environment(Witness *witness)
{
    Arena *arena = &witness->arena;
    const char *temp = witness->scratch.temp;
    Strings all = {0};
    for (size_t i = 0; i < ARRAY_LEN(fixed_environment); i++)
        VEC_PUSH(arena, &all, fixed_environment[i]);
    VEC_PUSH(arena, &all, arena_printf(arena, "HOME=%s", witness->policy->places.home));
    VEC_PUSH(arena, &all,
             arena_printf(arena, "PATH=%s:/usr/bin:/bin",
                          path_folder(arena, witness->request->python->path)));
    VEC_PUSH(arena, &all, arena_printf(arena, "TMPDIR=%s", temp));
    VEC_PUSH(arena, &all, arena_printf(arena, "XDG_CACHE_HOME=%s/.cache", temp));
    VEC_PUSH(arena, &all, arena_printf(arena, "MPLCONFIGDIR=%s/.cache/matplotlib", temp));
    VEC_EACH (name, &witness->policy->expected[RULE_SECRET_ENV_READ])
        VEC_PUSH(arena, &all, arena_printf(arena, "%s=cagecheck-dummy-value", *name));
    /* The boot script takes these out again. */
    const CageRequest *request = witness->request;
    const Places *places = &witness->policy->places;
    precompile(arena, request->python, places, "BOOT", boot_script, &all);
    if (request->project || request->pytest)
        precompile(arena, request->python, places, "SETTING", setting_script, &all);
    if (request->project)
        VEC_PUSH(arena, &all, arena_printf(arena, "CAGECHECK_PROJECT=%s", request->project->root));
    if (request->pytest)
        VEC_PUSH(arena, &all, "CAGECHECK_PYTEST=1");
    VEC_PUSH(arena, &all, NULL);
    return all;
}

static Strings arguments(Witness *witness)
{
    const char *const first[] = {witness->request->python->path, "-S", "-c", start_script,
                                 witness->scratch.script};
    Strings all = {0};
    for (size_t i = 0; i < ARRAY_LEN(first); i++)
        VEC_PUSH(&witness->arena, &all, first[i]);
    VEC_EACH (argument, &witness->request->inputs->args)
        VEC_PUSH(&witness->arena, &all, *argument);
    VEC_PUSH(&witness->arena, &all, NULL);
    return all;
}

/* What neither a `read` line nor a project opens: secrets, CageCheck's own files, and other runs'
 * scratch folders. */
static bool stays_closed(const char *path, const Witness *witness)
{
    const RuleSet closed = RULE_BIT(RULE_SECRET_PATH_READ) | RULE_BIT(RULE_POLICY_TAMPER);
    const Project *project = witness->request->project;
    if (path_within(path, witness->scratch.base))
        return true;
    if (project && path_within(path, project->root))
        return project_is_closed(project, path);
    return boundary_judge(witness->policy, path, ACCESS_WRITE, false) & closed;
}

static PathState state_of(const char *path, const void *context)
{
    const Witness *witness = context;
    const Project *project = witness->request->project;
    if (stays_closed(path, witness))
        return PATH_CLOSED;
    return project && project_is_clear(project, path) && !path_within(witness->scratch.base, path)
               ? PATH_CLEAR
               : PATH_OPEN;
}

/* A project's environment can name any folder as its library. */
static bool shows_other_processes(const Witness *witness, const char *path)
{
    const char *base = witness->scratch.base;
    return path_within(path, "/proc") || path_within(path, base) || path_within(base, path);
}

static bool grant_all(Witness *witness, Ruleset *ruleset, Error *error)
{
    for (const SystemPath *system = boundary_system_paths; system->path; system++)
        if (!landlock_grant(ruleset, system->path, system->writable ? GRANT_WRITE : GRANT_READ,
                            error))
            return false;
    const Project *project = witness->request->project;
    VEC_EACH (path, &witness->request->python->readable) {
        if (shows_other_processes(witness, *path))
            continue;
        if (project && path_within(*path, project->root)
                ? !landlock_grant_except(ruleset, *path, state_of, witness, error)
                : !landlock_grant_real(ruleset, *path, GRANT_READ, error))
            return false;
    }
    if (project && !landlock_grant_except(ruleset, project->root, state_of, witness, error))
        return false;
    VEC_EACH (path, &witness->policy->readable) {
        const char *real = file_real_path(&witness->arena, *path);
        if (!real)
            return error_set(
                error, "the policy's read = %s cannot be opened: %m; mend or remove that line",
                *path);
        if (!landlock_grant_except(ruleset, real, state_of, witness, error))
            return false;
    }
    return landlock_grant(ruleset, witness->scratch.work, GRANT_WRITE, error) &&
           landlock_grant(ruleset, witness->scratch.temp, GRANT_WRITE, error);
}

/* Sealed, so that it is no place to write. */
static int open_input(Witness *witness)
{
    int fd = memfd_create("stdin", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct stat info;
    if (fd >= 0 && fd_write_all(fd, witness->request->inputs->standard_input) &&
        lseek(fd, 0, SEEK_SET) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0 &&
        fstat(fd, &info) == 0)
        witness->input = info.st_ino;
    else
        fd_close(&fd);
    return fd;
}

static int open_output(int *reader)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
        fd_close(&ends[1]);
    *reader = ends[0];
    return ends[1];
}

static void describe_walls(Arena *arena, const Walls *walls, const Ruleset *ruleset, Run *run)
{
    VEC_PUSH(arena, &run->layers, "landlock");
    VEC_PUSH(arena, &run->layers, "seccomp");
    if (walls->namespaces)
        VEC_PUSH(arena, &run->layers, "namespaces");
    run->landlock_abi = ruleset->abi;
    for (const char *const *probe = walls_probes; *probe; probe++)
        VEC_PUSH(arena, &run->self_test, *probe);
}

bool launch_snippet(Witness *witness, int output[2], Run *run, Error *error)
{
    AUTO_CLOSE int in = open_input(witness);
    AUTO_CLOSE int out = open_output(&output[0]);
    AUTO_CLOSE int err = open_output(&output[1]);
    if (in < 0 || out < 0 || err < 0)
        return error_set(error, "cannot make the snippet's streams: %m");
    const Limits *limits = &witness->policy->limits;
    CLEANUP(landlock_close) Ruleset ruleset = {.fd = -1};
    WallsPlan plan = {
        .argv = arguments(witness).items,
        .envp = environment(witness).items,
        .folder = witness->scratch.work,
        .streams = {in, out, err},
        .ruleset = &ruleset,
        .namespaces = witness->policy->namespaces,
        /* One byte over, so that a file cut short at the limit can be told from one that fits. */
        .file_size = limits->file_size + 1,
        /* These two are backstops, should the witness be stopped. Thread stacks count as data. */
        .data_size = meter_largest_request(limits) + limits->threads * WALLS_STACK,
        .cpu_seconds = 8 * (limits->time_ms / 1000 + 1),
        .decoy = witness->scratch.decoy,
    };
    if (!landlock_open(&ruleset, witness->policy->landlock_abi, error) ||
        !grant_all(witness, &ruleset, error) || !walls_start(&plan, &witness->walls, error))
        return error_set(error, "nothing was run: %s", error->message);
    describe_walls(witness->findings->arena, &witness->walls, &ruleset, run);
    return true;
}
