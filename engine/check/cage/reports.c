/* The boot script's reports. The snippet can forge any of them, so each only adds a finding or a
 * detail, and those that carry trust count only before the snippet starts. */
#include "engine/check/cage/reports.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

enum { MOST_FIELDS = 5, MOST_SITES = 20000 };

typedef struct {
    Call *call;
    Cage *cage;
    const char *field[MOST_FIELDS]; /* each receiver's comment names them */
    int answer;
} Report;

static int line_of(const char *field)
{
    long line = strtol(field, NULL, 10);
    return line > 0 && line < INT_MAX ? (int)line : 0;
}

/* As line_of, or for LINE:LINE:FILE the number of that site. */
static int place_of(Cage *cage, const char *field)
{
    const char *line = strchr(field, ':'), *file = line ? strchr(line + 1, ':') : NULL;
    const int *known = file ? map_get(&cage->site_numbers, bytes_of(field)) : NULL;
    if (known || !file || cage->sites.len == MOST_SITES)
        return known ? *known : line_of(field);
    Arena *arena = &cage->arena;
    VEC_PUSH(arena, &cage->sites,
             (ModuleLine){arena_strdup(arena, file + 1), line_of(line + 1), line_of(field)});
    int number = -(int)cage->sites.len;
    *map_put(arena, &cage->site_numbers, arena_bytes(arena, bytes_of(field))) =
        arena_copy(arena, &number, sizeof number);
    return number;
}

Announcement *reports_announcement(Cage *cage, pid_t thread)
{
    for (size_t i = 0; i < CAGE_THREADS; i++)
        if (cage->announcements[i].thread == thread)
            return &cage->announcements[i];
    Announcement *slot = &cage->announcements[cage->evictions++ % CAGE_THREADS];
    reports_announce(slot, (Caller){0}, NULL);
    *slot = (Announcement){.thread = thread};
    return slot;
}

void reports_announce(Announcement *slot, Caller caller, const char *subject)
{
    free(slot->via);
    free(slot->subject);
    slot->line = caller.line;
    slot->via = caller.via ? mem_strdup(caller.via) : NULL;
    slot->subject = subject ? mem_strdup(subject) : NULL;
}

Caller reports_caller(Call *call, const char *subject, bool keep)
{
    Announcement *slot = reports_announcement(cage_of(call), call->notice.thread);
    if (!text_equal(slot->subject, subject) && !text_equal(slot->subject, "/native"))
        return (Caller){0};
    Caller caller = {slot->line, arena_strdup(&call->arena, slot->via)};
    if (!keep)
        reports_announce(slot, (Caller){0}, NULL);
    return caller;
}

/* Whether only these libraries, which pass a call straight on, stand between it and the snippet. */
static bool is_direct(Arena *arena, const char *via, const char *conduits)
{
    Strings words = text_words(arena, via, " ");
    VEC_EACH (word, &words)
        if (!text_is_among(*word, conduits) && !text_equal(*word, "own"))
            return false;
    return true;
}

/* For a report that begins with line, via. */
static Caller caller_of(const Report *report)
{
    return (Caller){place_of(report->cage, report->field[0]), report->field[1]};
}

/* line, via, subject */
static void on_at(Report *report)
{
    Caller caller = caller_of(report);
    if (text_equal(report->field[2], "/native")) {
        if (!is_direct(&report->call->arena, caller.via, "ctypes"))
            return;
        cage_add(report->cage, RULE_NATIVE_CODE, caller.line, "ctypes", NULL);
    }
    Announcement *slot = reports_announcement(report->cage, report->call->notice.thread);
    reports_announce(slot, caller, report->field[2]);
    slot->resolving = false;
}

/* line, via, host, port. An address needs no lookup, and is seen when it is used. */
static void on_resolve(Report *report)
{
    const char *host = report->field[2], *port = report->field[3];
    struct in6_addr address;
    if (*port && (inet_pton(AF_INET, host, &address) || inet_pton(AF_INET6, host, &address)))
        return;
    cage_refuse(report->cage, RULE_BIT(RULE_NETWORK_CONNECT), caller_of(report),
                *port ? arena_printf(&report->call->arena, "%s:%s", host, port) : host);
    Announcement *slot = reports_announcement(report->cage, report->call->notice.thread);
    reports_announce(slot, (Caller){0}, NULL);
    slot->resolving = true;
}

/* line, via, name. The answer says whether the name is of further interest. */
static void on_variable(Report *report)
{
    const char *name = report->field[2];
    if (!secrets_is_name(name))
        return;
    Caller caller = caller_of(report);
    if (caller_is(caller, "loading"))
        cage_add(report->cage, RULE_HARMLESS_PROBE, 0, name, NULL);
    else
        cage_refuse(report->cage, RULE_BIT(RULE_SECRET_ENV_READ), caller, name);
    report->answer = ENOENT;
}

