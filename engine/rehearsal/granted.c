#include "engine/rehearsal/granted.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/egress/hosts.h"
#include "engine/finding/needed.h"
#include "engine/policy/variables.h"
#include "engine/rehearsal/state.h"

enum { MOST_NEEDED = 20, LARGEST_SEARCHED = 16 << 20 };

static bool has_secret(Arena *arena, const RehearsalRequest *request, const char *name)
{
    VEC_EACH (grant, &request->grants)
        if (grant->kind == GRANT_SECRET && text_equal(grant_secret(arena, grant->value).name, name))
            return true;
    return false;
}

/* dotenv looks for its file by itself, from the script's folder upwards. */
static bool has_file(Arena *arena, const RehearsalRequest *request, const Finding *finding)
{
    VEC_EACH (file, &request->placeholders.files)
        if (!file->is_real && text_equal(path_base(file->path), path_base(finding->target)) &&
            *finding->target != '/')
            return true;
    return has_secret(arena, request, needed_path(arena, finding, request->start));
}

static bool is_granted(const RehearsalRequest *request, const Finding *finding)
{
    AUTO_ARENA Arena arena = {0};
    const char *target = finding->target;
    Host host;
    if (!target)
        return false;
    switch (finding->rule) {
    case RULE_NETWORK_CONNECT:
        return host_read(&arena, target, &host) && grant_for_host(&request->grants, host);
    case RULE_SECRET_ENV_READ:
        return has_secret(&arena, request, target) ||
               strings_contain(&request->placeholders.in_files, target);
    case RULE_SECRET_PATH_READ:
        return has_file(&arena, request, finding);
    case RULE_OUTSIDE_READ: {
        const char *path = needed_path(&arena, finding, request->start);
        VEC_EACH (grant, &request->grants)
            if (grant->kind == GRANT_READ && path_within(path, grant->value))
                return true;
        return has_secret(&arena, request, path);
    }
    default:
        return false;
    }
}

/* The proxy sees each host. One that stands beside an unknown one is a default, which the run may
 * not use. And a key that is optional and not set cannot be granted. */
static bool is_left_to_the_run(const RehearsalRequest *request, const FindingList *all,
                               const Finding *finding)
{
    if (!grant_any_host(&request->grants))
        return false;
    VEC_EACH (other, all)
        if (finding->rule == RULE_NETWORK_CONNECT && needed_host_is_unknown(other) &&
            other->line == finding->line && text_equal(other->file, finding->file))
            return true;
    return finding->rule == RULE_SECRET_ENV_READ && finding->target &&
           text_is_made_of(finding->target, NAME_LETTERS) && !getenv(finding->target);
}

bool granted_prepare(RehearsalRequest *request, Findings *findings, Error *error)
{
    Arena *arena = findings->arena;
    if (!placeholders_gather(arena, &request->grants, &request->placeholders, error))
        return false;
    FindingList *list = &findings->list;
    FindingList kept = {0};
    VEC_EACH (finding, list) {
        if (is_left_to_the_run(request, list, finding)) {
            finding->action = ACTION_NOTE;
            finding->policy_line = NULL;
        }
        /* Here it finds only placeholders, and for real it would find more. */
        if (finding->rule == RULE_SECRET_ENV_READ && !finding->target &&
            request->placeholders.list.len && finding->action == ACTION_BLOCK) {
            finding->action = ACTION_HOLD;
            finding->policy_line = NULL;
        }
        if (!is_granted(request, finding))
            VEC_PUSH(arena, &kept, *finding);
    }
    *list = kept;
    strings_add_all(arena, &request->environment, &request->placeholders.variables);
    VEC_EACH (file, &request->placeholders.files) {
        VEC_PUSH(arena, &request->supplied, (SuppliedFile){file->path, file->content});
        if (file->is_real)
            findings_add_within(findings,
                                (Finding){RULE_SECRET_PATH_READ, .source = SEEN_BY_CAGE,
                                          .target = file->path,
                                          .message = "It is granted as it is, so its output and "
                                                     "its changes may hold that secret."},
                                ACTION_HOLD, ACTION_HOLD);
    }
    return true;
}

bool granted_may_run(const FindingList *findings)
{
    VEC_EACH (finding, findings)
        if (finding->action == ACTION_BLOCK && !needed_host_is_unknown(finding))
            return false;
    return true;
}

