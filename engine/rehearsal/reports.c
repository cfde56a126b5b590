/* What Python tells of itself through watch.py. The code can forge any of it, so it only adds
 * detail to what the witness sees. */
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/interpreter.h"
#include "engine/check/cage/outcome.h"
#include "engine/finding/remedies.h"
#include "engine/rehearsal/state.h"

#include <errno.h>

#define WATCH_FOLDER "/.cagecheck"

enum { MOST_FIELDS = 5, MOST_PICTURES = 50 };

static const char watch[] =
#include "watch.inc"
    ;

void reports_ask_for(Arena *arena, RehearsalRequest *request)
{
    const char *given = getenv("PYTHONPATH");
    VEC_PUSH(arena, &request->environment,
             arena_printf(arena, "PYTHONPATH=" WATCH_FOLDER "%s%s", given && *given ? ":" : "",
                          text_or_empty(given)));
    VEC_PUSH(arena, &request->supplied,
             (SuppliedFile){WATCH_FOLDER "/sitecustomize.py", bytes_of(watch)});
    request->is_watched = true;
}

static void add_import_path(Rehearsal *rehearsal, const char *folders)
{
    Arena *arena = &rehearsal->arena;
    Strings each = text_words(arena, text_or_empty(folders), ":");
    VEC_EACH (folder, &each)
        VEC_PUSH(arena, &rehearsal->import_path,
                 link_resolve(arena, path_join(arena, rehearsal->request->start, *folder)));
}

static NextCall *next_of(Rehearsal *rehearsal, const Call *call)
{
    return &rehearsal->next[(size_t)call->notice.thread % ARRAY_LEN(rehearsal->next)];
}

static int line_of(const Rehearsal *rehearsal, const char *field)
{
    long line = strtol(field, NULL, 10);
    return line > 0 && (size_t)line <= rehearsal->request->text.size ? (int)line : 0;
}

static void keep_picture(Rehearsal *rehearsal, Call *call, const char *name)
{
    Shadow *shadow = &rehearsal->shadow;
    Arena *arena = rehearsal->findings->arena;
    const Node *node =
        strchr(name, '/') ? NULL : tree_find(shadow, path_join(&call->arena, WATCH_FOLDER, name));
    if (node && !node->origin && S_ISREG(node->info.st_mode) &&
        rehearsal->result->pictures.len < MOST_PICTURES)
        VEC_PUSH(arena, &rehearsal->result->pictures, arena_strdup(arena, node->stored));
}

static void receive(Rehearsal *rehearsal, Call *call, char *text)
{
    Arena *arena = rehearsal->findings->arena;
    RehearsalResult *result = rehearsal->result;
    const char *kind = strsep(&text, "\x1f"), *field[MOST_FIELDS];
    for (size_t at = 0; at < MOST_FIELDS; at++)
        field[at] = text ? strsep(&text, "\x1f") : "";
    int line = line_of(rehearsal, field[0]);
    if (text_is_among(kind, "at starts")) {
        NextCall *next = next_of(rehearsal, call);
        *next = (NextCall){call->notice.thread, line};
        memcpy(next->name, field[1], strnlen(field[1], sizeof next->name - 1));
        result->lines_seen[line] = true;
        if (text_equal(kind, "starts"))
            rehearsal->starting_line = line;
    } else if (text_equal(kind, "start") && !result->run.python_version) {
        result->run.python_version = arena_strdup(arena, field[0]);
    } else if (text_equal(kind, "library") && !result->run.python_version) {
        add_import_path(rehearsal, field[0]);
    } else if (text_equal(kind, "lists")) {
        rehearsal->shadow.line = line;
        judges_see_listing(rehearsal, field[1]);
    } else if (text_equal(kind, "picture")) {
        keep_picture(rehearsal, call, field[0]);
    } else if (text_equal(kind, "raised") && call->notice.thread == rehearsal->sandbox.leader &&
               !rehearsal->failure.type) {
        rehearsal->failure =
            (Failure){line, arena_strdup(arena, field[1]), arena_strdup(arena, field[2]),
                      arena_strdup(arena, field[3]), arena_strdup(arena, field[4])};
    }
}

