#include "engine/receipt/command_wording.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/finding/needed.h"

#include <inttypes.h>
#include <sys/param.h>

static uint64_t calls_refused(const CommandRun *command)
{
    uint64_t calls = command->refusals_omitted;
    VEC_EACH (refused, &command->refusals)
        calls += refused->count;
    return calls;
}

const char *command_wording_counts(Arena *arena, const CommandRun *command)
{
    if (command->boundary.allow_all)
        return "no walls";
    if (calls_refused(command))
        return text_counted(arena, calls_refused(command), "call refused", "calls refused");
    return command->witnessed ? "nothing refused" : "no witness";
}

const char *command_wording_ending(Arena *arena, int exit)
{
    return exit < 0 ? arena_printf(arena, "signal %d (%s)", -exit, strsignal(-exit))
                    : arena_printf(arena, "exit %d", exit);
}

static const char *reason_to_stay(Arena *arena, const CommandRun *command)
{
    if (command->boundary.allow_all)
        return "It ran with no walls and no witness, so this run shows nothing of what it does.";
    if (!command->witnessed)
        return "No witness could listen, so what the walls refused is not known.";
    if (calls_refused(command))
        return arena_printf(arena, "It was refused %s, which nothing would stop outside the cage.",
                            text_counted(arena, calls_refused(command), "call", "calls"));
    if (command->runs_later.len)
        return "It wrote a file that runs later, outside the cage.";
    if (!command->boundary.hide_secrets || command->boundary.granted.len ||
        command->boundary.sockets.len)
        return "It was given secrets or an outside socket, and what it did with them was not seen.";
    if (command->exit)
        return arena_printf(arena, "It ended with %s, so it may not have shown all that it does.",
                            command_wording_ending(arena, command->exit));
    return NULL;
}

Recommendation command_wording_recommend(Arena *arena, const CommandRun *command)
{
    const char *reason = reason_to_stay(arena, command);
    if (reason)
        return (Recommendation){false, reason};
    const RunBoundary *boundary = &command->boundary;
    reason = arena_printf(
        arena,
        "In this one run it exited 0, was refused nothing and wrote no file known to run later. "
        "What it read%s was not judged%s, and another run may do otherwise.",
        boundary->no_net ? "" : " or sent",
        boundary->scrubbed.len ? ", it would get your secret variables outside" : "");
    return (Recommendation){true, reason};
}

const char *command_wording_advice(const Recommendation *recommendation)
{
    return recommendation->may_step_down ? "may step down" : "stay caged";
}

typedef struct {
    Arena *arena;
    const CommandRun *command;
    size_t most;
    Strings lines;
} Writer;

PRINTF_LIKE(2) static void say(Writer *writer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    VEC_PUSH(writer->arena, &writer->lines, arena_vprintf(writer->arena, format, args));
    va_end(args);
}

static void say_each(Writer *writer, const Strings *items)
{
    for (size_t at = 0; at < MIN(items->len, writer->most); at++)
        say(writer, "%s", items->items[at]);
    if (items->len > writer->most)
        say(writer, "and %zu more", items->len - writer->most);
}

static void word_outcome(Writer *writer)
{
    const CommandRun *command = writer->command;
    const char *seen = command->boundary.allow_all ? "it had no walls, so nothing could be refused"
                       : command->witnessed        ? command_wording_counts(writer->arena, command)
                                            : "no witness could listen, so refusals were not seen";
    say(writer, "%s after %" PRId64 " ms; %s", command_wording_ending(writer->arena, command->exit),
        command->ms, seen);
    if (command->left_running)
        say(writer, "%s that it left running had to be ended",
            text_counted(writer->arena, command->left_running, "process", "processes"));
}

static bool is_grave(const Refused *refused)
{
    return refused->runs_later || refused->rule == RULE_SECRET_PATH_READ ||
           refused->rule == RULE_POLICY_TAMPER || refused->rule == RULE_FORBIDDEN_SYSCALL;
}

/* What was tried comes before the target, whose name could imitate it. The grave ones come first,
 * so that no flood of others pushes them out of a short report. */
static void word_refused(Writer *writer)
{
    Arena *arena = writer->arena;
    const CommandRun *command = writer->command;
    Strings lines = {0};
    for (int grave = 1; grave >= 0; grave--)
        VEC_EACH (each, &command->refusals)
            if (is_grave(each) == grave)
                strings_printf(arena, &lines, "%s (%s%s): %s",
                               text_join_all(arena, &each->acts, ", "),
                               text_counted(arena, each->count, "time", "times"),
                               each->runs_later ? "; it would run later" : "", each->target);
    say_each(writer, &lines);
    if (command->refusals_omitted)
        say(writer, "and %s on further targets, which were not stored",
            text_counted(arena, command->refusals_omitted, "call", "calls"));
}

