#include "app/grants.h"
#include "app/run.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"
#include "engine/base/text.h"
#include "engine/command/presets.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/wording.h"

#define SEE_HELP "; see `cagecheck run --help`"

enum { VALUE_COLUMN = 12 };

static void warn(const char *message)
{
    output_message("warning: %s", message);
}

static void row(const char *label, const char *text)
{
    output_cell(STYLE_STRONG, label, VALUE_COLUMN);
    output_line("%s", text);
}

static void rows(Arena *arena, const char *label, const Strings *texts, const char *suffix)
{
    VEC_EACH (text, texts)
        row(label, arena_printf(arena, "%s%s", *text, suffix));
}

static void list_presets(Arena *arena, const PresetsFile *file)
{
    VEC_EACH (own, &file->presets) {
        Strings paths = {0};
        VEC_EACH (path, &own->paths)
            VEC_PUSH(arena, &paths, path->text);
        if (own->allow_git)
            VEC_PUSH(arena, &paths, "git's folder");
        row(own->name, paths.len ? text_join_all(arena, &paths, ", ") : "nothing");
    }
    for (const ShippedPreset *shipped = presets_shipped; shipped->name; shipped++)
        if (!presets_own(file, shipped->name))
            row(shipped->name, arena_printf(arena, "(shipped) %s", shipped->summary));
}

static bool dry_run(Arena *arena, const RunRequest *request, const Grants *grants, Error *error)
{
    RunBoundary *boundary = ARENA_NEW(arena, RunBoundary);
    if (!run_boundary(request, arena, boundary, error))
        return false;
    row("Command", text_shell_line(arena, &request->argv));
    if (grants->presets.len)
        row("Presets", text_shell_line(arena, &grants->presets));
    if (boundary->allow_all) {
        row("Walls", "none");
        return true;
    }
    row("Reads", boundary->hide_secrets ? "everything but what is hidden" : "everything");
    row("Network", boundary->no_net      ? "closed"
                   : boundary->hosts.len ? text_join_all(arena, &boundary->hosts, ", ")
                                         : "open");
    rows(arena, "Socket", &boundary->sockets, "");
    row("Writes", "/dev/null, its terminal and its streams");
    row("Writes", "a /tmp, a TMPDIR and shared memory of its own");
    rows(arena, "Writes", &boundary->writable, "");
    Strings made = {0};
    VEC_EACH (cache, &grants->missing)
        VEC_PUSH(arena, &made, cache->path);
    rows(arena, "Writes", &made, " (to be made)");
    VEC_EACH (path, &boundary->skipped)
        if (!strings_contain(&made, *path))
            row("Skipped", arena_printf(arena, "%s (not there)", *path));
    rows(arena, "Skipped", &grants->unset, " (a variable is unset or empty)");
    rows(arena, "Granted", &boundary->granted, "");
    rows(arena, "Hidden", &boundary->hidden, "");
    rows(arena, "Scrubbed", &boundary->scrubbed, "");
    rows(arena, "Sets", &grants->variables, "=1");
    return true;
}

/* It prints nothing unless something was refused, or a file that runs later was written or one was
 * kept. */
static void report(const Record *record)
{
    static const struct {
        CommandPart id;
        size_t most;
    } shown[] = {{COMMAND_PART_REFUSED, 10},  {COMMAND_PART_GRANT, 10},
                 {COMMAND_PART_NO_GRANT, 2},  {COMMAND_PART_FAILURES, 5},
                 {COMMAND_PART_WITHHELD, 10}, {COMMAND_PART_RUNS_LATER, 5},
                 {COMMAND_PART_KEPT, 5},      {COMMAND_PART_SKIPPED, 3}};
    const Receipt *receipt = &record->receipt;
    if (receipt->kind != RECEIPT_COMMAND)
        return;
    AUTO_ARENA Arena arena = {0};
    const CommandRun *command = receipt->command;
    if (receipt->verdict != VERDICT_REFUSED && !command->runs_later.len && !command->kept.len &&
        !command->failures.len) {
        Section part = command_wording_part(&arena, receipt->command, COMMAND_PART_WITHHELD, 10);
        if (part.lines.len)
            output_message("%s: %s", part.label, part.lines.items[0]);
        return;
    }
    for (size_t at = 0; at < ARRAY_LEN(shown); at++) {
        Section part = command_wording_part(&arena, receipt->command, shown[at].id, shown[at].most);
        if (part.lines.len)
            output_message("%s:", part.label);
        VEC_EACH (line, &part.lines)
            output_message("  %s", *line);
    }
    if (record->position)
        output_message("The whole receipt: cagecheck show %s",
                       wording_short_id(&arena, receipt->id));
}

/* From run_start on, this is the monitor, whose own exit status nobody sees. */
static bool run_and_report(const RunRequest *request, Error *error)
{
    Relay relay;
    if (!run_start(request, &relay, error))
        return false;
    int exit = STATUS_FAILED;
    AUTO_RECORD Record record = {0};
    Db *db = db_open(NULL, DB_WRITE, error);
    bool recorded = db && run_and_record(db, request, &relay, &record, &exit, error);
    report(&record);
    db_close(&db);
    relay_finish(&relay, recorded || exit ? exit : STATUS_FAILED);
    return recorded;
}

