#include "engine/command/plan.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/command/own_tmp.h"
#include "engine/policy/samples.h"
#include "engine/policy/variables.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

/* What libc asks for the names of hosts, users and groups. None of them acts for its client. */
static const char name_services[] =
    "{/run/nscd/socket,/run/systemd/resolve/io.systemd.Resolve,/run/systemd/userdb/*,"
    "/run/avahi-daemon/socket,/var/lib/sss/pipes/nss,/run/samba/winbindd/pipe,/run/nslcd/socket}";

Descriptors run_inherited(Arena *arena)
{
    Descriptors all = {0};
    AUTO_FOLDER DIR *listing = opendir("/proc/self/fd");
    FOLDER_EACH (entry, listing) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (!(fcntl(fd, F_GETFD) & FD_CLOEXEC))
            VEC_PUSH(arena, &all, fd);
    }
    return all;
}

/* A deleted file, which is how many programs capture output, has only its descriptor for a name. */
static const char *name_of(Arena *arena, int fd)
{
    struct stat info, named;
    const char *link = fd_path(arena, fd);
    if (fstat(fd, &info) != 0)
        return NULL;
    if (!info.st_nlink)
        return link;
    const char *path = file_real_path(arena, link);
    return path && stat(path, &named) == 0 && named.st_dev == info.st_dev &&
                   named.st_ino == info.st_ino
               ? path
               : NULL;
}

/* Its terminal, and the files that it inherits open to write, so that /dev/stdout opens as it does
 * outside. */
