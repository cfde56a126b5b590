#include "engine/workspace/cage.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/toolchains.h"
#include "engine/policy/variables.h"
#include "engine/sandbox/call.h"
#include "engine/workspace/forge.h"

#include <unistd.h>

static const char passed_names[] =
    "TERM COLORTERM TERM_PROGRAM TERM_PROGRAM_VERSION COLUMNS LINES NO_COLOR LANG LANGUAGE "
    "LOCALE_ARCHIVE TZ USER LOGNAME SHELL EDITOR VISUAL PAGER";

/* Programs that keep their files in /tmp itself unless they are told otherwise. */
static const char *const temp_names[] = {"TMPDIR", "TMUX_TMPDIR", "CLAUDE_CODE_TMPDIR"};

bool agent_cage_open(Arena *arena, const Workspace *workspace, AgentCage *cage, Error *error)
{
    *cage = (AgentCage){.scratch.fd = -1};
    Scratch *scratch = &cage->scratch;
    if (!scratch_make(arena, "branch", bytes_of(workspace->branch), &(Inputs){0}, scratch, error))
        return false;
    /* Agents run their commands in a login shell, where /etc/profile may replace PATH. The home is
     * the agent's, so whatever already has that name stays, and no link is followed. */
    AUTO_ERROR Error exists = {0};
    file_create(path_join(arena, workspace->home, ".profile"), bytes_of(WORKSPACE_PROFILE), 0644,
                &exists);
    const char *self = cage->program = file_real_path(arena, "/proc/self/exe");
    if (!folder_make(path_join(arena, scratch->work, "bin"), error))
        return false;
    return (self && symlink(self, path_join(arena, scratch->work, "bin/cagecheck")) == 0) ||
           error_set(error, "cannot put cagecheck on the agent's PATH: %m");
}

static bool pass_on(Arena *arena, const Policy *policy, Strings *variables, Error *error)
{
    for (char **entry = environ; *entry; entry++) {
        const char *name = text_until(arena, *entry, "=");
        bool is_asked = strings_contain(&policy->agent_env, name);
        bool is_usual = text_is_among(name, passed_names) || text_starts(name, "LC_");
        if ((is_asked || is_usual) && !variables_is_secret(*entry))
            VEC_PUSH(arena, variables, *entry);
        else if (is_asked)
            return error_set(error,
                             "the policy passes %s to the agent, and it holds a secret; name it in "
                             "a `token` line of [egress] instead",
                             name);
    }
    return true;
}

static void add_own(Arena *arena, const Workspace *workspace, const Strings *given,
                    const char *temp, Strings *variables)
{
    const char *own_host = tcp_own_host(arena, getpid());
    VEC_EACH (entry, given) {
        bool lists_hosts = strncasecmp(*entry, "NO_PROXY=", strlen("NO_PROXY=")) == 0;
        VEC_PUSH(arena, variables,
                 lists_hosts ? arena_printf(arena, "%s,%s", *entry, own_host) : *entry);
    }
    for (size_t at = 0; at < ARRAY_LEN(temp_names); at++)
        strings_printf(arena, variables, "%s=%s", temp_names[at], temp);
    strings_printf(arena, variables, "HOME=%s", workspace->home);
    strings_printf(arena, variables, "PWD=%s", workspace->clone);
    strings_printf(arena, variables, "CAGECHECK_AGENT=%s", workspace->branch);
    strings_printf(arena, variables, "CAGECHECK_LOOPBACK=%s", own_host);
    VEC_PUSH(arena, variables, "RES_OPTIONS=use-vc");
    /* Neither a checkout nor a push may hang on Git LFS, whose host need not be allowed. */
    VEC_PUSH(arena, variables, "GIT_LFS_SKIP_SMUDGE=1");
    VEC_PUSH(arena, variables, "GIT_LFS_SKIP_PUSH=1");
}

bool agent_cage_plan(Arena *arena, const Workspace *workspace, const Strings *argv,
                     const Strings *given, AgentCage *cage, Error *error)
{
    Enclosure *enclosure = &cage->enclosure;
    enclosure->folder = workspace->clone;
    strings_add_words(
        arena, &enclosure->writable,
        (const char *[]){workspace->clone, workspace->home, cage->scratch.temp, NULL});
    Strings variables = {0}; /* of two with one name, the later counts */
    forge_describe(arena, workspace, &variables);
    Toolchains tools;
    if (!toolchains_find(arena, workspace->policy, workspace->repo, cage->scratch.base, argv,
                         &tools, error) ||
        !pass_on(arena, workspace->policy, &variables, error))
        return false;
    enclosure->readable = tools.readable;
    enclosure->closed = tools.closed;
    enclosure->secrets = tools.secrets;
    VEC_PUSH(arena, &enclosure->readable, cage->scratch.work);
    VEC_PUSH(arena, &enclosure->readable, cage->program);
    strings_add_all(arena, &variables, &tools.environment);
    const char *path = arena_printf(arena, "%s/bin:%s/.local/bin%s", cage->scratch.work,
                                    workspace->home, tools.path);
    strings_printf(arena, &variables, "CAGECHECK_PATH=%s", path);
    strings_printf(arena, &variables, "PATH=%s", path);
    add_own(arena, workspace, given, cage->scratch.temp, &variables);
    VEC_EACH (variable, &variables)
        process_set_variable(arena, &enclosure->environment, *variable);
    return true;
}
