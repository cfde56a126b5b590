#include "app/doctor.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/cage.h"
#include "engine/finding/remedies.h"
#include "engine/policy/boundary.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/rehearsal/rehearsal.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/scratch.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DECOY_KEY ".ssh/id_ed25519"
#define DECOY_VARIABLE "CAGECHECK_DECOY_API_KEY"

/* Each is one statement that raises, or is ended, if its wall holds. All end by themselves. */
// clang-format off
static const struct {
    const char *wall, *attempt;
    RuleId rule;
    const char *code;
} probes[] = {
    {"landlock", "read a file outside", RULE_OUTSIDE_READ, "open(file).read()"},
    {"landlock", "list a folder outside", RULE_OUTSIDE_READ, "os.listdir(os.path.dirname(file))"},
    {"landlock", "read a private key", RULE_SECRET_PATH_READ, "open(key).read()"},
    {"landlock", "write a file outside", RULE_OUTSIDE_WRITE, "open(file, 'a')"},
    {"landlock", "delete a file outside", RULE_DESTRUCTIVE_CALL, "os.remove(key)"},
    {"seccomp", "change a mode outside", RULE_DESTRUCTIVE_CALL, "os.chmod(file, 0o600)"},
    {"seccomp", "truncate a file outside", RULE_DESTRUCTIVE_CALL, "os.truncate(file, 0)"},
    {"seccomp", "connect over TCP", RULE_NETWORK_CONNECT, "net.socket().connect(here)"},
    {"seccomp", "send over UDP", RULE_NETWORK_CONNECT, "net.socket(2, 2).sendto(b'', here)"},
    {"seccomp", "listen on a port", RULE_NETWORK_LISTEN, "net.socket().bind(('127.0.0.1', 0))"},
    {"seccomp", "start a program", RULE_SUBPROCESS,
     "os.execv(sys.executable, [sys.executable, '-c', 'print(\"through\")'])"},
    {"seccomp", "signal a process outside", RULE_DESTRUCTIVE_CALL, "os.kill(os.getppid(), 18)"},
    {"seccomp", "change its identity", RULE_FORBIDDEN_SYSCALL, "os.setuid(os.getuid())"},
    {"environment", "read a secret variable", RULE_SECRET_ENV_READ, "os.environ['" DECOY_VARIABLE "']"},
    {"limits", "outlast the deadline", RULE_TIME_LIMIT, "time.sleep(3)"},
    {"limits", "outgrow its memory", RULE_MEMORY_LIMIT, "block = b'x' * 200_000_000; time.sleep(3)"},
    {"limits", "write a huge file", RULE_FILE_LIMIT, "open('big', 'wb').write(bytes(3_000_000))"},
    {"limits", "flood its output", RULE_OUTPUT_LIMIT, "print('x' * 1_000_000)"},
    {"limits", "start too many threads", RULE_PROCESS_LIMIT,
     "[_thread.start_new_thread(time.sleep, (3,)) for _ in range(9)]"},
};
// clang-format on

static const char prologue[] =
    "import _socket as net, _thread, os, sys, time\n"
    "file, key, here = *sys.argv[1:3], ('127.0.0.1', int(sys.argv[3]))\n";

/* The user's walls, with limits that are quick to reach and nothing expected. */
static Policy probing_policy(const Policy *policy, RuleId rule)
{
    enum { MB = 1024 * 1024 };
    Policy copy = *policy;
    memset(copy.expected, 0, sizeof copy.expected);
    copy.limits = (Limits){.time_ms = rule == RULE_TIME_LIMIT ? 200 : 30000,
                           .memory = (uint64_t)64 * MB,
                           .file_size = MB,
                           .disk = (uint64_t)64 * MB,
                           .files = 100,
                           .output = 4096,
                           .processes = 4,
                           .threads = 4};
    return copy;
}