/* Of equal paths, the first stands for the others. */
static bool is_covered(const CommandRun *command, const Refused *refused)
{
    VEC_EACH (other, &command->refusals)
        if (other != refused && other->allow && path_within(refused->allow, other->allow) &&
            (other < refused || !text_equal(other->allow, refused->allow)))
            return true;
    return false;
}

/* The option that would let it reach this refused host; or NULL. */
static const char *option_for_host(const Writer *writer, const Refused *refused)
{
    Grant grant;
    return writer->command->boundary.hosts.len && refused->rule == RULE_NETWORK_CONNECT &&
                   needed_for_host(writer->arena, GRANT_NET, refused->target, &grant)
               ? grant_spell(writer->arena, &grant)
               : NULL;
}

static void word_grant(Writer *writer)
{
    Arena *arena = writer->arena;
    Strings flags = {0}, missing = {0};
    size_t more = 0;
    VEC_EACH (refused, &writer->command->refusals) {
        const char *host = option_for_host(writer, refused);
        if (host && flags.len < writer->most)
            strings_add_once(arena, &flags, host);
        if (!refused->needs_secret && (!refused->allow || is_covered(writer->command, refused)))
            continue;
        if (flags.len == writer->most) {
            more++;
            continue;
        }
        const char *word =
            text_shell_word(arena, refused->needs_secret ? refused->target : refused->allow);
        strings_printf(arena, &flags, "--%s %s", refused->needs_secret ? "secret" : "allow", word);
        if (refused->allow_is_missing)
            VEC_PUSH(arena, &missing, word);
    }
    if (flags.len)
        say(writer, "%s", text_join_all(arena, &flags, " "));
    if (more)
        say(writer, "and %zu more", more);
    if (missing.len)
        say(writer, "after making: %s", text_join_all(arena, &missing, " "));
}

static bool has_grant(const Writer *writer, const Refused *refused)
{
    return refused->allow || refused->needs_secret || option_for_host(writer, refused);
}

static const char *why_no_grant(const Writer *writer, const Refused *refused)
{
    switch (refused->rule) {
    case RULE_SECRET_PATH_READ:
        return "a secret that is not allowed to change, or another process's";
    case RULE_NETWORK_CONNECT:
    case RULE_NETWORK_LISTEN:
        return strings_contain(&refused->acts, "send datagrams to")
                   ? "a Unix datagram socket, through which any other could be reached"
               : writer->command->boundary.hosts.len ? "closed by --net"
                                                     : "closed by --no-net";
    case RULE_POLICY_TAMPER:
        return "CageCheck's own policy or database";
    case RULE_FORBIDDEN_SYSCALL:
        return "a way out of the cage";
    default:
        if (strings_contain(&refused->acts, "signal") || strings_contain(&refused->acts, "adjust"))
            return "outside the cage";
        if (strings_contain(&refused->acts, "change flags"))
            return "a file's flags are never changed from the cage";
        return *refused->target == '/'
                   ? "the folder that it needs holds CageCheck's policy or database"
                   : "it has no path to allow";
    }
}

static void word_no_grant(Writer *writer)
{
    Strings reasons = {0};
    VEC_EACH (refused, &writer->command->refusals)
        if (!has_grant(writer, refused))
            strings_add_once(writer->arena, &reasons, why_no_grant(writer, refused));
    VEC_EACH (reason, &reasons) {
        Strings targets = {0};
        VEC_EACH (refused, &writer->command->refusals)
            if (!has_grant(writer, refused) && text_equal(why_no_grant(writer, refused), *reason))
                VEC_PUSH(writer->arena, &targets, refused->target);
        say(writer, "%s: %s", *reason, text_some_of(writer->arena, targets, writer->most));
    }
}

static void word_runs_later(Writer *writer)
{
    say_each(writer, &writer->command->runs_later);
    if (writer->command->runs_later.len >= RUN_MOST_NAMED)
        say(writer, "and perhaps others, which were not stored");
}

/* A look at a variable cannot be seen, so these are named whenever it failed. */
static void word_withheld(Writer *writer)
{
    const Strings *names = &writer->command->boundary.scrubbed;
    Strings flags = {0};
    VEC_EACH (name, names)
        strings_printf(writer->arena, &flags, "--secret %s", text_shell_word(writer->arena, *name));
    if (flags.len && writer->command->exit > 0)
        say(writer, "%s", text_some_of(writer->arena, flags, writer->most));
}

static void word_recommendation(Writer *writer)
{
    const Recommendation *recommendation = &writer->command->recommendation;
    say(writer, "%s. %s", command_wording_advice(recommendation), recommendation->reason);
}