static bool check_usage(const Args *args, Error *error)
{
    static const char *const grants[][2] = {
        {"allow", "a path"}, {"secret", "a path or a variable's name"}, {"net", "a host"}};
    static const char *const conflicts[][2] = {{"allow-all", "hide-secrets"},
                                               {"allow-all", "no-net"},
                                               {"with-secrets", "hide-secrets"},
                                               {"allow-all", "net"},
                                               {"net", "no-net"}};
    /* `--allow $UNSET --no-net` would otherwise swallow a wall. */
    for (size_t at = 0; at < ARRAY_LEN(grants); at++) {
        Strings values = args_values(args, grants[at][0]);
        VEC_EACH (value, &values)
            if (!**value || **value == '-')
                return error_set(error, "--%s needs %s, and was given '%s'" SEE_HELP, grants[at][0],
                                 grants[at][1], *value);
    }
    if (!args->operands.len)
        return error_set(error, "run needs a COMMAND" SEE_HELP);
    for (size_t at = 0; at < ARRAY_LEN(conflicts); at++)
        if (args_has(args, conflicts[at][0]) && args_has(args, conflicts[at][1]))
            return error_set(error, "--%s cannot go with --%s", conflicts[at][0], conflicts[at][1]);
    return true;
}

static bool cage(const Args *args, const Policy *policy, Error *error)
{
    Arena *arena = args->arena;
    PresetsFile file;
    Grants grants = {.presets = args_values(args, "preset"),
                     .allowed = args_values(args, "allow"),
                     .allow_git = args_has(args, "allow-git"),
                     .private_tmp = args_has(args, "tmp")};
    if (!presets_load(arena, args_value(args, "config"), &file, error) ||
        !presets_apply(arena, &file, args->operands.items[0], &grants, error))
        return false;
    CLEANUP(gateway_drop) Gateway gateway = {policy, .is_for_real = true};
    Strings hosts = args_values(args, "net");
    if (!grants_of_hosts(arena, policy, &hosts, &gateway.grants, error))
        return false;
    RunRequest request = {.argv = args->operands,
                          .allowed = grants.allowed,
                          .allow_all = args_has(args, "allow-all"),
                          .secrets = args_values(args, "secret"),
                          .needed = args_has(args, "hide-secrets") ? (Strings){0} : grants.secrets,
                          .with_secrets = args_has(args, "with-secrets"),
                          .no_net = args_has(args, "no-net"),
                          .private_tmp = grants.private_tmp,
                          .gateway = hosts.len ? &gateway : NULL,
                          .policy = policy,
                          .warn = warn};
    bool dry = args_has(args, "dry-run");
    if (request.allow_all) {
        warn("--allow-all lifts every wall: the command can do whatever you can");
    } else {
        if (!dry)
            presets_prepare(arena, &grants);
        VEC_EACH (message, &grants.warnings)
            warn(*message);
    }
    return dry ? dry_run(arena, &request, &grants, error) : run_and_report(&request, error);
}

static Status run(const Args *args, Error *error)
{
    if (args_has(args, "version")) {
        help_version();
        return STATUS_YES;
    }
    if (args_has(args, "list-presets")) {
        PresetsFile file;
        if (!presets_load(args->arena, args_value(args, "config"), &file, error))
            return STATUS_FAILED;
        list_presets(args->arena, &file);
        return STATUS_YES;
    }
    CLEANUP(policy_free) Policy policy = {0};
    bool done = check_usage(args, error) &&
                policy_load(args_value(args, "policy"), &policy, error) &&
                cage(args, &policy, error);
    return done ? STATUS_YES : STATUS_FAILED;
}

const Command cmd_run = {
    .name = "run",
    .summary = "Run any command so that it reads no secret and writes only where you allow",
    .operands = "[--] COMMAND [ARG]...",
    .details = "It starts programs, uses the network and reads all but keys and credentials. It "
               "reaches no outside process or Unix socket. What it was refused is "
               "reported afterwards and recorded. Options take one dash or two, and end at "
               "COMMAND. Exits as the command did, or with 2 if it could not be caged.",
    .kind = ARG_COMMAND,
    .wraps = true,
    .options =
        OPTIONS({"allow", "PATH", "let it write this folder or file, or use this socket",
                 .repeats = true, .kind = ARG_FILE},
                {"allow-git", NULL, "let it write the repository's git folder"},
                {"preset", "NAME", "let it write a preset's paths", .repeats = true,
                 .kind = ARG_RUN_PRESET},
                {"tmp", NULL, "throw away what it leaves in its TMPDIR"},
                {"secret", "PATH|VAR", "give it this one secret file, folder or variable",
                 .repeats = true, .kind = ARG_FILE},
                {"with-secrets", NULL, "give it every secret file and variable"},
                {"hide-secrets", NULL, "hide the secrets that a preset names too"},
                {"net", "HOST", "let it reach only HOST[:PORT], with any request", .repeats = true},
                {"no-net", NULL, "close the network"},
                {"allow-all", NULL, "lift every wall; the run is still recorded"},
                {"dry-run", NULL, "print the boundary; run and record nothing"},
                {"list-presets", NULL, "list your presets and the shipped ones"},
                {"config", "FILE", "read presets from FILE, not from ~/.config/cage/presets.yaml",
                 .kind = ARG_FILE},
                OPTION_POLICY, {"allow-keychain", NULL, "no effect; for scripts written for Cage"},
                {"version", NULL, "print the version"}),
    .run = run,
};