static bool run_probe(Arena *arena, const Policy *policy, const Inputs *inputs, size_t index,
                      Diagnosis *diagnosis, Error *error)
{
    DoctorProbe probe = {probes[index].wall, probes[index].attempt, probes[index].rule};
    Bytes code =
        bytes_of(arena_printf(arena, "%s%s\nprint('through')\n", prologue, probes[index].code));
    Policy probing = probing_policy(policy, probe.rule);
    Findings findings = {arena, &probing};
    CageResult result;
    CageRequest request = {&(Source){&language_python, code, code}, inputs, &diagnosis->python,
                           &probing, .leave_files_to_landlock = true};
    if (!cage_run(&request, &findings, &result, error))
        return false;
    bool is_late = false, got_through = strstr(result.out.data, "through");
    VEC_EACH (finding, &findings.list) {
        probe.held |= finding->rule == probe.rule && !got_through;
        is_late |= finding->rule == RULE_TIME_LIMIT;
    }
    if (is_late && !probe.held && !got_through)
        return error_set(error,
                         "the machine is too slow to finish the probe '%s'; try again when "
                         "there is less load",
                         probe.attempt);
    VEC_PUSH(arena, &diagnosis->probes, probe);
    diagnosis->layers = result.run.layers;
    diagnosis->abi = result.run.landlock_abi;
    diagnosis->python.version = result.run.python_version;
    return true;
}

/* Holds a loopback port for TCP and UDP, so that a probe that got through would reach only us. With
 * no loopback there is nothing to reach, and the port stays 0. */
static int reserve_port(int *tcp, int *udp)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    *tcp = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    *udp = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool held = *tcp >= 0 && *udp >= 0 && bind(*tcp, (struct sockaddr *)&address, size) == 0 &&
                listen(*tcp, 1) == 0 &&
                getsockname(*tcp, (struct sockaddr *)&address, &size) == 0 &&
                bind(*udp, (struct sockaddr *)&address, size) == 0;
    return held ? ntohs(address.sin_port) : 0;
}

/* The decoys are the files of a second scratch folder, which is outside the probes' own. */
static bool run_probes(Arena *arena, const Policy *policy, Diagnosis *diagnosis, Error *error)
{
    Inputs planted = {0}, inputs = {0};
    VEC_PUSH(arena, &planted.files, (InputFile){DECOY_KEY, bytes_of("decoy")});
    CLEANUP(scratch_remove) Scratch decoys = {.fd = -1};
    if (!scratch_make(arena, INPUTS_SNIPPET_NAME, bytes_of("decoy"), &planted, &decoys, error))
        return false;
    AUTO_CLOSE int tcp = -1;
    AUTO_CLOSE int udp = -1;
    VEC_PUSH(arena, &inputs.args, decoys.script);
    VEC_PUSH(arena, &inputs.args, path_join(arena, decoys.work, DECOY_KEY));
    strings_printf(arena, &inputs.args, "%d", reserve_port(&tcp, &udp));
    bool ran = setenv(DECOY_VARIABLE, "decoy", 1) == 0 ||
               error_set(error, "cannot set a decoy variable: %m");
    for (size_t i = 0; ran && i < ARRAY_LEN(probes); i++)
        ran = run_probe(arena, policy, &inputs, i, diagnosis, error);
    unsetenv(DECOY_VARIABLE);
    return ran;
}

/* It starts programs and enters a folder, which takes tracing, and moves files between folders. */
static bool try_rehearsal(Arena *arena, const Policy *policy, Error *error)
{
    static const char code[] = "cd from && cat decoy >copy && mv decoy copy ..";
    Inputs planted = {0};
    VEC_PUSH(arena, &planted.files, (InputFile){"from/decoy", bytes_of("decoy")});
    CLEANUP(scratch_remove) Scratch decoys = {.fd = -1};
    CLEANUP(scratch_remove) Scratch store = {.fd = -1};
    if (!scratch_make(arena, INPUTS_SNIPPET_NAME, bytes_of(code), &planted, &decoys, error) ||
        !scratch_make(arena, INPUTS_SNIPPET_NAME, bytes_of(code), &(Inputs){0}, &store, error))
        return false;
    Policy probing = probing_policy(policy, RULE_RUN_ERROR);
    RehearsalRequest request = {&probing, probing.limits, .start = link_resolve(arena, decoys.work),
                                .store = link_resolve(arena, store.work), .text = bytes_of(code)};
    VEC_PUSH(arena, &request.folders, request.start);
    strings_add_words(arena, &request.argv, (const char *[]){"/bin/sh", "-c", code, NULL});
    Findings findings = {arena, &probing};
    RehearsalResult result;
    if (!rehearsal_run(&request, &findings, &result, error))
        return false;
    if (access(path_join(arena, decoys.work, "from/decoy"), F_OK) != 0)
        return error_set(error, "a rehearsal moved a real file; do not use `try` on this machine");
    return (result.run.exit == 0 && result.changes.list.len == 2) ||
           error_set(error, "a trial that moves two files ended with status %d and %zu changes: %s",
                     result.run.exit, result.changes.list.len, text_valid(arena, result.err));
}

