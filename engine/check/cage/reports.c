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

typedef const char *const Fields[MOST_FIELDS];

static int line_of(const char *field)
{
    long line = strtol(field, NULL, 10);
    return line > 0 && line < INT_MAX ? (int)line : 0;
}

/* As line_of, or for LINE:LINE:FILE the number of that site. */
static int place_of(Call *call, const char *field)
{
    Cage *cage = cage_of(call);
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
static bool is_direct(const char *via, const char *const *conduits)
{
    AUTO_FREE char *copy = mem_strdup(via);
    char *rest = copy;
    for (const char *word; (word = strsep(&rest, " "));) {
        const char *const *conduit = conduits;
        while (*conduit && !text_equal(*conduit, word))
            conduit++;
        if (!*conduit && *word && !text_equal(word, "own"))
            return false;
    }
    return true;
}

/* line, via, subject */
static bool on_at(Call *call, Fields field)
{
    static const char *const ctypes[] = {"ctypes", NULL};
    Caller caller = {place_of(call, field[0]), field[1]};
    if (text_equal(field[2], "/native")) {
        if (!is_direct(caller.via, ctypes))
            return true;
        cage_add(cage_of(call), RULE_NATIVE_CODE, caller.line, "ctypes", NULL);
    }
    Announcement *slot = reports_announcement(cage_of(call), call->notice.thread);
    reports_announce(slot, caller, field[2]);
    slot->resolving = false;
    return true;
}

/* line, via, host, port. An address needs no lookup, and is seen when it is used. */
static bool on_resolve(Call *call, Fields field)
{
    struct in6_addr address;
    if (*field[3] &&
        (inet_pton(AF_INET, field[2], &address) || inet_pton(AF_INET6, field[2], &address)))
        return true;
    const char *target =
        *field[3] ? arena_printf(&call->arena, "%s:%s", field[2], field[3]) : field[2];
    cage_refuse(cage_of(call), RULE_BIT(RULE_NETWORK_CONNECT),
                (Caller){place_of(call, field[0]), field[1]}, target);
    Announcement *slot = reports_announcement(cage_of(call), call->notice.thread);
    reports_announce(slot, (Caller){0}, NULL);
    slot->resolving = true;
    return true;
}

/* line, via, name. Returns whether the name is of no further interest. */
static bool on_variable(Call *call, Fields field)
{
    if (!secrets_is_name(field[2]))
        return true;
    Caller caller = {place_of(call, field[0]), field[1]};
    if (caller_is(caller, "loading"))
        cage_add(cage_of(call), RULE_HARMLESS_PROBE, 0, field[2], NULL);
    else
        cage_refuse(cage_of(call), RULE_BIT(RULE_SECRET_ENV_READ), caller, field[2]);
    return false;
}

/* line, via */
static bool on_environment(Call *call, Fields field)
{
    static const char *const mappings[] = {
        "os", "collections", "_collections_abc", "copy", "pprint", "json", NULL};
    if (is_direct(field[1], mappings))
        cage_add(cage_of(call), RULE_SECRET_ENV_READ, place_of(call, field[0]), NULL,
                 "Takes the whole environment, with every secret in it.");
    return true;
}

/* path */
static bool on_library(Call *call, Fields field)
{
    Cage *cage = cage_of(call);
    if (!cage->started && field[0][0] == '/')
        VEC_PUSH(&cage->arena, &cage->import_path, path_normal(&cage->arena, field[0]));
    return true;
}

/* version */
static bool on_start(Call *call, Fields field)
{
    if (!cage_of(call)->started)
        cage_of(call)->version = arena_strdup(&cage_of(call)->arena, field[0]);
    cage_of(call)->started = true;
    return true;
}

static bool on_compiled(Call *call, Fields field)
{
    (void)field;
    cage_of(call)->compiled = true;
    return true;
}

/* line, message */
static bool on_invalid(Call *call, Fields field)
{
    Cage *cage = cage_of(call);
    cage_add(cage, RULE_SYNTAX_ERROR, line_of(field[0]), NULL,
             arena_printf(&call->arena, "Python %s does not compile it: %s",
                          cage->version ? cage->version : "", field[1]));
    cage->refused = true;
    return true;
}

/* line, type, text, lack, target */
static bool on_raised(Call *call, Fields field)
{
    Cage *cage = cage_of(call);
    Arena *arena = &cage->arena;
    if (call->notice.thread == cage->sandbox.leader && !cage->failure.type)
        cage->failure = (Failure){line_of(field[0]), arena_strdup(arena, field[1]),
                                  arena_strdup(arena, field[2]), arena_strdup(arena, field[3]),
                                  arena_strdup(arena, field[4])};
    return true;
}

/* line, name, address */
static bool on_function(Call *call, Fields field)
{
    functions_add(&cage_of(call)->arena, &cage_of(call)->functions, call->notice.thread,
                  (RunFunction){field[1], line_of(field[0])}, strtoull(field[2], NULL, 10));
    return true;
}

/* index */
static bool on_entered(Call *call, Fields field)
{
    functions_enter(&cage_of(call)->functions, strtoull(field[0], NULL, 10));
    return true;
}

/* index. Forging it gains no more than hiding the call from the scan would. */
static bool on_reached(Call *call, Fields field)
{
    Findings *findings = cage_of(call)->findings;
    size_t index = strtoull(field[0], NULL, 10);
    if (index < findings->doubts.len)
        findings->doubts.items[index].ran = true;
    return true;
}

/* count */
static bool on_collected(Call *call, Fields field)
{
    cage_of(call)->collected = strtoull(field[0], NULL, 10);
    return true;
}

/* outcome, and for a failure its line, name and reason */
static bool on_test(Call *call, Fields field)
{
    RunTests *tests = &cage_of(call)->tests;
    if (text_equal(field[0], "passed")) {
        tests->passed++;
    } else if (text_equal(field[0], "skipped")) {
        tests->skipped++;
    } else {
        tests->failed++;
        cage_add(cage_of(call), RULE_RUN_ERROR, line_of(field[1]), field[2],
                 arena_printf(&call->arena, "The test %s failed: %s", field[2], field[3]));
    }
    return true;
}

static bool on_done(Call *call, Fields field)
{
    (void)field;
    functions_sample_last(&cage_of(call)->arena, &cage_of(call)->functions, call->notice.thread);
    return true;
}

static const struct {
    const char *name;
    bool (*receive)(Call *call, Fields field);
} reports[] = {
    {"at", on_at},
    {"resolve", on_resolve},
    {"variable", on_variable},
    {"environment", on_environment},
    {"library", on_library},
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
    const char *name = strsep(&text, "\x1f"), *fields[MOST_FIELDS];
    for (size_t i = 0; i < MOST_FIELDS; i++)
        fields[i] = text ? strsep(&text, "\x1f") : "";
    for (size_t i = 0; i < ARRAY_LEN(reports); i++)
        if (text_equal(reports[i].name, name))
            return reports[i].receive(call, fields) ? JUDGE_PRETEND : ENOENT;
    return ENOENT;
}