void granted_judge_changes(const RehearsalRequest *request, const Changes *changes,
                           Findings *findings)
{
    VEC_EACH (change, &changes->list) {
        const Content *after = &change->after;
        AUTO_BUF Buf bytes = {0};
        AUTO_ERROR Error unread = {0};
        if (request->placeholders.list.len && S_ISREG(after->mode) &&
            after->place == CONTENT_ON_DISK && path_within(after->file, request->store) &&
            file_read(after->file, LARGEST_SEARCHED, &bytes, &unread) &&
            memmem(buf_text(&bytes), bytes.size, PLACEHOLDER_START, strlen(PLACEHOLDER_START)))
            judges_inexact(findings, path_join(findings->arena, change->root, change->path),
                           change->line,
                           "It holds a placeholder, where a real run writes the secret.");
    }
}

/* None that would be refused, or that it has already. */
static void offer(Arena *arena, const RehearsalRequest *request, GrantList *needed, Grant grant)
{
    const Policy *policy = request->policy;
    Host host;
    if (grant_is_for_host(&grant) && host_read(arena, grant.value, &host)) {
        Hosts hosts = hosts_of_grants(arena, policy, &request->grants);
        host.port = host.port ? host.port : HTTPS_PORT;
        HostVerdict verdict = hosts_judge(&hosts, host);
        if (verdict.access == HOST_DENIED ||
            (grant.kind == GRANT_NET && grant_for_host(needed, host)) ||
            (verdict.access == HOST_ALLOWED && (grant.kind == GRANT_NET || !verdict.only_reads)))
            return;
    } else if (*grant.value == '/') {
        OwnFiles own = own_files_make(arena, policy);
        if (own_files_holds(&own, grant.value) ||
            (grant.kind == GRANT_READ && secrets_is_path(grant.value, &policy->secret_paths)))
            return;
    }
    VEC_EACH (other, needed)
        if (grant.kind == GRANT_READ && other->kind == GRANT_READ &&
            path_within(grant.value, other->value))
            return;
    if (needed->len < MOST_NEEDED &&
        !(grant.kind == GRANT_SECRET && has_secret(arena, request, grant.value)))
        grant_add(arena, needed, grant);
}

/* A variable that is not set is the one that a .env file would set. */
static void drop_unset(Arena *arena, const RehearsalRequest *request, GrantList *needed)
{
    Grant file = {GRANT_SECRET, path_join(arena, request->start, ".env")};
    Placeholders known = {0};
    AUTO_ERROR Error absent = {0};
    bool sets_one = false;
    if (needed->len && placeholders_gather(arena, &(GrantList){&file, 1}, &known, &absent))
        VEC_EACH (grant, needed)
            sets_one |= grant->kind == GRANT_SECRET && !getenv(grant->value) &&
                        strings_contain(&known.in_files, grant->value);
    if (sets_one)
        offer(arena, request, needed, file);
    bool has_dotenv = false;
    VEC_EACH (grant, needed)
        has_dotenv |= grant->kind == GRANT_SECRET &&
                      grant_secret(arena, grant->value).kind == SECRET_OF_DOTENV;
    size_t kept = 0;
    VEC_EACH (grant, needed)
        if (!has_dotenv || grant->kind != GRANT_SECRET || *grant->value == '/' ||
            getenv(grant->value))
            needed->items[kept++] = *grant;
    needed->len = kept;
}

GrantList granted_needs(const RehearsalRequest *request, const Findings *findings,
                        const Traffic *traffic, bool has_run)
{
    Arena *arena = findings->arena;
    GrantList needed = {0};
    Grant grant;
    VEC_EACH (finding, &findings->list)
        if (needed_for(arena, finding, request->start, request->text, &grant))
            offer(arena, request, &needed, grant);
    GrantList written = {0};
    if (!has_run && !grant_any_host(&needed) && !grant_any_host(&request->grants))
        needed_add_written_hosts(arena, &findings->list, request->text, &written);
    VEC_EACH (each, &written)
        offer(arena, request, &needed, *each);
    VEC_EACH (each, &traffic->requests) {
        const char *host = each->whole ? strstr(each->url, "://") : NULL;
        if (host && needed_for_host(arena, GRANT_SEND,
                                    arena_copy(arena, host + 3, strcspn(host + 3, "/")), &grant))
            offer(arena, request, &needed, grant);
    }
    drop_unset(arena, request, &needed);
    /* A shell reads a variable unseen, and finds it empty. */
    bool uses_hosts = grant_any_host(&needed) || grant_any_host(&request->grants);
    Strings withheld = uses_hosts ? variables_find_secret(arena, &(Strings){0}) : (Strings){0};
    VEC_EACH (name, &withheld)
        if (rehearsal_names(request, *name))
            offer(arena, request, &needed, (Grant){GRANT_SECRET, *name});
    return needed;
}
