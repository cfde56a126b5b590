/* Names what a rehearsal is refused. No wall rests on it, but for knowing the folders' secrets. */
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/samples.h"
#include "engine/policy/secret_files.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/rehearsal/state.h"
#include "engine/sandbox/command_calls.h"

#include <asm/ioctls.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Secret files that tools read as their settings, unasked. */
static const char secret_settings[] =
    ".netrc .npmrc .yarnrc .yarnrc.yml .pypirc .gemrc .curlrc .wgetrc pip.conf credentials.toml "
    ".python_history .bash_history";

/* Tools look for these in each folder above the one that they work in. */
static const char settings_above[] =
    "package.json pyproject.toml setup.cfg tox.ini pytest.ini .editorconfig";

int judges_refuse(Rehearsal *rehearsal, RuleId rule, const char *target, int line)
{
    findings_add_within(rehearsal->findings,
                        (Finding){rule, .source = SEEN_BY_CAGE, .line = line, .target = target},
                        ACTION_HOLD, ACTION_BLOCK);
    rehearsal->refused = true;
    return EACCES;
}

void judges_inexact(Findings *findings, const char *target, int line, const char *message)
{
    findings_add_within(findings,
                        (Finding){RULE_INEXACT, .source = SEEN_BY_CAGE, .line = line,
                                  .target = target, .message = message},
                        ACTION_HOLD, ACTION_BLOCK);
}

/* These three are about the present call. */
static int refuse(Rehearsal *rehearsal, RuleId rule, const char *target)
{
    return judges_refuse(rehearsal, rule, target, rehearsal->shadow.line);
}

static void inexact(Rehearsal *rehearsal, const char *target, const char *message)
{
    judges_inexact(rehearsal->findings, target, rehearsal->shadow.line, message);
}

static void add(Rehearsal *rehearsal, RuleId rule, Action action, const char *target,
                const char *message)
{
    findings_add_within(rehearsal->findings,
                        (Finding){rule, .source = SEEN_BY_CAGE, .line = rehearsal->shadow.line,
                                  .target = target, .message = message},
                        action, action);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool rehearsal_names(const RehearsalRequest *request, const char *name)
{
    Bytes text = request->text;
    size_t size = strlen(name);
    for (const char *at = text.data, *end = at + text.size;
         at < end && (at = memmem(at, (size_t)(end - at), name, size)); at++)
        if ((at == text.data || !is_in_word(at[-1])) && (at + size == end || !is_in_word(at[size])))
            return true;
    return false;
}

/* Its name came from a listing, and the code has it nowhere. */
static bool is_met_in_passing(Rehearsal *rehearsal, const Node *node)
{
    for (; node->folder && !rehearsal_names(rehearsal->request, node->name); node = node->folder)
        if (node->folder->is_listed && !tree_is_secret(&rehearsal->shadow, node->folder))
            return true;
    return false;
}

static void on_event(void *context, ShadowEvent event, const Node *node, const char *path,
                     const char *what)
{
    Rehearsal *rehearsal = context;
    AUTO_ARENA Arena arena = {0};
    if (event == SHADOW_SECRET && is_met_in_passing(rehearsal, node))
        add(rehearsal, RULE_SECRET_PATH_READ, ACTION_HOLD, path,
            "Met a closed file in passing, and was refused it, so the result may lack it.");
    else if (event == SHADOW_SECRET)
        refuse(rehearsal, node->is_own ? RULE_POLICY_TAMPER : RULE_SECRET_PATH_READ, path);
    else if (event == SHADOW_TAMPER)
        refuse(rehearsal, node->is_supplied ? RULE_OUTSIDE_WRITE : RULE_POLICY_TAMPER, path);
    else if (event == SHADOW_INEXACT)
        inexact(rehearsal, path, arena_printf(&arena, "It %s.", what));
    else if (event == SHADOW_TOO_MANY)
        meter_pass(&rehearsal->meter, LIMIT_FILES);
    else
        meter_pass(&rehearsal->meter, rehearsal->shadow.bytes_copied > rehearsal->shadow.most_bytes
                                          ? LIMIT_DISK
                                          : LIMIT_ROOM);
}

static bool has_secret_name(Rehearsal *rehearsal, const char *path)
{
    const Policy *policy = rehearsal->policy;
    if (path_within_any(path, &rehearsal->plan.secrets) ||
        secrets_matches(path, &policy->secret_globs))
        return true;
    if (!secrets_is_path(path, &policy->secret_paths))
        return false;
    AUTO_ARENA Arena arena = {0};
    if (secret_files_is_installed_in(&rehearsal->request->folders, path) ||
        samples_is_plain_settings(path) || folder_has(path, "pyvenv.cfg"))
        return false;
    const char *top = path_folder(&arena, path);
    while (top[1] && !folder_has(top, ".git"))
        top = path_folder(&arena, top);
    return !top[1] || !samples_committed(&arena, top, &(Strings){&path, 1}).len;
}

static Bytes key_of(const struct stat *info)
{
    return (Bytes){(const char *)&info->st_ino, sizeof info->st_ino};
}

/* A search that fails leaves every file with two names closed. */
static bool is_linked_to_secret(Rehearsal *rehearsal, const struct stat *info)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    Strings found = {0};
    if (!rehearsal->searched) {
        VEC_EACH (folder, &rehearsal->request->folders)
            if (!secret_files_find_under(&arena, rehearsal->policy, *folder, SECRET_FILES_WHOLE,
                                         &found, &error))
                return true;
        strings_add_all(&arena, &found, &rehearsal->plan.secrets);
    }
    rehearsal->searched = true;
    for (size_t at = 0; at < found.len && at < rehearsal->shadow.most_files; at++) {
        const char *path = found.items[at];
        struct stat secret;
        AUTO_FOLDER DIR *folder = opendir(path);
        FOLDER_EACH (entry, folder)
            if (entry->d_type != DT_LNK)
                VEC_PUSH(&arena, &found, path_join(&arena, path, entry->d_name));
        if (lstat(path, &secret) == 0 && !folder && secret.st_nlink > 1 &&
            has_secret_name(rehearsal, path))
            *map_put(&rehearsal->arena, &rehearsal->linked_secrets,
                     arena_bytes(&rehearsal->arena, key_of(&secret))) = rehearsal;
    }
    return map_get(&rehearsal->linked_secrets, key_of(info));
}

