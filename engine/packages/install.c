#include "engine/packages/install.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/job.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/command/run.h"
#include "engine/packages/settings.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/toolchains.h"
#include "engine/sandbox/scratch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

enum { POLL_MS = 100, POLLS_A_WEIGHING = 20, LAST_WAIT_MS = 1500, LARGEST_LOG = 16 << 20 };
enum { MOST_NAMED = 10, LINES_QUOTED_MOST = 8, LONGEST_LINE = 300, LEAST_MEMORY = 1 << 30 };

typedef struct {
    Arena *arena;
    const PackageRequest *request;
    const char *work, *log; /* in the draft. The cage writes only these */
    IndexSettings settings;
    bool only_wheels;  /* so that no package's code runs while more hosts are open */
    const char *limit; /* that it passed; or NULL */
} Installing;

/* A home is no project, though it may be rehearsed. */
static bool is_of_the_code(Arena *arena, const PackageRequest *request, const char *path)
{
    const char *real = file_real_path(arena, path);
    VEC_EACH (folder, &request->folders)
        if (real && path_within(real, *folder) && !path_within(request->policy->real_home, *folder))
            return true;
    return !real || places_in_workspace(real);
}

static void keep_own_path(Arena *arena, const PackageRequest *request)
{
    Strings all = text_words(arena, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin", ":");
    Strings own = {0};
    VEC_EACH (folder, &all)
        if (**folder == '/' && !is_of_the_code(arena, request, *folder))
            VEC_PUSH(arena, &own, *folder);
    setenv("PATH", own.len ? text_join_all(arena, &own, ":") : "/usr/bin", true);
}

static Strings command_of(const Installing *installing)
{
    Arena *arena = installing->arena;
    const Limits *limits = &installing->request->policy->rehearsal;
    Strings argv = {0};
    const char *bounded = arena_printf(arena, "ulimit -d %" PRIu64 " 2>&-; exec \"$@\"",
                                       MAX(limits->memory, LEAST_MEMORY) / 1024);
    strings_add_words(arena, &argv, (const char *[]){"/bin/sh", "-c", bounded, "sh", NULL});
    strings_add_all(arena, &argv, &installing->settings.argv);
    if (installing->only_wheels)
        VEC_PUSH(arena, &argv, "--only-binary=:all:");
    strings_printf(arena, &argv, "--target=%s/" INSTALL_TARGET, installing->work);
    VEC_PUSH(arena, &argv, "--");
    strings_add_all(arena, &argv, &installing->request->packages);
    return argv;
}

/* Its home and caches are its own, so no package leaves anything for the next. */
static bool enclose(const Installing *installing, Enclosure *enclosure, Error *error)
{
    Arena *arena = installing->arena;
    const PackageRequest *request = installing->request;
    const IndexSettings *settings = &installing->settings;
    const char *scratch = scratch_base(arena, error), *binary = request->python.binary;
    const char *home = path_join(arena, installing->work, "home");
    const char *temp = path_join(arena, installing->work, "tmp");
    Policy plain = *request->policy;
    plain.readable = (Strings){0};
    Toolchains tools;
    if (!scratch || !folder_make(home, error) || !folder_make(temp, error) ||
        !toolchains_find(arena, &plain, request->folders.items[0], scratch,
                         &(Strings){&binary, 1, 1}, &tools, error))
        return false;
    *enclosure = (Enclosure){temp, .readable = tools.readable, .secrets = tools.secrets,
                             .environment = tools.environment};
    VEC_PUSH(arena, &enclosure->writable, installing->work);
    strings_add_all(arena, &enclosure->readable, &settings->readable);
    VEC_EACH (path, &request->python.readable)
        if (!is_of_the_code(arena, request, *path))
            VEC_PUSH(arena, &enclosure->readable, *path);
    strings_add_all(arena, &tools.closed, &request->folders);
    VEC_EACH (path, &tools.closed)
        if (!strings_contain(&settings->readable, *path) &&
            !path_within_any(*path, &settings->hidden))
            VEC_PUSH(arena, &enclosure->closed, *path);
    strings_add_all(arena, &enclosure->secrets, &settings->hidden);
    strings_add_words(arena, &enclosure->environment,
                      (const char *[]){arena_printf(arena, "PATH=%s", tools.path + !!*tools.path),
                                       arena_printf(arena, "HOME=%s", home),
                                       arena_printf(arena, "TMPDIR=%s", temp), "LANG=C.UTF-8",
                                       "NO_COLOR=1", "PIP_CONFIG_FILE=/dev/null", "PIP_RETRIES=1",
                                       "PIP_ROOT_USER_ACTION=ignore", "UV_HTTP_RETRIES=1",
                                       "UV_NO_WRAP=1", "PYTHONDONTWRITEBYTECODE=1", NULL});
    return true;
}

/* A tool may look anywhere for its settings, but has no business with the user's files. */
static bool is_telling(const Installing *installing, const Refused *refused)
{
    const PackageRequest *request = installing->request;
    if (refused->rule == RULE_OUTSIDE_READ)
        return !strings_contain(&refused->acts, "list") &&
               (path_within(refused->target, request->policy->real_home) ||
                path_within_any(refused->target, &request->folders));
    if (refused->rule == RULE_NETWORK_CONNECT)
        return *refused->target != '/';
    return refused->rule == RULE_SECRET_PATH_READ || refused->rule == RULE_POLICY_TAMPER ||
           refused->rule == RULE_DESTRUCTIVE_CALL ||
           (refused->rule == RULE_OUTSIDE_WRITE && !strstr(refused->target, "/__pycache__"));
}

static Strings refusals_of(const Installing *installing, const CommandRun *run)
{
    Arena *arena = installing->arena;
    Strings lines = {0};
    VEC_EACH (refused, &run->refusals)
        if (lines.len < MOST_NAMED && is_telling(installing, refused))
            strings_printf(arena, &lines, "%s %.*s", refused->acts.items[0], LONGEST_LINE,
                           text_visible(arena, refused->target));
    return lines;
}

/* The end of what it said, less its progress and a traceback's frames. */
static const char *words_of_tool(Installing *installing)
{
    static Pattern noise = {"^(?:Looking in|Collecting|Processing|Using |Downloading|\\[notice\\]|"
                            "note: |hint: |Traceback|Installing build|Getting req|Preparing meta|"
                            "error: subprocess-|\\[stderr|.* of output\\]$|.*See above|[~^ ]*$)"};
    Arena *arena = installing->arena;
    Bytes log = file_content(arena, installing->log, LARGEST_LOG);
    const char *text = log.data ? secrets_mask_text(arena, text_valid(arena, log)) : "";
    Strings all = text_words(arena, text, "\r\n"), lines = {0};
    VEC_EACH (line, &all) {
        const char *bare = text_trim(arena, *line);
        if (text_starts(bare, "WARNING: Retrying") && strstr(bare, "[Errno"))
            bare = arena_printf(arena, "the index cannot be reached: %.*s",
                                (int)strcspn(strstr(bare, "[Errno"), "'"), strstr(bare, "[Errno"));
        bool is_frame = text_starts(bare, "File \"");
        line +=
            is_frame && line + 1 < all.items + all.len && strspn(line[1], " ") > strspn(*line, " ");
        if (!is_frame && !pattern_finds(&noise, bytes_of(bare)))
            strings_add_once(arena, &lines, arena_printf(arena, "%.*s", LONGEST_LINE, bare));
    }
    size_t skipped = lines.len > LINES_QUOTED_MOST ? lines.len - LINES_QUOTED_MOST : 0;
    return text_join_all(arena, &(Strings){lines.items + skipped, lines.len - skipped}, " | ");
}

static bool explain(Installing *installing, const CommandRun *run, Error *error)
{
    Arena *arena = installing->arena;
    Strings refused = refusals_of(installing, run);
    error_set(error, "%s said: %s", installing->settings.tool, words_of_tool(installing));
    if (run->failures.len)
        error_set(error, "%s %s", run->failures.items[0], error->message);
    if (refused.len)
        error_set(error, "its cage refused it (%s), and %s", text_some_of(arena, refused, 3),
                  error->message);
    VEC_EACH (each, &run->refusals)
        if (each->rule == RULE_NETWORK_CONNECT && *each->target != '/')
            return error_set(error, "%s; if your index keeps its wheels at that host, grant it too",
                             error->message);
    return false;
}

/* It runs in a job, which becomes the cage's front and then its monitor. */
static bool install_caged(void *context, Buf *refused, Error *error)
{
    Installing *installing = context;
    Arena *arena = installing->arena;
    const PackageRequest *request = installing->request;
    IndexSettings *settings = &installing->settings;
    int log = open(installing->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (setsid() < 0 || log < 0 || dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0) < 0 ||
        dup2(log, 1) < 0 || dup2(log, 2) < 0 || close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) < 0)
        return error_set(error, "cannot start the installer: %m");
    keep_own_path(arena, request);
    Enclosure enclosure;
    if (!settings_read(arena, request->policy->places.home, request->python.binary, settings,
                       error) ||
        !enclose(installing, &enclosure, error))
        return false;
    VEC_EACH (grant, &request->grants)
        if (installing->only_wheels && grant_is_for_host(grant))
            grant_add(arena, &settings->hosts, (Grant){GRANT_NET, grant->value});
    if (*settings->authority)
        setenv("PIP_CERT", settings->authority, true);
    CLEANUP(gateway_drop)
    Gateway gateway = {request->policy, settings->hosts, settings->placeholders,
                       .limits = request->policy->rehearsal};
    RunRequest run = {command_of(installing), .enclosure = &enclosure, .policy = request->policy,
                      .gateway = settings->hosts.len ? &gateway : NULL};
    Relay relay;
    CommandRun result;
    bool ran = run_start(&run, &relay, error) && run_command(&run, &relay, arena, &result, error);
    if (!ran || result.exit)
        return ran && explain(installing, &result, error);
    Strings lines = refusals_of(installing, &result);
    buf_add_text(refused, text_join_all(arena, &lines, "\n"));
    return true;
}