/* A library in C tells of no call, so a line counts only for the name that it was told with, and
 * for that name's journal. A program's calls are those of the line that started it. */
static int line_behind(Rehearsal *rehearsal, Call *call, const char *path)
{
    const NextCall *next = next_of(rehearsal, call);
    if (next->thread != call->notice.thread)
        return rehearsal->starting_line;
    if (!path || !*path)
        return next->line;
    const char *name = path_base(path_normal(&call->arena, path));
    return *next->name && text_starts(name, next->name) ? next->line : 0;
}

static Answer answer_call(Call *call)
{
    static const char prefix[] = WATCH_FOLDER "/!";
    Rehearsal *rehearsal = call->context;
    char *path = call->row->path ? call_given(call, false) : NULL;
    Answer answer = answer_return(ENOENT);
    if (path && call->row->kind == CALL_ACCESS && text_starts(path, prefix)) {
        receive(rehearsal, call, path + strlen(prefix));
    } else {
        rehearsal->shadow.line = line_behind(rehearsal, call, path);
        answer = view_answer(call);
    }
    rehearsal->shadow.line = 0;
    return answer;
}

void reports_attend(Rehearsal *rehearsal)
{
    rehearsal->result->lines_seen =
        arena_alloc(rehearsal->findings->arena, rehearsal->request->text.size + 2);
    add_import_path(rehearsal, getenv("PYTHONPATH"));
    rehearsal->sandbox.view = answer_call;
}

/* Of a project around the working folder or the script, if it has the module that is missing. */
static const char *own_python(Rehearsal *rehearsal)
{
    Arena *arena = &rehearsal->arena;
    const RehearsalRequest *request = rehearsal->request;
    const char *script =
        path_normal(arena, path_join(arena, request->start, request->argv.items[1]));
    const char *own =
        interpreter_with_module(arena, path_folder(arena, script), rehearsal->failure.target);
    own = own ? own : interpreter_with_module(arena, request->start, rehearsal->failure.target);
    return text_equal(own, request->argv.items[0]) ? NULL : own;
}

Finding reports_failure(Rehearsal *rehearsal)
{
    static Pattern usage = {
        "(?i)^\\s*+usage: [^\\n]*?\\.(?:sh|[mc]?js|py)\\b|: \\$1: unbound variable"};
    Arena *arena = rehearsal->findings->arena;
    const RehearsalRequest *request = rehearsal->request;
    const Failure *failure = &rehearsal->failure;
    const Run *run = &rehearsal->result->run;
    Finding finding = {RULE_RUN_ERROR, .source = SEEN_BY_CAGE, .line = failure->line,
                       .message =
                           outcome_of_failure(arena, failure, run->exit, rehearsal->result->err)};
    const char *own = NULL;
    if (text_equal(failure->lack, "syntax")) {
        finding.rule = RULE_SYNTAX_ERROR;
    } else if (text_equal(failure->lack, "input") && !request->input.data) {
        return (Finding){RULE_NEEDS_INPUT, .source = SEEN_BY_CAGE, .line = failure->line};
    } else if (text_equal(failure->lack, "module")) {
        finding.rule = RULE_MISSING_MODULE;
        finding.target = failure->target;
        finding.message =
            outcome_of_missing_module(arena, request->argv.items[0], run->python_version,
                                      &(Source){.text = request->text}, failure->target);
        own = own_python(rehearsal);
        finding.remedy = own ? REMEDY_PYTHON : REMEDY_NONE;
    } else if (request->argv.len == 2 &&
               (failure->type ? text_equal(failure->lack, "arguments")
                              : pattern_finds(&usage, rehearsal->result->err) ||
                                    pattern_finds(&usage, rehearsal->result->out))) {
        finding.remedy = REMEDY_ARGUMENTS;
    }
    finding.message = remedy_store(arena, &finding, own);
    return finding;
}
