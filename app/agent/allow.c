#include "app/agent/allow.h"

#include "app/agent_log.h"
#include "app/open_file.h"
#include "db/chain.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/ini_file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/addresses.h"
#include "engine/egress/hosts.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

enum { LARGEST_POLICY = 1024 * 1024 };

const char *allowance_policy_path(Arena *arena, const Allowance *allowance)
{
    if (allowance->runs.len)
        return allowance->runs.items[allowance->runs.len - 1].policy_path;
    const char *path = allowance->workspace->policy->path;
    return path ? path : policy_locate(arena, NULL);
}

static bool read_host(Arena *arena, const char *text, Host *host, Error *error)
{
    if (secrets_find(arena, bytes_of(text)).len)
        return error_set(error, "that host's name holds a secret, and is not allowed");
    if (!host_read(arena, text, host))
        return error_set(error, "\"%s\" is not a HOST[:PORT], such as api.example.com; %s", text,
                         strpbrk(text, "*@") && !strchr(text, '/')
                             ? "a wildcard or a list goes in the policy, under [egress]"
                             : "leave out the scheme and the path");
    return !text_equal(host->name, AGENT_SERVICES_HOST) ||
           error_set(error, "%s is the supervisor's own address in the cage", host->name);
}

static bool is_undenied(const char *text, const char *path, Host host, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CLEANUP(policy_free) Policy policy = {0};
    if (!policy_parse(text, path, &policy, error))
        return false;
    Hosts hosts = hosts_of_grants(&arena, &policy, &(GrantList){0});
    HostVerdict verdict =
        hosts_judge(&hosts, (Host){host.name, host.port ? host.port : HTTPS_PORT});
    return verdict.access != HOST_DENIED ||
           error_set(error, "%s cannot be allowed. %.*s", host.name,
                     (int)strlen(verdict.reason) - 1, verdict.reason);
}

typedef struct {
    const char *host;
    bool has_host, ends_in_egress;
} PolicyEnd;

static bool see_entry(void *context, const IniEntry *entry, Error *error)
{
    (void)error;
    PolicyEnd *end = context;
    end->ends_in_egress = text_equal(entry->section, "egress");
    end->has_host |= end->ends_in_egress && text_equal(entry->key, "allow") &&
                     text_equal(entry->value, end->host);
    return true;
}

/* The user's own lines stay as they are. `text` is left empty if the host is there already. */
static bool draft_policy(const char *path, Host host, const char *spelled, Buf *text, Error *error)
{
    AUTO_ERROR Error unread = {0};
    PolicyEnd end = {spelled};
    if (!file_read(path, LARGEST_POLICY, text, &unread) && errno != ENOENT)
        return error_set(error, "%s", unread.message);
    if (strlen(buf_text(text)) != text->size)
        return error_set(error, "%s is not text", path);
    if (!is_undenied(buf_text(text), path, host, error) ||
        !ini_file_read(buf_text(text), INI_HASH_COMMENTS, see_entry, &end, &(int){0}, error))
        return false;
    if (end.has_host) {
        buf_resize(text, 0);
        return true;
    }
    if (access(path, W_OK) < 0 && errno != ENOENT)
        return error_set(error,
                         "cannot write %s: %m; allow the host for this run, or add it there "
                         "yourself",
                         path);
    if (text->size && !text_ends(buf_text(text), "\n"))
        buf_add_char(text, '\n');
    if (!end.ends_in_egress)
        buf_printf(text, "%s[egress]\n", text->size ? "\n" : "");
    buf_printf(text, "allow = %s\n", spelled);
    return is_undenied(buf_text(text), path, host, error);
}

static bool may_answer(const Allowance *allowance, Host host, Error *error)
{
    bool runs = false;
    VEC_EACH (run, &allowance->runs) {
        runs |= runs_is_alive(run);
        if (allowance->span && !is_undenied(run->policy_text, run->policy_path, host, error))
            return false;
    }
    return runs || allowance->span == ALLOW_FOR_GOOD ||
           error_set(error,
                     "%s on %s, so nothing was allowed; start it first, or allow the host for "
                     "good",
                     allowance->runs.len ? "that run has ended" : "no agent is running",
                     allowance->workspace->branch);
}

static bool take_effect(Arena *arena, const Allowance *allowance, const Buf *policy, Error *error)
{
    const char *path = allowance_policy_path(arena, allowance);
    bool ok = !policy->size || (folder_make(path_folder(arena, path), error) &&
                                open_file_overwrite(path, buf_bytes(policy), 0600, error));
    VEC_EACH (run, &allowance->runs)
        if (ok && runs_is_alive(run))
            ok = runs_answer(run, allowance->span ? RUN_ALLOWS : RUN_DECLINES, allowance->host,
                             error);
    return ok;
}

DecideResult agent_allow(Db *db, Arena *arena, Allowance *allowance, Error *error)
{
    const Workspace *workspace = allowance->workspace;
    Host host = {0};
    if (!read_host(arena, allowance->host, &host, error))
        return DECIDE_FAILED;
    allowance->host = host_spell(arena, host);
    /* Answers take turns, since each rewrites a file. */
    const char *all = path_folder(arena, workspace->folder);
    AUTO_CLOSE int turn = folder_lock(all, LOCK_EX);
    if (turn < 0) {
        error_set(error, "cannot lock %s: %m", all);
        return DECIDE_FAILED;
    }
    AUTO_BUF Buf policy = {0};
    const char *path = allowance_policy_path(arena, allowance);
    bool lasts = allowance->span == ALLOW_FOR_GOOD;
    if (!may_answer(allowance, host, error) ||
        (lasts && !draft_policy(path, host, allowance->host, &policy, error)))
        return DECIDE_REFUSED;
    AgentEvent event = {.act = allowance->span ? "allow" : "decline", allowance->host};
    event.reason = arena_printf(arena, "by %s, for %s%s", chain_current_user(arena),
                                lasts ? "good, in " : "this run", lasts ? path : "");
    if (!agent_log_record(db, workspace, &event, error))
        return DECIDE_FAILED;
    if (take_effect(arena, allowance, &policy, error))
        return DECIDE_RECORDED;
    AUTO_ERROR Error unrecorded = {0};
    event = (AgentEvent){.act = "failure", allowance->host, error->message};
    (void)agent_log_record(db, workspace, &event, &unrecorded);
    return DECIDE_FAILED;
}

const char *allowance_words(Arena *arena, const Allowance *allowance)
{
    const char *branch = allowance->workspace->branch, *host = allowance->host;
    if (allowance->span == ALLOW_NOT)
        return arena_printf(arena, "%s stays refused for %s", host, branch);
    if (allowance->span == ALLOW_FOR_RUN)
        return arena_printf(arena, "allowed %s for %s, until this run ends", host, branch);
    return arena_printf(arena, "allowed %s %s%s%sfor every agent that starts under %s", host,
                        allowance->runs.len ? "for " : "", allowance->runs.len ? branch : "",
                        allowance->runs.len ? " now, and " : "",
                        allowance_policy_path(arena, allowance));
}