static bool take_room(const char *name, const struct stat *info, void *context)
{
    (void)name;
    int64_t *room = context;
    return (*room -= info->st_blocks * DEV_BSIZE) >= 0;
}

/* The limit that it has passed, or NULL. */
static const char *attend(Installing *installing, Job *job)
{
    const PackageRequest *request = installing->request;
    const Limits *limits = &request->policy->rehearsal;
    for (int polls = 1; !job_wait(job, clock_ms() + POLL_MS); polls++) {
        int64_t ms = clock_ms() - job->started_ms, room = (int64_t)limits->disk;
        struct stat log;
        if (polls % POLLS_A_WEIGHING == 0)
            (void)subtree_walk(installing->work, take_room, &room);
        if (job_must_stop())
            return "it was stopped";
        if (ms > (int64_t)limits->time_ms)
            return "it took longer than `time` under [rehearsal] allows";
        if (room < 0)
            return "it wrote more than `disk` under [rehearsal] allows";
        if (stat(installing->log, &log) == 0 && log.st_size > LARGEST_LOG)
            return "it printed over 16 MB";
        if (request->on_progress)
            request->on_progress(request->context, ms);
    }
    return NULL;
}

static bool attempt(Installing *installing, Buf *refused, Error *error)
{
    Job job;
    (void)subtree_erase(installing->work);
    if (!job_start(&job, SIGKILL, install_caged, installing, error))
        return false;
    const char *limit = installing->limit = attend(installing, &job);
    /* Once its front is gone, the monitor ends all that is inside. */
    if (limit && kill(job.pid, SIGKILL) == 0)
        (void)job_wait(&job, clock_ms() + LAST_WAIT_MS);
    bool done = job_finish(&job, refused, error);
    return limit ? error_set(error, "%s", limit) : done;
}

