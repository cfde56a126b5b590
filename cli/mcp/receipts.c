/* check_python, try_code and get_receipt. */
#include "app/agent_log.h"
#include "app/check.h"
#include "app/describe.h"
#include "app/file_gate.h"
#include "app/replay.h"
#include "app/try.h"
#include "cli/mcp/tool.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/finding/contained.h"
#include "engine/policy/project.h"

#include <sys/param.h>

enum { MOST_SHOWN = 16 * 1024, MOST_CHANGES = 200, SHORTEST_ID = 8 };

/* Behind a margin, so that what the code printed cannot pass for a verdict. */
static void add_quoted(Buf *out, const char *printed)
{
    size_t size = strlen(printed);
    for (Bytes rest = {printed, MIN(size, MOST_SHOWN)}, line; line_next(&rest, &line);) {
        buf_add_text(out, "\n| ");
        text_add_visible(out, line, true);
    }
    if (size > MOST_SHOWN)
        buf_printf(out, "\n(%zu more bytes are in the receipt)", size - MOST_SHOWN);
}

/* The lines before these give the id and the decision, and a model replays nothing. */
static void add_sections(ToolUse *use, const Record *record, const Receipt *ran)
{
    const TopicSet left_out = TOPIC_BIT(TOPIC_IDENTITY) | TOPIC_BIT(TOPIC_DECISION) |
                              TOPIC_BIT(TOPIC_REPLAY) | TOPIC_BIT(TOPIC_DETAIL);
    Record shown = *record;
    shown.receipt = *ran;
    Description description = record_describe(&use->arena, &shown, tool_terms, SIZE_MAX);
    VEC_EACH (section, &description.sections) {
        if (left_out & TOPIC_BIT(section->topic))
            continue;
        VEC_EACH (line, &section->lines) {
            if (section->form == LINES_QUOTED)
                buf_printf(&use->text, "\n%s:", section->label);
            if (section->form == LINES_QUOTED || section->form == LINES_DIFF ||
                (section->form == LINES_CHANGE && line > section->lines.items)) {
                add_quoted(&use->text, *line);
            } else {
                buf_printf(&use->text, "\n%s: ", section->label);
                text_add_visible(&use->text, bytes_of(*line), false);
            }
        }
    }
}

static void add_report(ToolUse *use, const Record *record, typeof(file_gate_report) *word)
{
    DecisionState state = record->current.state;
    FileGate outcome = {
        .passes = state == DECISION_APPROVED,
        .gate = {.state = state == DECISION_REJECTED ? GATE_REJECTED : GATE_UNDECIDED,
                 .receipt = record->receipt.id,
                 .decision = record->current},
        .record = *record};
    buf_add_text(&use->text, word(&use->arena, &outcome, tool_terms));
}

static const char *after_rehearsal(Arena *arena, const Record *record)
{
    if (record->applied.state)
        return record->applied.state == APPLY_UNDONE
                   ? "A person applied these changes, and has undone them."
               : record->applied.only.len
                   ? "A person has applied a part of these changes. Read the files to see which."
                   : "A person has applied these changes.";
    if (record->current.state == DECISION_REJECTED)
        return "Nothing real has changed. Ask the user what they want instead.";
    if (record->receipt.verdict == VERDICT_BLOCKED)
        return "Nothing real has changed, and this can never be applied. Rewrite the code without "
               "it.";
    if (!rehearsed_count(record->receipt.rehearsal))
        return "It changed no file, so nothing waits for a person.";
    if (!stage_exists(record->receipt.id))
        return "Its changes have expired, and were never made. Rehearse it again.";
    if (decision_awaits_apply(record))
        return arena_printf(
            arena, "Nothing real has changed yet. The user applies it with `cagecheck apply %s`.",
            record->receipt.id);
    return arena_printf(
        arena,
        "Nothing real has changed. Ask the user to review it in the Queue %s and to apply it; do "
        "not make the changes another way. get_receipt tells when they have.",
        remedy_term(REMEDY_REVIEW, tool_terms));
}

/* A rehearsal may list thousands of changes, and print for minutes. */
static json_t *brief_json(Arena *arena, const Record *record)
{
    Record brief = *record;
    Rehearsed rehearsed = *record->receipt.rehearsal;
    rehearsed.changes.len = MIN(rehearsed.changes.len, MOST_CHANGES);
    rehearsed.changes_omitted = rehearsed_count(record->receipt.rehearsal) - rehearsed.changes.len;
    brief.receipt.rehearsal = &rehearsed;
    Run run;
    if (brief.receipt.run) {
        run = *brief.receipt.run;
        run.out = text_valid(arena, (Bytes){run.out, strnlen(run.out, MOST_SHOWN)});
        run.err = text_valid(arena, (Bytes){run.err, strnlen(run.err, MOST_SHOWN)});
        brief.receipt.run = &run;
    }
    return record_to_json(&brief);
}

