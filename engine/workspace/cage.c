#include "engine/workspace/cage.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/policy/toolchains.h"
#include "engine/policy/variables.h"
#include "engine/sandbox/call.h"
#include "engine/workspace/forge.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static const char *const passed_names[] = {
    "TERM",     "COLORTERM", "TERM_PROGRAM",   "TERM_PROGRAM_VERSION",
    "COLUMNS",  "LINES",     "NO_COLOR",       "LANG",
    "LANGUAGE", "LC_*",      "LOCALE_ARCHIVE", "TZ",
    "USER",     "LOGNAME",   "SHELL",          "EDITOR",
    "VISUAL",   "PAGER",
};

/* Programs that keep their files in /tmp itself unless they are told otherwise. */
static const char *const temp_names[] = {"TMPDIR", "TMUX_TMPDIR", "CLAUDE_CODE_TMPDIR"};

/* Agents run their commands in a login shell, where /etc/profile may replace PATH. The home is the
 * agent's, so whatever already has that name stays, and no link is followed. */
static void seed_profile(Arena *arena, const Workspace *workspace)
{
    AUTO_ERROR Error exists = {0};
    file_create(path_join(arena, workspace->home, ".profile"), bytes_of(WORKSPACE_PROFILE), 0644,
                &exists);
}

bool agent_cage_open(Arena *arena, const Workspace *workspace, AgentCage *cage, Error *error)
{
    *cage = (AgentCage){.scratch.fd = -1};
    Scratch *scratch = &cage->scratch;
    if (!scratch_make(arena, "branch", bytes_of(workspace->branch), &(Inputs){0}, scratch, error))
        return false;
    seed_profile(arena, workspace);
    cage->enclosure.shared_memory = path_join(arena, scratch->root, "shm");
    const char *self = file_real_path(arena, "/proc/self/exe");
    if (!folder_make(cage->enclosure.shared_memory, error) ||
        !folder_make(path_join(arena, scratch->work, "bin"), error))
        return false;
    return (self && symlink(self, path_join(arena, scratch->work, "bin/cagecheck")) == 0) ||
           error_set(error, "cannot put cagecheck on the agent's PATH: %m");
}

static bool is_passed(const Policy *policy, const char *name)
{
    for (size_t at = 0; at < ARRAY_LEN(passed_names); at++)
        if (fnmatch(passed_names[at], name, 0) == 0)
            return true;
    return strings_contain(&policy->agent_env, name);
}

static bool pass_on(Arena *arena, const Policy *policy, Strings *environment, Error *error)
{
    for (char **entry = environ; *entry; entry++) {
        const char *name = arena_copy(arena, *entry, strcspn(*entry, "="));
        if (is_passed(policy, name) && !variables_is_secret(*entry))
            process_set_variable(arena, environment, *entry);
        else if (strings_contain(&policy->agent_env, name))
            return error_set(error,
                             "the policy passes %s to the agent, and it holds a secret; name it in "
                             "a `token` line of [egress] instead",
                             name);
    }
    return true;
}

static void set_own(Arena *arena, const Workspace *workspace, const Strings *given, AgentCage *cage)
{
    Strings *environment = &cage->enclosure.environment;
    const char *own_host = tcp_own_host(arena, getpid());
    VEC_EACH (entry, given)
        process_set_variable(arena, environment,
                             strncasecmp(*entry, "NO_PROXY=", strlen("NO_PROXY=")) == 0
                                 ? arena_printf(arena, "%s,%s", *entry, own_host)
                                 : *entry);
    for (size_t at = 0; at < ARRAY_LEN(temp_names); at++)
        process_set_variable(arena, environment,
                             arena_printf(arena, "%s=%s", temp_names[at], cage->scratch.temp));
    process_set_variable(arena, environment, arena_printf(arena, "HOME=%s", workspace->home));
    process_set_variable(arena, environment, arena_printf(arena, "PWD=%s", workspace->clone));
    process_set_variable(arena, environment,
                         arena_printf(arena, "CAGECHECK_AGENT=%s", workspace->branch));
    process_set_variable(arena, environment,
                         arena_printf(arena, "CAGECHECK_LOOPBACK=%s", own_host));
    process_set_variable(arena, environment, "RES_OPTIONS=use-vc");
}

bool agent_cage_plan(Arena *arena, const Workspace *workspace, const Policy *policy,
                     const Strings *argv, const Strings *given, AgentCage *cage, Error *error)
{
    Enclosure *enclosure = &cage->enclosure;
    enclosure->folder = workspace->clone;
    VEC_PUSH(arena, &enclosure->writable, workspace->clone);
    VEC_PUSH(arena, &enclosure->writable, workspace->home);
    VEC_PUSH(arena, &enclosure->writable, cage->scratch.temp);
    forge_describe(arena, policy, workspace, &enclosure->environment);
    Toolchains tools;
    if (!toolchains_find(arena, policy, workspace->repo, cage->scratch.base, argv, &tools, error) ||
        !pass_on(arena, policy, &enclosure->environment, error))
        return false;
    enclosure->readable = tools.readable;
    enclosure->closed = tools.closed;
    enclosure->secrets = tools.secrets;
    VEC_PUSH(arena, &enclosure->readable, cage->scratch.work);
    const char *program = file_real_path(arena, "/proc/self/exe");
    if (program)
        VEC_PUSH(arena, &enclosure->readable, program);
    VEC_EACH (entry, &tools.environment)
        process_set_variable(arena, &enclosure->environment, *entry);
    const char *path = arena_printf(arena, "CAGECHECK_PATH=%s/bin:%s/.local/bin%s",
                                    cage->scratch.work, workspace->home, tools.path);
    process_set_variable(arena, &enclosure->environment, path);
    process_set_variable(arena, &enclosure->environment, path + strlen("CAGECHECK_"));
    set_own(arena, workspace, given, cage);
    return true;
}

void agent_cage_close(AgentCage *cage)
{
    scratch_remove(&cage->scratch);
}