bool install_packages(Arena *arena, const PackageRequest *request, const char *draft,
                      Strings *refused, Error *error)
{
    if (is_of_the_code(arena, request, request->python.binary))
        return error_advise(error, REMEDY_PYTHON,
                            "%s is the project's own program, and does not run outside a cage; "
                            "name an interpreter",
                            request->python.binary);
    Installing installing = {arena, request, path_join(arena, draft, "work"),
                             path_join(arena, draft, "log")};
    AUTO_BUF Buf lines = {0};
    bool done = attempt(&installing, &lines, error);
    if (!done && !installing.limit && grant_any_host(&request->grants)) {
        AUTO_ERROR Error second = {0};
        installing.only_wheels = true;
        if ((done = attempt(&installing, &lines, &second)))
            error_free(error);
    }
    *refused = text_words(arena, buf_text(&lines), "\n");
    const char *made = path_join(arena, installing.work, INSTALL_TARGET);
    struct stat info;
    if (done && (lstat(made, &info) < 0 || !S_ISDIR(info.st_mode) ||
                 rename(made, path_join(arena, draft, INSTALL_TARGET)) < 0))
        done = error_set(error, "the installer left no folder of packages");
    (void)subtree_erase(installing.work);
    (void)unlink(installing.log);
    return done;
}
