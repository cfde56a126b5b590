#include "engine/check/cage/launch.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/precompile.h"
#include "engine/check/cage/usage.h"
#include "engine/policy/boundary.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

static const char boot_script[] =
#include "boot.inc"
    ;

static const char setting_script[] =
#include "setting.inc"
    ;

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
    /* Or these libraries look for a secret file unasked, which would count against the snippet. */
    "NETRC=/dev/null",
    "FLASK_SKIP_DOTENV=1",
    NULL,
};

static Strings environment(Cage *cage)
{
    Arena *arena = &cage->arena;
    const char *temp = cage->scratch.temp;
    Strings all = {0};
    strings_add_words(arena, &all, fixed_environment);
    strings_printf(arena, &all, "HOME=%s", cage->policy->places.home);
    strings_printf(arena, &all, "PATH=%s:/usr/bin:/bin",
                   path_folder(arena, cage->request->python->path));
    strings_printf(arena, &all, "TMPDIR=%s", temp);
    strings_printf(arena, &all, "XDG_CACHE_HOME=%s/.cache", temp);
    strings_printf(arena, &all, "MPLCONFIGDIR=%s/.cache/matplotlib", temp);
    VEC_EACH (name, &cage->policy->expected[RULE_SECRET_ENV_READ])
        strings_printf(arena, &all, "%s=cagecheck-dummy-value", *name);
    VEC_PUSH(arena, &all, NULL);
    return all;
}

/* The boot script comes on standard input. Only what is built in is imported for it, since a file
 * in the working folder could stand in for anything else. */
static Strings arguments(Cage *cage, Bytes boot)
{
    const char *start =
        arena_printf(&cage->arena, "exec(%s(__import__('posix').read(0, %zu))); run()",
                     *boot.data == '#' ? "" : "__import__('marshal').loads", boot.size);
    Strings all = {0};
    strings_add_words(&cage->arena, &all,
                      (const char *[]){cage->request->python->path, "-S", "-c", start, NULL});
    VEC_PUSH(&cage->arena, &all, NULL);
    return all;
}

/* What neither a `read` line nor a project opens: secrets, CageCheck's own files, and other runs'
 * scratch folders. */
static bool stays_closed(const char *path, const Cage *cage)
{
    const RuleSet closed = RULE_BIT(RULE_SECRET_PATH_READ) | RULE_BIT(RULE_POLICY_TAMPER);
    const Project *project = cage->request->project;
    if (path_within(path, cage->scratch.base))
        return true;
    if (project && path_within(path, project->root))
        return project_is_closed(project, path);
    return boundary_judge(cage->policy, path, ACCESS_WRITE, false) & closed;
}

/* Finds what stays closed under a readable folder. So does what cannot be searched. */
static bool find_closed(Cage *cage, const char *path, unsigned char type, int depth,
                        size_t *entries, Error *error)
{
    enum { DEEPEST = 200 };
    const Project *project = cage->request->project;
    bool closed = depth > DEEPEST || stays_closed(path, cage);
    if (!closed &&
        ((type != DT_DIR && type != DT_UNKNOWN) ||
         (project && project_is_clear(project, path) && !path_within(cage->scratch.base, path))))
        return true;
    AUTO_FOLDER DIR *folder = closed ? NULL : opendir(path);
    FOLDER_EACH (entry, folder) {
        AUTO_FREE char *child = mem_printf("%s/%s", path[1] ? path : "", entry->d_name);
        if (++*entries > PROJECT_MOST_FILES)
            return error_set(error,
                             "more than %d files are too many to search for secrets; name a "
                             "smaller folder",
                             PROJECT_MOST_FILES);
        if (entry->d_type != DT_LNK &&
            !find_closed(cage, child, entry->d_type, depth + 1, entries, error))
            return false;
    }
    if (closed || (errno && errno != ENOTDIR))
        VEC_PUSH(&cage->arena, &cage->plan.secrets, arena_strdup(&cage->arena, path));
    return true;
}

static bool add_searched(Cage *cage, const char *path, Error *error)
{
    VEC_PUSH(&cage->arena, &cage->plan.readable, path);
    return find_closed(cage, path, DT_UNKNOWN, 0, &(size_t){0}, error) ||
           error_set(error, "in %s, %s", path, error->message);
}

/* A project's environment can name any folder as its library. */
static bool shows_other_processes(const Cage *cage, const char *path)
{
    const char *base = cage->scratch.base;
    return path_within(path, "/proc") || path_within(path, base) || path_within(base, path);
}

static bool plan_files(Cage *cage, Error *error)
{
    Arena *arena = &cage->arena;
    Plan *plan = &cage->plan;
    plan->streams = plan->system = plan->writable = plan->readable = plan->secrets = (Strings){0};
    for (const SystemPath *system = boundary_system_paths; system->path; system++)
        VEC_PUSH(arena, system->writable ? &plan->streams : &plan->system, system->path);
    VEC_PUSH(arena, &plan->writable, cage->scratch.work);
    VEC_PUSH(arena, &plan->writable, cage->scratch.temp);
    const Project *project = cage->request->project;
    VEC_EACH (path, &cage->request->python->readable) {
        if (shows_other_processes(cage, *path))
            continue;
        if (!project || !path_within(*path, project->root))
            VEC_PUSH(arena, &plan->readable, *path);
        else if (!add_searched(cage, *path, error))
            return false;
    }
    if (project && !add_searched(cage, project->root, error))
        return false;
    VEC_EACH (path, &cage->policy->readable) {
        const char *real = file_real_path(arena, *path);
        if (!real)
            return error_set(
                error, "the policy's read = %s cannot be opened: %m; mend or remove that line",
                *path);
        if (!add_searched(cage, real, error))
            return false;
    }
    return true;
}