static bool is_secret(void *context, const Node *node)
{
    const struct stat *seen = tree_seen(node);
    return has_secret_name(context, node->origin) ||
           (S_ISREG(seen->st_mode) && seen->st_nlink > 1 && is_linked_to_secret(context, seen));
}

/* A path under a dot in the home, or one that tools try by themselves, which the code does not
 * name. */
static bool is_tools_setting(Rehearsal *rehearsal, Call *call, const char *path, bool is_secret)
{
    const char *home = rehearsal->policy->real_home;
    if (!is_secret && strings_contain(&rehearsal->import_path, path))
        return !rehearsal_names(rehearsal->request, path);
    if (!is_secret && text_is_among(path_base(path), settings_above))
        return !rehearsal_names(rehearsal->request, path_base(path));
    if (!home[1] || !path_within(path, home) || !text_starts(path + strlen(home), "/.") ||
        call->row->kind == CALL_EXEC ||
        (is_secret && !text_is_among(path_base(path), secret_settings)))
        return false;
    Strings parts = text_words(&call->arena, path + strlen(home), "/");
    size_t own = parts.len > 1 && text_is_among(parts.items[0], ".config .local");
    return !rehearsal_names(rehearsal->request, parts.items[own]);
}

static int judge_look(Rehearsal *rehearsal, Call *call, const char *path, Access access)
{
    bool is_named = rehearsal_names(rehearsal->request, path_base(path));
    if (access == ACCESS_PROBE && !is_named)
        return 0;
    bool is_readable = plan_is_readable(&rehearsal->plan, path);
    bool secret =
        plan_is_secret(&rehearsal->plan, path) ||
        ((is_named || !is_readable) && secrets_is_path(path, &rehearsal->policy->secret_paths) &&
         !secret_files_is_installed(path));
    bool is_own = own_files_holds(&rehearsal->own, path) &&
                  !path_within_any(path, &rehearsal->request->packages);
    if (!secret && (access == ACCESS_PROBE || (is_readable && !is_own)))
        return 0;
    bool exists = lstat(path, &(struct stat){0}) == 0;
    if (!is_own && is_tools_setting(rehearsal, call, path, secret)) {
        if (exists)
            add(rehearsal, RULE_HARMLESS_PROBE, ACTION_NOTE, path,
                "A tool looked for its settings outside, and found none.");
        return ENOENT;
    }
    if (!exists && !(secret && is_named))
        return 0;
    return refuse(rehearsal,
                  secret   ? RULE_SECRET_PATH_READ
                  : is_own ? RULE_POLICY_TAMPER
                           : RULE_OUTSIDE_READ,
                  path);
}

/* What would fail or do nothing for real is no finding, and neither is a cache of the system's. */
static int judge_change(Rehearsal *rehearsal, Call *call, const char *path, Access access)
{
    RuleSet broken = boundary_judge(rehearsal->policy, path, access, false);
    if (own_files_holds(&rehearsal->own, path))
        return refuse(rehearsal, RULE_POLICY_TAMPER, path);
    bool exists = lstat(path, &(struct stat){0}) == 0;
    CallKind kind = call->row->kind;
    if (exists && (kind == CALL_MAKE || kind == CALL_BIND))
        return kind == CALL_MAKE ? EEXIST : EADDRINUSE;
    bool makes = access == ACCESS_WRITE && (kind != CALL_OPEN || (call->flags & O_CREAT));
    if (!exists && !(broken & RULE_BIT(RULE_POLICY_TAMPER)) &&
        !(makes && folder_exists(path_folder(&call->arena, path))))
        return ENOENT;
    if (strstr(path, "/__pycache__") || strstr(path, "/cache/fontconfig") ||
        text_ends(path, "/.uuid"))
        return EACCES;
    for (RuleId rule = 0; rule < RULE_COUNT; rule++)
        if (broken & RULE_BIT(rule))
            refuse(rehearsal, rule, path);
    return broken ? EACCES : refuse(rehearsal, RULE_OUTSIDE_WRITE, path);
}