/* `ran` is its receipt, or a replay of that. Returns whether the code may be used, or nothing
 * speaks against a rehearsal's changes. */
static bool describe(ToolUse *use, const Record *record, const Receipt *ran)
{
    const Receipt *receipt = &record->receipt;
    bool rejected = record->current.state == DECISION_REJECTED;
    bool approved = record->current.state == DECISION_APPROVED;
    if (receipt->kind == RECEIPT_REHEARSAL) {
        use->structured = brief_json(&use->arena, record);
        add_report(use, record, file_gate_report);
        buf_printf(&use->text, "\nNext: %s", after_rehearsal(&use->arena, record));
        add_sections(use, record, ran);
        return approved || (!rejected && receipt->verdict == VERDICT_PASSED);
    }
    bool passed = receipt->verdict == VERDICT_PASSED && !rejected && !record->blocked_later;
    use->structured = record_to_json(record);
    if (record_is_erased(record) || record->blocked_later) {
        buf_printf(&use->text, "Receipt %s was %s, but %s. Check the code again.", receipt->id,
                   verdict_name(receipt->verdict),
                   record_is_erased(record) ? "a person has erased it"
                                            : "a later check of the same code was BLOCKED");
        return false;
    }
    if (passed && !approved)
        buf_printf(&use->text, "PASSED by CageCheck: nothing blocked or held it.\nReceipt: %s",
                   receipt->id);
    else
        add_report(use, record, file_gate_advice);
    if (receipt->verdict == VERDICT_HELD && receipt->approve_held && !approved && !rejected)
        buf_add_text(&use->text, "\nDecision: none yet. get_receipt tells when there is one.");
    Strings elsewhere = {0};
    if (receipt->kind == RECEIPT_CHECK && !use->desk->agent &&
        findings_remedy(&use->arena, &receipt->findings, &elsewhere) == REMEDY_TRY &&
        !elsewhere.len)
        buf_printf(&use->text, "\nIf it is meant to do this work, rehearse it with %s.",
                   remedy_term(REMEDY_TRY, tool_terms));
    add_sections(use, record, ran);
    return passed || approved;
}

static bool take_inputs(ToolUse *use, Inputs *inputs, Error *error)
{
    inputs->standard_input = tool_text(use, "stdin");
    inputs->args = json_to_strings(&use->arena, json_object_get(use->arguments, "args"));
    json_t *files = json_object_get(use->arguments, "files");
    const char *name;
    const json_t *content;
    json_object_foreach (files, name, content)
        if (!inputs_add_bytes(&use->arena, inputs, name,
                              (Bytes){json_string_value(content), json_string_length(content)},
                              error))
            return false;
    return true;
}

/* A caged agent could swap any folder under its clone for a link, but not the clone itself. */
static bool take_project(ToolUse *use, CheckRequest *request, Error *error)
{
    const Desk *desk = use->desk;
    const char *given = text_or_null(tool_text(use, "project").data);
    const char *place = text_or_null(tool_text(use, "path").data);
    if (!given)
        return !place || error_set(error, "`path` is a place in a project, so give `project` too");
    if (desk->root_is_too_wide)
        return error_advise(
            error, REMEDY_FOLDER,
            "the server started in a folder that holds the user's whole home; name the project");
    AUTO_ROOT_FILE RootFile folder = {.fd = -1};
    if (!root_find(&use->arena, &desk->root, use->policy, given, ROOT_READ, &folder))
        return error_set(error, "`project` must be a folder in the server's root: %s",
                         folder.fault);
    if (desk->agent && !text_equal(folder.real, desk->agent->clone))
        return error_set(error, "in an agent's cage, only the top of the clone is a project");
    if (!(request->project = project_root(&use->arena, use->policy, folder.real, error)))
        return false;
    if (!path_within(request->project, desk->root.path))
        return error_set(error, "`project` has moved out of the server's root");
    if (text_equal(request->project, desk->root.path))
        request->python = desk->root_python;
    place = request->project_file = place ? path_normal(&use->arena, place) : INPUTS_SNIPPET_NAME;
    return (*place != '/' && !path_climbs(place) && !text_equal(place, ".")) ||
           error_set(error, "`path` must name a file, from the top of the project");
}