static void add_streams(Arena *arena, Plan *plan)
{
    Descriptors inherited = run_inherited(arena);
    VEC_EACH (fd, &inherited) {
        bool writes = (fcntl(*fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
        const char *path = writes || isatty(*fd) ? name_of(arena, *fd) : NULL;
        if (path && !plan_is_secret(plan, path))
            strings_add_once(arena, &plan->streams, path);
    }
    VEC_PUSH(arena, &plan->streams, "/dev/null");
    VEC_PUSH(arena, &plan->streams, "/dev/tty");
}

/* Beside the database is the one place that is sure to be writable and never allowed. */
static bool make_decoy(Arena *arena, const Policy *policy, Plan *plan, Error *error)
{
    const char *database = file_real_path(arena, policy->places.database);
    char *path =
        arena_printf(arena, "%s-decoy-XXXXXX", database ? database : policy->places.database);
    AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "cannot make the self-test's decoy %s: %m", path);
    plan->decoy = path;
    return true;
}

static void add_name_services(Arena *arena, Plan *plan)
{
    glob_t found = {0};
    (void)glob(name_services, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    for (size_t at = 0; at < found.gl_pathc; at++) {
        const char *real = file_real_path(arena, found.gl_pathv[at]);
        if (real)
            VEC_PUSH(arena, &plan->sockets, real);
    }
    globfree(&found);
}

/* Landlock can close neither a secret in a writable folder nor a name that nobody has found. */
static void guard(Arena *arena, const char *secret, bool enters, Plan *plan)
{
    struct stat info;
    if (lstat(secret, &info) < 0 || !plan_is_secret(plan, secret))
        return;
    if (plan_is_writable(plan, secret) || (S_ISREG(info.st_mode) && info.st_nlink > 1)) {
        VEC_PUSH(arena, &plan->guarded, secret);
        return;
    }
    AUTO_FOLDER DIR *folder = enters && S_ISDIR(info.st_mode) ? opendir(secret) : NULL;
    FOLDER_EACH (entry, folder)
        guard(arena, path_join(arena, secret, entry->d_name), false, plan);
}

/* Root can read every file from its disk. */
static void hide_disks(Arena *arena, Plan *plan)
{
    AUTO_FOLDER DIR *devices = opendir("/dev");
    FOLDER_EACH (entry, devices) {
        const char *path = entry->d_type == DT_BLK ? path_join(arena, "/dev", entry->d_name) : NULL;
        if (path && access(path, R_OK) == 0 && !plan_is_writable(plan, path))
            VEC_PUSH(arena, &plan->secrets, path);
    }
}

static void plan_command(Arena *arena, const RunBoundary *boundary, Plan *plan)
{
    plan->kind = PLAN_COMMAND;
    plan->network = boundary->no_net ? NETWORK_LOCAL : NETWORK_OPEN;
    /* An X server has an abstract twin, which its clients try first. */
    VEC_EACH (name, &boundary->sockets) {
        VEC_PUSH(arena, &plan->sockets, *name);
        if (text_starts(*name, "/tmp/.X11-unix/"))
            strings_printf(arena, &plan->sockets, "@%s", *name);
    }
    if (!boundary->no_net && !boundary->hosts.len)
        add_name_services(arena, plan);
    strings_add_all(arena, &plan->writable, &boundary->writable);
    plan->own_terminals = !plan_is_writable(plan, "/dev/ptmx");
    VEC_PUSH(arena, &plan->readable, "/");
    if (!boundary->hide_secrets)
        return;
    VEC_EACH (granted, &boundary->granted)
        if (**granted == '/' && path_within_any(*granted, &boundary->hidden))
            VEC_PUSH(arena, &plan->readable, *granted);
    strings_add_all(arena, &plan->secrets, &boundary->hidden);
    VEC_PUSH(arena, &plan->secrets, plan->decoy);
    hide_disks(arena, plan);
    VEC_EACH (secret, &boundary->hidden) {
        guard(arena, *secret, true, plan);
        const char *masked = samples_git_settings(arena, *secret);
        if (masked)
            VEC_PUSH(arena, &plan->stand_ins, (StandIn){*secret, masked});
    }
}

/* libc learns that IPv6 is unusable by connecting UDP sockets, none of which works here. It would
 * then list IPv6 first, and many servers try only the first address. */
static void prefer_ipv4(Arena *arena, Plan *plan)
{
    VEC_PUSH(arena, &plan->stand_ins, (StandIn){"/etc/gai.conf", "precedence ::ffff:0:0/96 100\n"});
}

void run_plan_enclosure(Arena *arena, const Enclosure *enclosure, Plan *plan)
{
    plan->kind = PLAN_AGENT;
    plan->network = NETWORK_PROXY;
    plan->folder = enclosure->folder;
    strings_add_all(arena, &plan->writable, &enclosure->writable);
    plan->closed = enclosure->closed;
    plan->secrets = enclosure->secrets;
    VEC_EACH (path, &enclosure->readable)
        if (!path_within_any(*path, &enclosure->secrets))
            VEC_PUSH(arena, &plan->readable, *path);
    VEC_PUSH(arena, &plan->streams, "/dev/zero");
    VEC_PUSH(arena, &plan->streams, "/dev/full");
    prefer_ipv4(arena, plan);
    VEC_EACH (stand_in, &enclosure->stand_ins)
        VEC_PUSH(arena, &plan->stand_ins, *stand_in);
    plan->own_processes = plan->own_terminals = true;
}

/* zsh does not go by TMPDIR. */
static void give_temp(Arena *arena, const char *temp, Strings *environment, Plan *plan)
{
    VEC_PUSH(arena, &plan->writable, temp);
    process_set_variable(arena, environment, arena_printf(arena, "TMPDIR=%s", temp));
    process_set_variable(arena, environment, arena_printf(arena, "TMPPREFIX=%s/zsh", temp));
}

bool run_make_plan(Arena *arena, const RunRequest *request, const RunBoundary *boundary,
                   const Scratch *scratch, Plan *plan, Error *error)
{
    Strings argv = {0}, environment = {0};
    strings_add_all(arena, &argv, &request->argv);
    VEC_PUSH(arena, &argv, NULL);
    if (request->enclosure)
        strings_add_all(arena, &environment, &request->enclosure->environment);
    else
        environment = variables_without(arena, &boundary->scrubbed);
    process_set_variable(arena, &environment, "IN_CAGE=1");
    *plan =
        (Plan){PLAN_NO_WALLS, .landlock_abi = request->policy->landlock_abi, .argv = argv.items};
    if (!boundary->allow_all) {
        if (!make_decoy(arena, request->policy, plan, error))
            return false;
        if (request->enclosure)
            run_plan_enclosure(arena, request->enclosure, plan);
        else
            plan_command(arena, boundary, plan);
        add_streams(arena, plan);
    }
    bool needs_temp = scratch->temp && !boundary->allow_all && !request->enclosure &&
                      !plan_is_writable(plan, scratch->root);
    if (needs_temp || request->private_tmp)
        give_temp(arena, scratch->temp, &environment, plan);
    VEC_PUSH(arena, &environment, NULL);
    plan->envp = environment.items;
    if (request->gateway)
        gateway_enter(request->gateway, plan);
    if (request->gateway && !request->enclosure)
        prefer_ipv4(arena, plan);
    return boundary->allow_all || !scratch->temp || own_tmp_plan(arena, scratch, plan, error);
}
