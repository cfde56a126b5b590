#include "engine/command/boundary.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/own_files.h"
#include "engine/policy/secret_files.h"
#include "engine/policy/variables.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_socket(const char *path)
{
    struct stat info;
    return path && stat(path, &info) == 0 && S_ISSOCK(info.st_mode);
}

static bool add_allowed(const RunRequest *request, Arena *arena, RunBoundary *boundary,
                        Error *error)
{
    OwnFiles guard = own_files_make(arena, request->policy);
    VEC_EACH (given, &request->allowed) {
        if (!**given)
            return error_set(error, "an allowed path is empty; is a variable unset?");
        const char *real = file_real_path(arena, *given);
        if (!real && errno != ENOENT && errno != ENOTDIR)
            return error_set(error, "cannot allow %s: %m", *given);
        if (is_socket(real) || (!real && **given == '@'))
            strings_add_once(arena, &boundary->sockets, real ? real : *given);
        else if (!real)
            VEC_PUSH(arena, &boundary->skipped, *given);
        else if (own_files_forbids_allowing(&guard, real))
            return error_set(error,
                             "allowing %s would let the command change CageCheck's policy (%s) or "
                             "database (%s); allow something narrower",
                             real, request->policy->places.config,
                             request->policy->places.database);
        else
            strings_add_once(arena, &boundary->writable, real);
    }
    return true;
}

/* To use the keys of ssh's agent, ssh needs its settings and the hosts that it knows. */
static void grant_ssh_agent(Arena *arena, const Policy *policy, RunBoundary *boundary)
{
    strings_add_once(arena, &boundary->granted, VARIABLE_OF_SSH_AGENT);
    const char *keys = path_join(arena, policy->places.home, ".ssh");
    AUTO_FOLDER DIR *folder = opendir(keys);
    FOLDER_EACH (entry, folder) {
        const char *real = file_real_path(arena, path_join(arena, keys, entry->d_name));
        if (real &&
            path_matches_any(entry->d_name, "*.pub config config.d known_hosts allowed_signers"))
            VEC_PUSH(arena, &boundary->granted, real);
    }
}

static const char *ssh_agent(Arena *arena)
{
    const char *agent = getenv(VARIABLE_OF_SSH_AGENT);
    return is_socket(agent) ? file_real_path(arena, agent) : NULL;
}

/* Returns whether there is such a thing. A bare word is never a file, which the working folder's
 * author could have made a link. */
static bool grant(Arena *arena, RunBoundary *boundary, const char *given)
{
    bool is_variable = !strpbrk(given, "./=");
    const char *name = is_variable ? (getenv(given) ? given : NULL) : file_real_path(arena, given);
    if (text_equal(name, VARIABLE_OF_SSH_AGENT) && ssh_agent(arena))
        strings_add_once(arena, &boundary->sockets, ssh_agent(arena));
    if (!is_variable && is_socket(name))
        strings_add_once(arena, &boundary->sockets, name);
    else if (name)
        strings_add_once(arena, &boundary->granted, name);
    return name;
}

static bool advise_secret(Error *error, const char *message, const char *value)
{
    error->value = mem_printf("%s", value);
    return error_advise(error, REMEDY_SECRET, "%s", message);
}

static bool add_granted(const RunRequest *request, Arena *arena, RunBoundary *boundary,
                        Error *error)
{
    VEC_EACH (given, &request->secrets) {
        if (grant(arena, boundary, *given))
            continue;
        /* What is skipped is stored, and `--secret $TOKEN` is an easy slip. */
        if (strchr(*given, '=') || variables_is_value(*given))
            return advise_secret(
                error, "a variable's value was given in place of its name; with no $, name it",
                "NAME");
        if (access(*given, F_OK) == 0)
            return advise_secret(
                error,
                arena_printf(arena, "no variable %s is set; if you mean the file, name it", *given),
                arena_printf(arena, "./%s", *given));
        VEC_PUSH(arena, &boundary->skipped, *given);
    }
    VEC_EACH (given, &request->needed)
        grant(arena, boundary, *given);
    if (ssh_agent(arena) && strings_contain(&boundary->sockets, ssh_agent(arena)))
        grant_ssh_agent(arena, request->policy, boundary);
    return true;
}

static bool add_hidden(const RunRequest *request, Arena *arena, RunBoundary *boundary, Error *error)
{
    const char *folder = file_real_path(arena, ".");
    Strings found = {0};
    if (!secret_files_find(arena, request->policy, folder ? folder : "/", &boundary->writable,
                           &found, &boundary->samples, error))
        return false;
    VEC_EACH (path, &found)
        if (!path_within_any(*path, &boundary->granted))
            VEC_PUSH(arena, &boundary->hidden, *path);
    VEC_EACH (path, &boundary->writable)
        if (path_within_any(*path, &boundary->hidden) &&
            !path_within_any(*path, &boundary->granted))
            return advise_secret(
                error,
                arena_printf(
                    arena, "%s holds secrets, which are hidden; let the command read and change it",
                    *path),
                text_shell_word(arena, *path));
    boundary->scrubbed = variables_find_secret(arena, &boundary->granted);
    return true;
}

bool run_boundary(const RunRequest *request, Arena *arena, RunBoundary *boundary, Error *error)
{
    const Enclosure *enclosure = request->enclosure;
    *boundary = (RunBoundary){.allow_all = request->allow_all,
                              .hide_secrets = !request->allow_all && !request->with_secrets,
                              .no_net = request->no_net || enclosure,
                              .private_tmp = request->private_tmp,
                              .isolated = !request->allow_all};
    if (request->gateway)
        VEC_EACH (grant, &request->gateway->grants)
            VEC_PUSH(arena, &boundary->hosts, grant->value);
    if (enclosure) {
        boundary->writable = enclosure->writable;
        boundary->hidden = enclosure->secrets;
    }
    return request->allow_all || enclosure ||
           ((!request->allowed.len || add_allowed(request, arena, boundary, error)) &&
            add_granted(request, arena, boundary, error) &&
            (request->with_secrets || add_hidden(request, arena, boundary, error)));
}