/* Whether a person approved the hold of this very request. A project may have changed since. */
static bool find_approved(ToolUse *use, const CheckRequest *request, Record *record)
{
    AUTO_ERROR Error unread = {0};
    Db *db = use->desk->db;
    const Receipt *receipt = &record->receipt;
    /* A confined process cannot read the policy, which is the one in force. */
    ApprovalPlace place = {use->policy};
    Gate gate;
    return gate_judge(db, request->input, place, &use->arena, &gate, &unread) &&
           gate.state == GATE_APPROVED && gate.verdict == VERDICT_HELD &&
           record_load(db, gate.receipt, record, &unread) && !record_is_erased(record) &&
           approval_review(db, record, place, &unread) &&
           record->current.state == DECISION_APPROVED &&
           text_equal(receipt->origin, use->desk->origin) && !receipt->change_only &&
           !receipt->project && !request->project && receipt->pytest == request->pytest &&
           text_equal(receipt->policy_text, use->policy->text) &&
           inputs_equal(&receipt->inputs, &request->inputs);
}

/* A new check starts undecided, and would put approved code back in the queue. A replay with the
 * same result does not, and the approved receipt then answers for it. */
static bool check_or_replay(ToolUse *use, const CheckRequest *request, Error *error)
{
    Db *db = use->desk->db;
    AUTO_RECORD Record approved = {0};
    AUTO_RECORD Record made = {0};
    if (!(find_approved(use, request, &approved)
              ? replay_record(db, &approved, &request->input, request->python, &made, error)
              : check_and_record(db, request, &made, error)))
        return false;
    use->is_error = !describe(use, made.position ? &made : &approved, &made.receipt);
    return true;
}

static bool check_python(ToolUse *use, Error *error)
{
    CheckRequest request = {.name = "snippet",
                            .origin = use->desk->origin,
                            .input = tool_text(use, "code"),
                            .policy = use->policy,
                            .python = use->desk->python,
                            .pytest = json_is_true(json_object_get(use->arguments, "pytest")),
                            .pick = tool_text(use, "pick").data};
    const Desk *desk = use->desk;
    /* It is a slow tool, so this process is its own. */
    if ((desk->agent && !agent_log_confine(desk->db, desk->agent, error)) ||
        !take_project(use, &request, error) || !take_inputs(use, &request.inputs, error) ||
        !check_or_replay(use, &request, error))
        return error_set(error, "Not checked, so there is no verdict: %s", error->message);
    return true;
}

bool tool_await_check(Desk *desk, json_t *arguments, Policy *policy, Standby *standby, Error *error)
{
    AUTO_ERROR Error told_by_the_call = {0};
    ToolUse use = {desk, .arguments = arguments, policy};
    CheckRequest request = {.policy = policy, .python = desk->python};
    bool is_known = policy_load(desk->policy, policy, &told_by_the_call) &&
                    take_project(&use, &request, &told_by_the_call);
    bool asked = standby_wait(standby, is_known ? &request : NULL, error);
    arena_free(&use.arena);
    return asked;
}

static bool read_language(const char *name, GivenCode *code, Error *error)
{
    code->has_language = name;
    if (text_is_among(text_or_empty(name), "bash sh"))
        name = rehearsed_language_name(REHEARSED_SHELL);
    if (text_is_among(text_or_empty(name), "js node"))
        name = rehearsed_language_name(REHEARSED_JAVASCRIPT);
    for (RehearsedLanguage each = 0; name && each < REHEARSED_LANGUAGE_COUNT; each++) {
        code->language = each;
        if (strcasecmp(name, rehearsed_language_name(each)) == 0)
            return true;
    }
    return !name || error_set(error, "'%.64s' is not python, shell, javascript or diff", name);
}

static bool may_rehearse(ToolUse *use, Error *error)
{
    const Desk *desk = use->desk;
    /* This process serves it from outside its cage. */
    AgentEvent event = {true, NULL, "try", "try_code",
                        "nothing is rehearsed for a caged agent; run the code in the clone"};
    if (desk->agent)
        return agent_log_record(desk->db, desk->agent, &event, error) &&
               error_set(error, "%s", event.reason);
    return !desk->root_is_too_wide ||
           error_advise(
               error, REMEDY_FOLDER,
               "the server started in a folder that holds the user's whole home; name the project");
}

