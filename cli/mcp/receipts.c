/* check_python and get_receipt. */
#include "app/agent_log.h"
#include "app/check.h"
#include "app/describe.h"
#include "app/file_gate.h"
#include "app/replay.h"
#include "cli/mcp/tool.h"
#include "engine/base/text.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_SHOWN = 16 * 1024, SHORTEST_ID = 8 };

/* Behind a margin, so that what the code printed cannot pass for a verdict. */
static void add_quoted(Buf *out, const char *printed)
{
    size_t size = strlen(printed);
    const char *end = printed + MIN(size, MOST_SHOWN);
    for (size_t length; printed < end; printed += length + 1) {
        length = MIN(strcspn(printed, "\n"), (size_t)(end - printed));
        buf_add_text(out, "\n| ");
        text_add_visible(out, (Bytes){printed, length}, true);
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

/* `ran` is its receipt, or a replay of that. Returns whether the code may be used. */
static bool describe(ToolUse *use, const Record *record, const Receipt *ran)
{
    const Receipt *receipt = &record->receipt;
    bool rejected = record->current.state == DECISION_REJECTED;
    bool approved = record->current.state == DECISION_APPROVED;
    bool passed = receipt->verdict == VERDICT_PASSED && !rejected && !record->blocked_later;
    use->structured = record_to_json(record);
    if (record_is_erased(record) || record->blocked_later) {
        buf_printf(&use->text, "Receipt %s was %s, but %s. Check the code again.", receipt->id,
                   verdict_name(receipt->verdict),
                   record_is_erased(record) ? "a person has erased it"
                                            : "a later check of the same code was BLOCKED");
        return false;
    }
    if (passed && !approved) {
        buf_printf(&use->text, "PASSED by CageCheck: nothing blocked or held it.\nReceipt: %s",
                   receipt->id);
    } else {
        FileGate outcome = {.passes = approved,
                            .gate = {.state = rejected ? GATE_REJECTED : GATE_UNDECIDED,
                                     .receipt = receipt->id,
                                     .decision = record->current},
                            .record = *record};
        buf_add_text(&use->text, file_gate_advice(&use->arena, &outcome, tool_terms));
    }
    if (receipt->verdict == VERDICT_HELD && receipt->approve_held && !approved && !rejected)
        buf_add_text(&use->text, "\nDecision: none yet. get_receipt tells when there is one.");
    add_sections(use, record, ran);
    return passed || approved;
}

static bool take_inputs(ToolUse *use, Inputs *inputs, Error *error)
{
    inputs->standard_input = tool_text(use, "stdin");
    const json_t *args = json_object_get(use->arguments, "args");
    for (size_t at = 0; at < json_array_size(args); at++)
        VEC_PUSH(&use->arena, &inputs->args, json_string_value(json_array_get(args, at)));
    json_t *files = json_object_get(use->arguments, "files");
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const json_t *content = json_object_iter_value(at);
        if (!inputs_add_bytes(&use->arena, inputs, json_object_iter_key(at),
                              (Bytes){json_string_value(content), json_string_length(content)},
                              error))
            return false;
    }
    return true;
}

static bool same_bytes(Bytes a, Bytes b)
{
    return !a.data == !b.data && bytes_equal(a, b);
}

static bool same_inputs(const Inputs *a, const Inputs *b)
{
    bool same = a->args.len == b->args.len && a->files.len == b->files.len &&

                same_bytes(a->standard_input, b->standard_input);
    for (size_t at = 0; same && at < a->args.len; at++)
        same = text_equal(a->args.items[at], b->args.items[at]);
    VEC_EACH (file, &a->files) {
        const InputFile *other = inputs_find(b, file->name);
        same &= other && same_bytes(file->content, other->content);
    }
    return same;
}

/* Whether a person approved the hold of this very request. */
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
           !receipt->project && !receipt->pytest &&
           text_equal(receipt->policy_text, use->policy->text) &&
           same_inputs(&receipt->inputs, &request->inputs);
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
                            .python = use->desk->python};
    const Desk *desk = use->desk;
    /* It is a slow tool, so this process is its own. */
    if ((desk->agent && !agent_log_confine(desk->db, desk->agent, use->policy, error)) ||
        !take_inputs(use, &request.inputs, error) || !check_or_replay(use, &request, error))
        return error_set(error, "Not checked, so there is no verdict: %s", error->message);
    return true;
}

static bool withhold(ToolUse *use, const char *id, Error *error)
{
    const Desk *desk = use->desk;
    AgentEvent event = {true, NULL, "show", id, "this agent has no such receipt"};
    return (!desk->agent || agent_log_record(desk->db, desk->agent, &event, error)) &&
           error_set(error, "No such receipt can be read here. Give the whole id that "
                            "check_python or write_file returned.");
}

/* An id is too long to guess, and one answer covers every receipt that is not the agent's. */
static bool get_receipt(ToolUse *use, Error *error)
{
    Bytes id = tool_text(use, "id");
    AUTO_RECORD Record record = {0};
    const Receipt *receipt = &record.receipt;
    if (id.size < SHORTEST_ID || !record_load(use->desk->db, id.data, &record, error) ||
        !text_equal(receipt->origin, use->desk->origin) ||
        (!use->desk->agent && receipt->project &&
         !text_equal(receipt->project, use->desk->root.path)))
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
        "can never be approved, so rewrite it as the result advises. The code cannot see the "
        "project: supply what it needs in `files`.",
    .parameters = PARAMETERS(
        {"code", PARAMETER_TEXT, true, "The program."},
        {"stdin", PARAMETER_TEXT, false, "Its standard input."},
        {"args", PARAMETER_WORDS, false, "Its command-line arguments."},
        {"files", PARAMETER_FILES, false,
         "Files to put in its working folder, as relative path to text. Python is scanned too."}),
    .is_slow = true,
    .run = check_python,
};

const Tool tool_get_receipt = {
    .name = "get_receipt",
    .description = "Tell whether a person has approved or rejected code that check_python or "
                   "write_file held. It does not wait: ask the user to review it first.",
    .parameters = PARAMETERS({"id", PARAMETER_WORD, true, "The receipt's id."}),
    .run = get_receipt,
};
