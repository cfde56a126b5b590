#include "engine/workspace/runs.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/proc.h"
#include "engine/base/text.h"
#include "engine/egress/hosts.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/agent_origin.h"

#include <fcntl.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Each ends with a NUL. */
enum { ORIGIN, COMMAND, STARTED, POLICY_PATH, POLICY_TEXT, FRONT, FIELDS };
enum { LARGEST_FILE = 16 * 1024 * 1024, LONGEST_COMMAND = 1000 };

const char *runs_folder(Arena *arena, const Workspace *workspace)
{
    return path_join(arena, workspace->folder, "live");
}

const char *runs_answers_file(Arena *arena, const AgentRun *run, RunAnswer answer)
{
    return arena_printf(arena, "%s.%s", run->file, answer == RUN_ALLOWS ? "allowed" : "declined");
}

/* A lock of this kind is not handed down to a child, and names its holder. */
static bool is_held(int file, pid_t *holder)
{
    struct flock lock = {.l_type = F_WRLCK};
    bool held = file >= 0 && fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    *holder = lock.l_pid;
    return held;
}

bool runs_is_alive(const AgentRun *run)
{
    AUTO_CLOSE int file = open(run->file, O_RDONLY | O_CLOEXEC);
    return is_held(file, &(pid_t){0});
}

void runs_end(const AgentRun *run)
{
    AUTO_ARENA Arena arena = {0};
    if (!run->file)
        return;
    unlink(run->file);
    unlink(runs_answers_file(&arena, run, RUN_ALLOWS));
    unlink(runs_answers_file(&arena, run, RUN_DECLINES));
}

/* Clears what a killed supervisor left. A new run has no lock for a moment. */
static void sweep(Arena *arena, const char *folder)
{
    enum { SETTLED_SECONDS = 60 };
    Strings files = folder_matching(arena, folder, "*.run");
    struct stat info;
    VEC_EACH (file, &files)
        if (stat(*file, &info) == 0 && time(NULL) - info.st_mtime > SETTLED_SECONDS &&
            !runs_is_alive(&(AgentRun){*file}))
            runs_end(&(AgentRun){*file});
}

bool runs_begin(Arena *arena, const Workspace *workspace, const char *command, AgentRun *run,
                Error *error)
{
    const Policy *policy = workspace->policy;
    const char *folder = runs_folder(arena, workspace), *now = clock_now_text(arena);
    if (!folder_make(folder, error))
        return false;
    sweep(arena, folder);
    const char *fields[FIELDS] = {
        agent_origin(arena, workspace),
        arena_printf(arena, "%.*s", LONGEST_COMMAND, secrets_mask_text(arena, command)),
        now,
        policy->path ? policy->path : policy_locate(arena, NULL),
        policy->text,
        arena_printf(arena, "%d", getppid())};
    AUTO_BUF Buf text = {0};
    for (size_t at = 0; at < FIELDS; at++)
        buf_add(&text, fields[at], strlen(fields[at]) + 1);
    run->file = arena_printf(arena, "%s/%s-%s.run", folder, now, digest_random_id(arena));
    int file = open(run->file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return (file >= 0 && fd_write_all(file, buf_bytes(&text)) &&
            fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0) ||
           error_set(error, "cannot write in %s: %m", folder);
}

AgentRuns runs_find(Arena *arena, const Workspace *workspace)
{
    AgentRuns runs = {0};
    Strings files = folder_matching(arena, runs_folder(arena, workspace), "*.run");
    strings_sort(&files);
    VEC_EACH (path, &files) {
        AUTO_BUF Buf text = {0};
        AUTO_CLOSE int file = open(*path, O_RDONLY | O_CLOEXEC);
        pid_t holder;
        if (!is_held(file, &holder) || !fd_read_all(file, LARGEST_FILE, &text))
            continue;
        Strings fields = text_split(arena, buf_bytes(&text), '\0');
        if (fields.len != FIELDS)
            continue;
        const char **field = fields.items;
        AgentRun run = {*path,
                        field[ORIGIN],
                        field[COMMAND],
                        field[STARTED],
                        .policy_path = field[POLICY_PATH],
                        field[POLICY_TEXT],
                        (pid_t)strtol(field[FRONT], NULL, 10),
                        holder};
        run.allowed = hosts_read_added(arena, runs_answers_file(arena, &run, RUN_ALLOWS));
        run.declined = hosts_read_added(arena, runs_answers_file(arena, &run, RUN_DECLINES));
        VEC_PUSH(arena, &runs, run);
    }
    return runs;
}

bool runs_answer(const AgentRun *run, RunAnswer answer, const char *host, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = runs_answers_file(&arena, run, answer);
    Strings hosts = hosts_read_added(&arena, path);
    strings_add_once(&arena, &hosts, host);
    const char *text = arena_printf(&arena, "%s\n", text_join_all(&arena, &hosts, "\n"));
    return file_save(path, bytes_of(text), 0600, true, error);
}

int runs_watch(const AgentRun *run)
{
    return pidfd_open(run->supervisor, 0);
}

/* The number may be a stranger's by now, unless that process is still the supervisor's parent. */
bool runs_signal(const AgentRun *run, int number, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int front = pidfd_open(run->front, 0);
    const char *parent = proc_field(&arena, run->supervisor, "status", "PPid:");
    if (front < 0 || !parent || strtol(parent, NULL, 10) != run->front || !runs_is_alive(run))
        return error_set(error, "that run has ended");
    return pidfd_send_signal(front, number, NULL, 0) == 0 ||
           error_set(error, "cannot signal the agent: %m");
}