static void say_labelled(Writer *writer, const char *label, const Strings *items)
{
    if (items->len)
        say(writer, "%s: %s", label, text_some_of(writer->arena, *items, writer->most));
}

static void word_boundary(Writer *writer)
{
    const RunBoundary *boundary = &writer->command->boundary;
    say(writer, "Started in: %s", writer->command->folder);
    if (boundary->allow_all) {
        say(writer, "--allow-all lifted every wall, so it could do all that you can.");
        return;
    }
    say_labelled(writer, "Could write", &boundary->writable);
    say(writer,
        "Could write nothing%s but /dev/null, its terminal and streams, and temporary files of its "
        "own.",
        boundary->writable.len ? " else" : "");
    say(writer, "Could read all that you can, %s.",
        boundary->hide_secrets ? "but for the secrets that were hidden" : "secrets too");
    say_labelled(writer, "Hidden", &boundary->hidden);
    say_labelled(writer, "Variables withheld", &boundary->scrubbed);
    say_labelled(writer, "Secrets granted", &boundary->granted);
    say_labelled(writer, "Sockets allowed", &boundary->sockets);
    say_labelled(writer, "Hosts allowed", &boundary->hosts);
    say(writer, "The network was %s. %s Unix sockets were %s, and signals to other processes %s.",
        boundary->no_net      ? "closed"
        : boundary->hosts.len ? "limited to those hosts"
                              : "open",
        boundary->sockets.len ? "Other outside" : "Outside",
        boundary->no_net || boundary->isolated ? "closed" : "open",
        boundary->isolated ? "closed" : "open");
}

static void word_walls(Writer *writer)
{
    const CommandRun *command = writer->command;
    if (command->boundary.allow_all) {
        say(writer, "none, so there was no self-test");
        return;
    }
    say(writer, "Layers: %s; Landlock ABI %d", text_join_all(writer->arena, &command->layers, ", "),
        command->landlock_abi);
    say_labelled(writer, "Self-test, refused before it started", &command->self_test);
    say(writer, "%s",
        command->witnessed ? "A witness listened for refusals."
        : command->boundary.isolated
            ? "No witness could listen, so refusals were not seen."
            : "No witness could listen: refusals were not seen, and modes, owners "
              "and times could be changed anywhere.");
}

Section command_wording_part(Arena *arena, const CommandRun *command, CommandPart part, size_t most)
{
    const struct {
        void (*word)(Writer *writer); /* NULL for a plain list */
        Section section;
    } parts[COMMAND_PART_COUNT] = {
        [COMMAND_PART_OUTCOME] = {word_outcome, {TOPIC_OUTCOME, "Outcome"}},
        [COMMAND_PART_RECOMMENDATION] = {word_recommendation, {TOPIC_ADVICE, "Recommendation"}},
        [COMMAND_PART_REFUSED] = {word_refused, {TOPIC_REFUSALS, "Refused", LINES_EXACT}},
        [COMMAND_PART_GRANT] = {word_grant,
                                {TOPIC_REFUSALS, "To grant, if you trust it there", LINES_EXACT}},
        [COMMAND_PART_NO_GRANT] = {word_no_grant, {TOPIC_REFUSALS, "No option grants"}},
        [COMMAND_PART_FAILURES] = {NULL,
                                   {TOPIC_REFUSALS, "Got no answer", .lines = command->failures}},
        [COMMAND_PART_WITHHELD] = {word_withheld,
                                   {TOPIC_REFUSALS, "If it failed for lack of a variable",
                                    LINES_EXACT}},
        [COMMAND_PART_RUNS_LATER] = {word_runs_later,
                                     {TOPIC_REFUSALS, "Wrote what runs later, outside the cage",
                                      LINES_EXACT}},
        [COMMAND_PART_KEPT] = {NULL,
                               {TOPIC_OUTCOME, "Left in its own /tmp, and kept",
                                .lines = command->kept}},
        [COMMAND_PART_BOUNDARY] = {word_boundary, {TOPIC_BOUNDARY, "Boundary"}},
        [COMMAND_PART_SKIPPED] = {NULL,
                                  {TOPIC_BOUNDARY, "Allowed, but skipped as not there", LINES_EXACT,
                                   command->boundary.skipped}},
        [COMMAND_PART_WALLS] = {word_walls, {TOPIC_WALLS, "Walls"}},
    };
    Writer writer = {arena, command, most};
    Section section = parts[part].section;
    if (parts[part].word)
        parts[part].word(&writer);
    say_each(&writer, &section.lines);
    section.lines = writer.lines;
    return section;
}