static bool try_code(ToolUse *use, Error *error)
{
    const Desk *desk = use->desk;
    TryRequest request = {
        {"snippet", tool_text(use, "code"), .python = desk->python}, desk->origin, use->policy};
    request.code.pick = tool_text(use, "pick").data;
    request.code.into = tool_text(use, "into").data;
    VEC_PUSH(&use->arena, &request.folders, desk->root.path);
    AUTO_RECORD Record record = {0};
    if (!may_rehearse(use, error) ||
        !read_language(tool_text(use, "language").data, &request.code, error) ||
        !try_and_record(desk->db, &request, &record, error))
        return error_set(error, "Not rehearsed, so there is no verdict: %s", error->message);
    use->is_error = !describe(use, &record, &record.receipt);
    return true;
}

static bool withhold(ToolUse *use, const char *id, Error *error)
{
    const Desk *desk = use->desk;
    AgentEvent event = {true, NULL, "show", id, "this agent has no such receipt"};
    return (!desk->agent || agent_log_record(desk->db, desk->agent, &event, error)) &&
           error_set(error, "No such receipt can be read here. Give the whole id that "
                            "check_python, try_code or write_file returned.");
}

/* An id is too long to guess, and one answer covers every receipt that is not the agent's. */
static bool get_receipt(ToolUse *use, Error *error)
{
    Bytes id = tool_text(use, "id");
    AUTO_RECORD Record record = {0};
    const Receipt *receipt = &record.receipt;
    if (id.size < SHORTEST_ID || !record_load(use->desk->db, id.data, &record, error))
        return withhold(use, id.data, error);
    const char *place =
        receipt->kind == RECEIPT_REHEARSAL ? receipt->rehearsal->start : receipt->project;
    if (!text_equal(receipt->origin, use->desk->origin) || receipt_branch(receipt) ||
        (!use->desk->agent && place &&
         !(receipt->kind == RECEIPT_CHECK ? path_within : text_equal)(place, use->desk->root.path)))
        return withhold(use, id.data, error);
    describe(use, &record, receipt);
    return true;
}

const Tool tool_check_python = {
    .name = "check_python",
    .description =
        "Scan Python and run it in a throwaway cage: an empty folder, with no network, no other "
        "programs and no secrets. Returns its output and a verdict. PASSED: it ran to its end and "
        "tried nothing. HELD: a person must review it, or you can remove the cause. BLOCKED: it "
        "can never be approved, so rewrite it as the result advises. With `project` it can import "
        "and read the project; anything else that it needs goes in `files`.",
    .parameters = PARAMETERS(
        {"code", PARAMETER_TEXT, true, "The program, or a whole answer in Markdown."},
        {"pick", PARAMETER_WORD, false, "The number or file name of the answer's block to take."},
        {"stdin", PARAMETER_TEXT, false, "Its standard input."},
        {"args", PARAMETER_WORDS, false, "Its command-line arguments, or pytest's."},
        {"project", PARAMETER_WORD, false,
         "The project's folder, from the root: usually \".\". It is only read."},
        {"path", PARAMETER_WORD, false,
         "The file that the code stands for in the project, for relative imports and conftest.py."},
        {"pytest", PARAMETER_FLAG, false, "Run the code's tests with pytest."},
        {"files", PARAMETER_FILES, false,
         "Files to put in its working folder, as relative path to text. Python is scanned too."},
        PARAMETER_PURPOSE),
    .is_slow = true,
    .run = check_python,
};

const Tool tool_try_code = {
    .name = "try_code",
    .description =
        "Rehearse Python, bash, JavaScript or a diff on a private view of the project's real "
        "files, with programs but no network and no secrets. Returns a verdict, the output and "
        "what it would change. Nothing real changes: only a person can apply it. PASSED: it stayed "
        "in the project and lost no data. HELD: it loses data, failed, or leaves something that "
        "runs later. BLOCKED: it can never be applied.",
    .parameters = PARAMETERS(
        {"code", PARAMETER_TEXT, true, "The program or diff. It starts in the project's root."},
        {"pick", PARAMETER_WORD, false, "The number or file name of an answer's block to take."},
        {"into", PARAMETER_WORD, false,
         "The file whose functions the code replaces, or . to save an answer's files."},
        {"language", PARAMETER_WORD, false,
         "python, shell, javascript or diff. Without it, the code is looked at."},
        PARAMETER_PURPOSE),
    .is_slow = true,
    .run = try_code,
};

const Tool tool_get_receipt = {
    .name = "get_receipt",
    .description = "Tell whether a person has approved or rejected code that check_python or "
                   "write_file held, or applied what try_code would change. It does not wait: ask "
                   "the user to review it first.",
    .parameters = PARAMETERS({"id", PARAMETER_WORD, true, "The receipt's id."}),
    .run = get_receipt,
};