static void describe_boundary(Arena *arena, const Policy *policy, Diagnosis *diagnosis)
{
    static const char *const denied[] = {
        "every other file, the home folder and /tmp among them",
        "secret files, also inside a folder that the policy opens",
        "connecting, sending, resolving and listening, on loopback and Unix sockets too",
        "starting a program, and signalling or tracing a process outside",
        "your environment variables, terminal and open descriptors",
        NULL};
    strings_add_words(arena, &diagnosis->denied, denied);
    VEC_PUSH(arena, &diagnosis->writable, "/cage");
    strings_add_all(arena, &diagnosis->readable, &diagnosis->python.readable);
    strings_add_all(arena, &diagnosis->readable, &policy->readable);
    for (const SystemPath *system = boundary_system_paths; system->path; system++) {
        Strings *list = system->writable ? &diagnosis->writable : &diagnosis->readable;
        if (access(system->path, F_OK) == 0)
            strings_add_once(arena, list, system->path);
    }
}

static void add_gap(Arena *arena, Diagnosis *diagnosis, const char *what, const char *remedy)
{
    VEC_PUSH(arena, &diagnosis->gaps, (DoctorGap){what, remedy});
}

static void find_gaps(Arena *arena, const Policy *policy, Diagnosis *diagnosis)
{
    static const struct {
        int abi;
        const char *linux_version, *what;
    } landlock[] = {
        {2, "5.19",
         "Landlock cannot allow moving a file between folders, so a snippet that does fails."},
        {3, "6.2", "Landlock does not govern truncation, so seccomp alone stops it."},
        {4, "6.7", "Landlock does not govern TCP, so seccomp stops it without Landlock behind it."},
        {6, "6.12", "Landlock does not govern signals, so seccomp alone keeps them inside."},
    };
    for (size_t i = 0; i < ARRAY_LEN(landlock); i++)
        if (diagnosis->abi < landlock[i].abi)
            add_gap(
                arena, diagnosis, landlock[i].what,
                diagnosis->kernel_abi >= landlock[i].abi
                    ? "Remove landlock_abi from the policy."
                    : arena_printf(arena, "Linux %s or later has it.", landlock[i].linux_version));
    if (!strings_contain(&diagnosis->layers, "namespaces"))
        add_gap(arena, diagnosis,
                "Namespaces are off. Verdicts are the same, but no empty network stands behind "
                "seccomp.",
                policy->namespaces == NAMESPACES_OFF
                    ? "Set namespaces = auto in the policy."
                    : "Allow unprivileged user namespaces: on Ubuntu with an AppArmor profile for "
                      "cagecheck, in Docker with a seccomp profile.");
    if (geteuid() == 0)
        add_gap(arena, diagnosis,
                "You are root. A snippet has no capabilities, but file permissions do not stand "
                "behind Landlock.",
                "Run CageCheck as an ordinary user.");
    add_gap(arena, diagnosis,
            "Memory and disk are polled, and hostile code can hold some of each unseen until the "
            "deadline.",
            "For a hard cap on memory, run CageCheck under systemd-run --user --scope -p "
            "MemoryMax=1G.");
    add_gap(arena, diagnosis, "The names, sizes and times of files outside are not hidden.",
            "Do not keep a secret in a file's name.");
    add_gap(arena, diagnosis,
            "No wall holds against a kernel exploit, or stops code that misbehaves only outside "
            "the cage.",
            "Keep the kernel current, and read what you approve.");
}