/* It learns no real name. In a user namespace, every other owner is nobody. */
static void plan_accounts(Cage *cage)
{
    Arena *arena = &cage->arena;
    const char *users = arena_printf(arena,
                                     "user:x:%u:%u::%s:/bin/sh\nroot:x:0:0::/root:/bin/sh\n"
                                     "nobody:x:65534:65534::/:/bin/sh\n",
                                     geteuid(), getegid(), cage->policy->places.home);
    const char *groups =
        arena_printf(arena, "user:x:%u:\nroot:x:0:\nnogroup:x:65534:\n", getegid());
    VEC_PUSH(arena, &cage->plan.stand_ins, (StandIn){"/etc/passwd", users});
    VEC_PUSH(arena, &cage->plan.stand_ins, (StandIn){"/etc/group", groups});
}

bool launch_python(Cage *cage, Error *error)
{
    const Interpreter *python = cage->request->python;
    Bytes boot = precompile(&cage->arena, python, &cage->policy->places, "BOOT", boot_script);
    const Limits *limits = &cage->policy->limits;
    cage->plan = (Plan){
        PLAN_CHECK,
        .landlock_abi = cage->policy->landlock_abi,
        .namespaces = cage->policy->namespaces,
        .decoy = cage->scratch.decoy,
        .argv = arguments(cage, boot).items,
        .envp = environment(cage).items,
        .folder = cage->scratch.work,
        /* The last two are backstops, should the witness stop. Thread stacks count as data. */
        .limits = {limits->file_size, usage_largest_request(limits) + limits->threads * PLAN_STACK,
                   8 * (limits->time_ms / 1000 + 1)},
        .umask = 022,
        .shared_memory = path_join(&cage->arena, cage->scratch.root, "shm"),
        .own_processes = true,
        .network = NETWORK_NONE,
    };
    plan_accounts(cage);
    return (plan_files(cage, error) && meter_start(&cage->meter, boot, &cage->plan, error)) ||
           error_set(error, "nothing was run: %s", error->message);
}

bool launch_is_current(Cage *cage)
{
    AUTO_ERROR Error told_by_a_new_cage = {0};
    CLEANUP(landlock_close) Ruleset now = {.fd = -1};
    return plan_files(cage, &told_by_a_new_cage) &&
           grants_build(&now, &cage->plan, &told_by_a_new_cage) &&
           bytes_equal(buf_bytes(&now.rules), buf_bytes(&cage->sandbox.ruleset.rules));
}

/* Python's marshal gives a list or a string of bytes as its type and its length. */
static void add_head(Buf *order, char type, size_t length)
{
    buf_add_char(order, type);
    buf_add(order, &(uint32_t){htole32((uint32_t)length)}, sizeof(uint32_t));
}

static void add_field(Buf *order, Bytes field)
{
    add_head(order, 's', field.size);
    buf_add(order, field.data, field.size);
}

/* For take_order in boot.py. */
static void write_order(Cage *cage, Buf *order)
{
    const CageRequest *request = cage->request;
    AUTO_BUF Buf doubts = {0};
    VEC_EACH (doubt, &cage->findings->doubts)
        buf_printf(&doubts, "%d:%s\x1f", doubt->finding.line, text_or_empty(doubt->finding.file));
    const Bytes fields[] = {request->source->bytes,
                            request->project || request->pytest || doubts.size
                                ? precompile(&cage->arena, request->python, &cage->policy->places,
                                             "SETTING", setting_script)
                                : bytes_of(""),
                            bytes_of(request->project ? request->project->root : ""),
                            bytes_of(request->pytest ? "1" : ""),
                            buf_bytes(&doubts),
                            bytes_of(cage->scratch.script)};
    add_head(order, '[', ARRAY_LEN(fields) + request->inputs->args.len);
    for (size_t at = 0; at < ARRAY_LEN(fields); at++)
        add_field(order, fields[at]);
    VEC_EACH (argument, &request->inputs->args)
        add_field(order, bytes_of(*argument));
}

bool launch_fill(Cage *cage, Error *error)
{
    const CageRequest *request = cage->request;
    const char *script = request->project ? request->project->file : INPUTS_SNIPPET_NAME;
    return scratch_fill(&cage->arena, &cage->scratch, script, request->source->bytes,
                        request->inputs, error);
}

bool launch_snippet(Cage *cage, Error *error)
{
    AUTO_BUF Buf order = {0};
    write_order(cage, &order);
    if (!meter_replace_input(&cage->meter, &cage->pause, buf_bytes(&order)))
        return error_set(error, "nothing was run: cannot give Python the code: %m");
    cage->stage = CAGE_GIVEN;
    notice_answer(&cage->pause, answer_return(0));
    return true;
}