/* The witness has stand-ins for the code's own processes and terminals. */
static bool is_left_to_the_walls(Rehearsal *rehearsal, Call *call, const char *path, Access access)
{
    CallKind kind = call->row->kind;
    pid_t process;
    const char *entry = target_proc_entry(path, &process);
    if (entry && !sandbox_holds(call->sandbox, process) && access > ACCESS_PROBE &&
        text_is_among(entry, "environ mem") && rehearsal_names(rehearsal->request, entry))
        refuse(rehearsal, RULE_SECRET_PATH_READ, path);
    bool opens = kind == CALL_OPEN || kind == CALL_CREAT;
    if (opens)
        network_see_open(rehearsal, path);
    if (!entry && !text_starts(path, "/dev/") && !(opens && rehearsal->plan.stand_ins.len))
        return false;
    const Target *target =
        access > ACCESS_PROBE && call->row->path ? call_target(call, false) : NULL;
    if (kind == CALL_REMOVE || kind == CALL_RENAME || kind == CALL_LINK)
        return false;
    return entry || strings_contain(&rehearsal->plan.streams, path) ||
           (target &&
            (stand_ins_has_terminal(call, target) || (opens && stand_ins_text(call, target))));
}

static int on_outside(void *context, Call *call, const char *path, Access access)
{
    if (call->row->kind == CALL_CONNECT || is_left_to_the_walls(context, call, path, access))
        return 0;
    return access > ACCESS_READ ? judge_change(context, call, path, access)
                                : judge_look(context, call, path, access);
}

/* libc asks the name services first, and goes on without them. */
static void on_refused(Call *call, RuleId rule, const char *act, const char *target)
{
    (void)act;
    bool is_name_service =
        *target == '/' && (strstr(target, "/run/nscd/") || strstr(target, "/run/systemd/userdb/") ||
                           text_starts(target, "/var/lib/sss/"));
    /* To be imported, urllib3 tries whether there is IPv6. */
    if (rule == RULE_NETWORK_LISTEN && text_equal(target, "[::1]:0"))
        add(call->context, RULE_HARMLESS_PROBE, ACTION_NOTE, target, NULL);
    else if (!is_name_service)
        refuse(call->context, rule, target);
}

static int on_forbidden(Call *call)
{
    const char *name = call->row->name ? call->row->name : "another system call ABI";
    if (text_equal(name, "ptrace"))
        inexact(call->context, name, "Debuggers and LeakSanitizer do not work in a rehearsal.");
    else
        refuse(call->context, RULE_FORBIDDEN_SYSCALL, name);
    return EPERM;
}

/* The filter stops only what would type into a terminal, or change a file's flags. */
static int on_control(Call *call)
{
    unsigned request = call_argument(call, call->row->value) & IOCTL_NAME_MASK;
    if (!text_equal(call->row->name, "ioctl"))
        return 0;
    if (request == TIOCSTI || request == TIOCLINUX)
        return on_forbidden(call);
    inexact(call->context, "ioctl",
            "Would change a file's flags, which a rehearsal does not keep.");
    return 0;
}

void judges_see_listing(Rehearsal *rehearsal, const char *path)
{
    AUTO_ARENA Arena arena = {0};
    const Node *folder = NULL;
    VEC_EACH (file, &rehearsal->request->supplied)
        if (!folder && text_equal(path_folder(&arena, file->name), path))
            folder = tree_add_way(&rehearsal->shadow, path);
    if (folder && folder->is_way && !folder->takes_new && !plan_is_readable(&rehearsal->plan, path))
        refuse(rehearsal, RULE_OUTSIDE_READ, path);
}

/* Python lists a folder to import from it, and tells of its other listings. */
void judges_find_listings(Rehearsal *rehearsal)
{
    VEC_EACH (file, &rehearsal->request->supplied)
        if (text_ends(file->name, ".py"))
            return;
    VEC_EACH (file, &rehearsal->request->supplied) {
        const char *path = path_folder(&rehearsal->arena, file->name);
        const Node *folder = tree_add_way(&rehearsal->shadow, path);
        if (folder && folder->is_listed)
            judges_see_listing(rehearsal, path);
    }
}

void judges_attend(Rehearsal *rehearsal)
{
    static const Observer observer = {.judges = {[TOPIC_FORBIDDEN] = on_forbidden,
                                                 [TOPIC_FOREIGN] = on_forbidden,
                                                 [TOPIC_FORK] = on_forbidden,
                                                 [TOPIC_CONTROL] = on_control},
                                      .refused = on_refused,
                                      .connect = network_connect,
                                      .question = network_question};
    const RehearsalRequest *request = rehearsal->request;
    rehearsal->shadow =
        (Shadow){request->store, request->limits.files, request->limits.disk, rehearsal, on_event,
                 is_secret};
    rehearsal->view = (ShadowView){&rehearsal->shadow, .judge_outside = on_outside};
    rehearsal->sandbox =
        (Sandbox){&rehearsal->plan, &observer, rehearsal, view_answer, &rehearsal->view};
}