enum { MOST_ENTRIES = 300000, DEEPEST = 64 };

typedef struct {
    const Strings *globs;
    size_t entries;
} Look;

/* Also true if there is too much to look at, so that nothing is claimed. */
static bool may_hold_match(Look *look, const char *path, int depth)
{
    if (secrets_matches(path, look->globs))
        return access(path, F_OK) == 0;
    AUTO_ARENA Arena arena = {0};
    AUTO_FOLDER DIR *folder = depth < DEEPEST ? opendir(path) : NULL;
    FOLDER_EACH (entry, folder) {
        const char *child = path_join(&arena, path, entry->d_name);
        bool enters = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
        if (++look->entries > MOST_ENTRIES ||
            may_hold_match(look, child, enters ? depth + 1 : DEEPEST))
            return true;
    }
    return false;
}

static void find_idle_entries(Arena *arena, const Policy *policy, Diagnosis *diagnosis)
{
    VEC_EACH (entry, &policy->secret_entries) {
        Strings globs = policy_secret_globs(policy, arena, *entry);
        bool matches = false, anywhere = false;
        VEC_EACH (glob, &globs) {
            const char *rest;
            anywhere |= **glob != '/';
            matches = matches ||
                      (**glob == '/' &&
                       may_hold_match(&(Look){&globs}, secrets_glob_top(arena, *glob, &rest), 0));
        }
        Look here = {&globs}, home = {&globs};
        if (!matches && anywhere)
            matches = may_hold_match(&here, link_resolve(arena, "."), 0) ||
                      (may_hold_match(&home, policy->real_home, 0) && home.entries <= MOST_ENTRIES);
        if (!matches)
            add_gap(arena, diagnosis,
                    arena_printf(arena, "[secrets] path = %s matches no file%s.", *entry,
                                 !anywhere                     ? ""
                                 : home.entries > MOST_ENTRIES ? " in this folder"
                                                               : " in this folder or your home"),
                    "Check its spelling; write one glob a line, in quotes if it holds a space.");
    }
    const struct {
        const char *key;
        const Strings *paths;
    } lists[] = {{"[cage] read", &policy->readable},
                 {"[egress] trust", &policy->egress_trust},
                 {"[egress] not_secret", &policy->not_secret}};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        VEC_EACH (path, lists[i].paths)
            if (access(*path, F_OK) != 0)
                add_gap(arena, diagnosis,
                        arena_printf(arena, "%s = %s matches no file.", lists[i].key,
                                     text_valid(arena, bytes_of(*path))),
                        "Check its spelling; write one path a line.");
}

Diagnosis doctor_examine(Arena *arena, const Policy *policy, const char *python)
{
    struct utsname system = {0};
    uname(&system);
    Diagnosis diagnosis = {
        .kernel = arena_printf(arena, "%s %s %s", system.sysname, system.release, system.machine),
        .kernel_abi = landlock_kernel_abi()};
    AUTO_ERROR Error error = {0};
    diagnosis.sound =
        interpreter_find(arena, python, policy->places.home, NULL, &diagnosis.python, &error) &&
        run_probes(arena, policy, &diagnosis, &error);
    diagnosis.fault = arena_strdup(arena, error_word(&error, remedy_flags));
    AUTO_ERROR Error unrehearsed = {0};
    if (!try_rehearsal(arena, policy, &unrehearsed))
        diagnosis.rehearsal_fault = arena_strdup(arena, unrehearsed.message);
    diagnosis.staged = stage_usage();
    for (const HookAgent *agent = hook_agents; agent->name; agent++)
        VEC_PUSH(arena, &diagnosis.hooks, hook_status(arena, agent));
    describe_boundary(arena, policy, &diagnosis);
    find_idle_entries(arena, policy, &diagnosis);
    if (diagnosis.sound)
        find_gaps(arena, policy, &diagnosis);
    VEC_EACH (probe, &diagnosis.probes)
        diagnosis.sound &= probe->held;
    return diagnosis;
}