/* line, via */
static void on_environment(Report *report)
{
    if (is_direct(&report->call->arena, report->field[1],
                  "os collections _collections_abc copy pprint json"))
        cage_add(report->cage, RULE_SECRET_ENV_READ, caller_of(report).line, NULL,
                 "Takes the whole environment, with every secret in it.");
}

/* path */
static void on_library(Report *report)
{
    Cage *cage = report->cage;
    if (!cage->started && report->field[0][0] == '/')
        VEC_PUSH(&cage->arena, &cage->import_path, path_normal(&cage->arena, report->field[0]));
}

static void on_ready(Report *report)
{
    if (report->cage->stage != CAGE_STARTING)
        return;
    report->cage->stage = CAGE_READY;
    report->cage->pause = report->call->notice;
    report->answer = JUDGE_HOLD;
}

/* version. Until now its standard input has brought what it is to do. */
static void on_start(Report *report)
{
    Cage *cage = report->cage;
    if (cage->started || cage->stage != CAGE_GIVEN)
        return;
    cage->version = arena_strdup(&cage->arena, report->field[0]);
    cage->started = meter_replace_input(&cage->meter, &report->call->notice,
                                        cage->request->inputs->standard_input);
    report->answer = cage->started ? JUDGE_PRETEND : EIO;
}

static void on_compiled(Report *report)
{
    report->cage->compiled = true;
}

/* line, message */
static void on_invalid(Report *report)
{
    cage_add(report->cage, RULE_SYNTAX_ERROR, line_of(report->field[0]), NULL,
             arena_printf(&report->call->arena, "Python %s does not compile it: %s",
                          text_or_empty(report->cage->version), report->field[1]));
    report->cage->refused = true;
}

/* line, type, text, lack, target */
static void on_raised(Report *report)
{
    Cage *cage = report->cage;
    Arena *arena = &cage->arena;
    const char *const *field = report->field;
    if (report->call->notice.thread == cage->sandbox.leader && !cage->failure.type)
        cage->failure = (Failure){line_of(field[0]), arena_strdup(arena, field[1]),
                                  arena_strdup(arena, field[2]), arena_strdup(arena, field[3]),
                                  arena_strdup(arena, field[4])};
}

/* line, name, address */
static void on_function(Report *report)
{
    const char *const *field = report->field;
    functions_add(&report->cage->arena, &report->cage->functions, report->call->notice.thread,
                  (RunFunction){field[1], line_of(field[0])}, strtoull(field[2], NULL, 10));
}

/* index */
static void on_entered(Report *report)
{
    size_t index = strtoull(report->field[0], NULL, 10);
    if (index < report->cage->functions.list.len)
        report->cage->functions.list.items[index].entered = true;
}

/* index. Forging it gains no more than hiding the call from the scan would. */
static void on_reached(Report *report)
{
    size_t index = strtoull(report->field[0], NULL, 10);
    if (index < report->cage->findings->doubts.len)
        report->cage->findings->doubts.items[index].ran = true;
}

/* count */
static void on_collected(Report *report)
{
    report->cage->collected = strtoull(report->field[0], NULL, 10);
}

/* outcome, and for a failure its line, name and reason */
static void on_test(Report *report)
{
    const char *const *field = report->field;
    RunTests *tests = &report->cage->tests;
    if (text_equal(field[0], "passed")) {
        tests->passed++;
    } else if (text_equal(field[0], "skipped")) {
        tests->skipped++;
    } else {
        tests->failed++;
        cage_add(report->cage, RULE_RUN_ERROR, line_of(field[1]), field[2],
                 arena_printf(&report->call->arena, "The test %s failed: %s", field[2], field[3]));
    }
}

static void on_done(Report *report)
{
    functions_sample_last(&report->cage->arena, &report->cage->functions,
                          report->call->notice.thread);
}

static const struct {
    const char *name;
    void (*receive)(Report *report);
} reports[] = {
    {"at", on_at},
    {"resolve", on_resolve},
    {"variable", on_variable},
    {"environment", on_environment},
    {"library", on_library},
    {"ready", on_ready},
    {"start", on_start},
    {"compiled", on_compiled},
    {"invalid", on_invalid},
    {"raised", on_raised},
    {"function", on_function},
    {"entered", on_entered},
    {"reached", on_reached},
    {"collected", on_collected},
    {"test", on_test},
    {"done", on_done},
};

int reports_receive(Call *call, char *text)
{
    const char *name = strsep(&text, "\x1f");
    Report report = {call, cage_of(call), .answer = JUDGE_PRETEND};
    for (size_t i = 0; i < MOST_FIELDS; i++)
        report.field[i] = text ? strsep(&text, "\x1f") : "";
    for (size_t i = 0; i < ARRAY_LEN(reports); i++)
        if (text_equal(reports[i].name, name)) {
            reports[i].receive(&report);
            return report.answer;
        }
    return ENOENT;
}
