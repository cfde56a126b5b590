#include "app/agent/launch.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/workspace/runs.h"

#include <fcntl.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_S = 30, SHOWN_BYTES = 32 * 1024 };

/* A window closes with its command, and would take the reason for a failure with it. */
#define KEEP_WINDOW "\"$@\" || { printf '\\nEnter closes this window. '; read -r _; }"

static const char *output_file(Arena *arena, const Workspace *workspace)
{
    return path_join(arena, runs_folder(arena, workspace), "output");
}

bool agent_launch_has_tmux(void)
{
    return text_or_null(getenv("TMUX")) != NULL;
}

const char *agent_launch_output(Arena *arena, const Workspace *workspace)
{
    AUTO_CLOSE int file = open(output_file(arena, workspace), O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (file < 0 || fstat(file, &info) < 0)
        return NULL;
    char *text = arena_alloc(arena, SHOWN_BYTES + 1);
    off_t start = info.st_size > SHOWN_BYTES ? info.st_size - SHOWN_BYTES : 0;
    ssize_t size = pread(file, text, SHOWN_BYTES, start);
    Bytes lines = text_with_newlines(arena, (Bytes){text, size > 0 ? (size_t)size : 0});
    const char *valid = text_valid(arena, lines), *second = strchr(valid, '\n');
    return secrets_mask_text(arena, start && second ? second + 1 : valid);
}

/* tmux reads every byte but the quote itself as it stands, and an escape only outside. */
static void add_tmux_word(Buf *line, const char *word)
{
    buf_add_text(line, " '");
    for (const char *at = word; *at; at++)
        if (*at == '\'' || *at == '\\' || (unsigned char)*at < ' ')
            buf_printf(line, "'\\%03o'", (unsigned char)*at);
        else
            buf_add_char(line, *at);
    buf_add_char(line, '\'');
}

/* A window would get the server's variables, which lack the keys that were set since. They go by
 * tmux's input, since every user can read a program's arguments. */
static bool start_in_tmux(Arena *arena, const char *branch, const Strings *argv, Error *error)
{
    AUTO_BUF Buf line = {0}, out = {0}, said = {0};
    buf_add_text(&line, "new-window -n");
    add_tmux_word(&line, text_replace(arena, bytes_of(branch), bytes_of("#"), "##").data);
    for (char **entry = environ; *entry; entry++)
        if (!text_is_among(text_until(arena, *entry, "="), "TMUX_PANE COLUMNS LINES")) {
            buf_add_text(&line, " -e");
            add_tmux_word(&line, *entry);
        }
    buf_add_text(&line, " -- /bin/sh -c");
    add_tmux_word(&line, "PATH=$1; shift; " KEEP_WINDOW);
    buf_add_text(&line, " sh");
    add_tmux_word(&line, text_or_empty(getenv("PATH"))); /* the one that tmux overrides */
    VEC_EACH (word, argv)
        add_tmux_word(&line, *word);
    buf_add_char(&line, '\n');
    ProcessTalk talk = {buf_bytes(&line), SHOWN_BYTES, PATIENCE_S, &out, &said};
    if (!process_ask((Launch){(const char *[]){"tmux", "source-file", "-", NULL}}, &talk, error))
        return false;
    buf_add_text(&said, buf_text(&out));
    return !talk.status || error_set(error, "tmux opened no window: %s",
                                     secrets_mask_text(arena, text_trim(arena, buf_text(&said))));
}

/* Returns once the run has begun, so that a start that fails is an error. */
static bool start_apart(Arena *arena, const Workspace *workspace, Strings *argv, Error *error)
{
    enum { STEP_MS = 20 };
    const char *path = output_file(arena, workspace);
    size_t before = runs_find(arena, workspace).len;
    if (!folder_make(runs_folder(arena, workspace), error))
        return false;
    AUTO_CLOSE int output =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (before ? 0 : O_TRUNC), 0600);
    VEC_PUSH(arena, argv, NULL);
    Launch launch = {argv->items, LAUNCH_FDS(LAUNCH_NOTHING, output, output), .apart = true};
    pid_t pid = output >= 0 ? process_start(&launch) : -1;
    if (pid < 0)
        return error_set(error, "cannot start the agent: %m");
    AUTO_CLOSE int ended = pidfd_open(pid, 0);
    int status = 0;
    for (int waited = 0; waited < PATIENCE_S * 1000; waited += STEP_MS) {
        AUTO_ARENA Arena step = {0};
        if (poll(&(struct pollfd){ended, POLLIN}, 1, STEP_MS) > 0 && process_wait(pid, &status))
            break;
        AgentRuns runs = runs_find(&step, workspace);
        VEC_EACH (run, &runs)
            if (run->front == pid)
                return true;
    }
    return !status ||
           error_set(error, "the agent ended at once. %s",
                     text_trim(arena, text_or_empty(agent_launch_output(arena, workspace))));
}

bool agent_launch(const AgentLaunch *request, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CLEANUP(workspace_close) Workspace workspace = {.lock = -1};
    const char *self = file_real_path(&arena, "/proc/self/exe");
    if (!self)
        return error_set(error,
                         "cagecheck was replaced since this console started; start it again");
    if (!workspace_open(&arena, request->policy, request->repo, request->branch, &workspace, error))
        return false;
    Strings argv = {0};
    strings_add_words(&arena, &argv,
                      (const char *[]){self, "agent", "start", "--repo", workspace.repo, NULL});
    if (request->policy->path)
        strings_printf(&arena, &argv, "--policy=%s", request->policy->path);
    strings_add_words(&arena, &argv, (const char *[]){workspace.branch, "--", NULL});
    strings_add_all(&arena, &argv, &request->argv);
    return request->place == LAUNCH_IN_TMUX ? start_in_tmux(&arena, workspace.branch, &argv, error)
                                            : start_apart(&arena, &workspace, &argv, error);
}
