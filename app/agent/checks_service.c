#include "app/agent/inbox.h"
#include "app/agent/inside.h"
#include "app/agent/message.h"
#include "app/agent/services.h"
#include "app/agent_log.h"
#include "app/check.h"
#include "app/file_gate.h"
#include "app/queue.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/finding/remedies.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/workplace.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_QUESTION = INTAKE_LIMIT + INPUTS_LIMIT + 4 * 1024 * 1024,
    TRANSFER_MS = 30000,
    SPARE_SECONDS = 120, /* beyond the policy's time limit */
    SHORTEST_ID = 8,
};

typedef struct {
    const Workspace *workspace;
    const char *origin, *verb, *name;
    Arena arena;
    Message question, answer;
    Record record; /* which the answer borrows from */
    Db *db;
    int connection;
    Root root; /* its `fd` is open once there is an MCP server to run */
} Inquiry;

static bool open_record(Inquiry *inquiry, Error *error)
{
    return inquiry->db || (inquiry->db = db_open(NULL, DB_WRITE, error)) != NULL;
}

/* The error is what the agent is told. */
static bool refuse_advising(Inquiry *inquiry, const Rule *rule, const char *target,
                            const char *reason, Remedy remedy, Error *error)
{
    AgentEvent event = {true, rule ? rule->id : NULL, inquiry->verb, target, reason};
    return open_record(inquiry, error) &&
           agent_log_record(inquiry->db, inquiry->workspace, &event, error) &&
           error_advise(error, remedy, "%s", reason);
}

static bool refuse(Inquiry *inquiry, const Rule *rule, const char *target, const char *reason,
                   Error *error)
{
    return refuse_advising(inquiry, rule, target, reason, REMEDY_NONE, error);
}

static bool is_place(Arena *arena, const char *path)
{
    return path && *path != '/' && text_equal(path, path_normal(arena, path)) &&
           !path_climbs(path) && !text_equal(path, ".");
}

/* The agent could swap any folder under its clone for a link, but not the clone itself. */
static bool serve_check(Inquiry *inquiry, Error *error)
{
    const Message *question = &inquiry->question;
    const char *project = message_get(question, PART_PROJECT).data;
    CheckRequest request = {.name = inquiry->name,
                            .origin = inquiry->origin,
                            .input = message_get(question, PART_SOURCE),
                            .policy = inquiry->workspace->policy,
                            .project = project,
                            .project_file = project ? message_get(question, PART_PLACE).data : NULL,
                            .pick = message_get(question, PART_PICK).data,
                            .pytest = message_get(question, PART_PYTEST).data != NULL,
                            .keep = message_get(question, PART_KEEP).data != NULL,
                            .observe = message_get(question, PART_OBSERVE).data != NULL,
                            .as_saved = message_get(question, PART_AS_SAVED).data != NULL};
    if (project && !text_equal(project, inquiry->workspace->clone))
        return refuse_advising(
            inquiry, rule_get(RULE_OUTSIDE_READ), project,
            "in an agent's cage, only the top of the clone is a project; name that", REMEDY_PROJECT,
            error);
    if (!request.input.data || (project && !is_place(&inquiry->arena, request.project_file)))
        return error_set(error, "the question lacks its code, or a place for it in the clone");
    if (!message_get_inputs(question, &request.inputs, error) || !open_record(inquiry, error) ||
        !agent_log_confine(inquiry->db, inquiry->workspace, error) ||
        !check_and_record(inquiry->db, &request, &inquiry->record, error))
        return false;
    message_add_record(&inquiry->answer, &inquiry->record);
    return true;
}

/* One answer covers every receipt that is not the agent's. */
static bool serve_show(Inquiry *inquiry, Error *error)
{
    if (!open_record(inquiry, error))
        return false;
    if (strlen(inquiry->name) < SHORTEST_ID ||
        !record_load(inquiry->db, inquiry->name, &inquiry->record, error) ||
        !text_equal(inquiry->record.receipt.origin, inquiry->origin) ||
        receipt_branch(&inquiry->record.receipt))
        return refuse(inquiry, NULL, inquiry->name,
                      arena_printf(&inquiry->arena,
                                   "this agent has no such receipt; give at least %d digits of an "
                                   "id that one of its own checks printed",
                                   SHORTEST_ID),
                      error);
    message_add_record(&inquiry->answer, &inquiry->record);
    return true;
}

/* As every receipt has it. */
static bool serve_policy(Inquiry *inquiry, Error *error)
{
    (void)error;
    message_add_text(&inquiry->answer, PART_SOURCE,
                     secrets_mask_text(&inquiry->arena, inquiry->workspace->policy->text));
    return true;
}

/* The agent says what the file held before, as it could by writing the file itself. */
static bool serve_gate(Inquiry *inquiry, Error *error)
{
    FindingList existing = {0};
    VEC_EACH (part, &inquiry->question.parts) {
        if (part->tag != PART_EXISTING)
            continue;
        char *rest = arena_strdup(&inquiry->arena, part->bytes.data);
        const char *rule = strsep(&rest, " "), *line = strsep(&rest, " ");
        Finding finding = {.line = line ? (int)strtol(line, NULL, 10) : 0, .target = rest};
        if (rule_find(rule, &finding.rule))
            VEC_PUSH(&inquiry->arena, &existing, finding);
    }
    Bytes code = message_get(&inquiry->question, PART_SOURCE);
    if (!code.data)
        return error_set(error, "the question lacks its code");
    Change change = {inquiry->workspace->clone, inquiry->name, .after = content_in_memory(code),
                     .is_code = true};
    const Policy *policy =
        workplace_policy(&inquiry->arena, inquiry->workspace->policy, (Workplace){change.root});
    JudgedFile file = change_judge(&inquiry->arena, change, policy, inquiry->origin);
    file.request.existing = &existing;
    file.request.is_in_no_file = message_get(&inquiry->question, PART_IN_NO_FILE).data != NULL;
    FileGateReply reply;
    if (!file_gate_reply(&inquiry->db, &inquiry->arena, &file, &reply, error))
        return false;
    message_add_text(&inquiry->answer, PART_REPORT, reply.report);
    message_add_text(&inquiry->answer, PART_NEXT, reply.next);
    message_add_flag(&inquiry->answer, PART_HELD, reply.held);
    return true;
}

/* Its word will do: it reaches only its own stopped writes, which stay stopped and on record. */
static bool serve_passed(Inquiry *inquiry, Error *error)
{
    (void)error;
    queue_note_passed(&inquiry->db, &(CheckRequest){inquiry->name, inquiry->origin,
                                                    .policy = inquiry->workspace->policy});
    return true;
}

static bool serve_mcp(Inquiry *inquiry, Error *error)
{
    Root clone;
    AUTO_ROOT_FILE RootFile file = {.fd = -1};
    if (!root_open(&inquiry->arena, inquiry->workspace->clone, &clone, error))
        return false;
    bool found = root_find(&inquiry->arena, &clone, inquiry->workspace->policy, inquiry->name,
                           ROOT_READ, &file);
    fd_close(&clone.fd);
    if (!found || !S_ISDIR(file.info.st_mode))
        return refuse_advising(
            inquiry, rule_get(RULE_OUTSIDE_READ), inquiry->name,
            "in an agent's cage, the root is the clone or a folder in it; start there, or name it",
            REMEDY_ROOT, error);
    inquiry->root = (Root){file.fd, file.real, file.real};
    file.fd = -1;
    return true;
}

static bool serve_inbox(Inquiry *inquiry, Error *error)
{
    const Workspace *workspace = inquiry->workspace;
    if (*inquiry->name && !text_equal(inquiry->name, workspace->branch))
        return refuse(inquiry, NULL, inquiry->name,
                      "an agent reads only its own messages; name no branch", error);
    if (message_get(&inquiry->question, PART_WAIT).data) {
        alarm(0);
        if (!inbox_wait(workspace, inquiry->connection, error))
            return false;
    }
    AUTO_BUF Buf text = {0};
    Strings files = inbox_list(&inquiry->arena, workspace,
                               message_get(&inquiry->question, PART_ALL).data != NULL);
    if (!inbox_read(&files, &text, error) || !open_record(inquiry, error) ||
        !inbox_mark_read(inquiry->db, workspace, &files, error))
        return false;
    message_add(&inquiry->answer, PART_REPORT, arena_bytes(&inquiry->arena, buf_bytes(&text)));
    return true;
}

static bool serve_option(Inquiry *inquiry, Error *error)
{
    bool is_python = text_ends(inquiry->name, "python");
    const char *reason =
        is_python ? "checks run outside it; to use the clone's own .venv, name the clone"
                  : "the policy is the one that the user gave `agent start`; leave it out";
    return refuse_advising(inquiry, NULL, inquiry->name,
                           arena_printf(&inquiry->arena, "%s does not work in an agent's cage: %s",
                                        inquiry->name, reason),
                           is_python ? REMEDY_PROJECT : REMEDY_NONE, error);
}

/* One that is not served is refused, for that reason. */
static const struct {
    const char *verbs;
    bool (*serve)(Inquiry *inquiry, Error *error);
    const char *reason;
    bool tampers;
} questions[] = {
    {"check", serve_check},
    {"show", serve_show},
    {"policy", serve_policy},
    {"gate", serve_gate},
    {"mcp", serve_mcp},
    {"option", serve_option},
    {"passed", serve_passed},
    {"inbox", serve_inbox},
    {"answer", NULL,
     "only a person outside the cage can allow a host or send a review; tell the user what you "
     "need",
     true},
    {INSIDE_FOR_A_PERSON, NULL,
     "only a person outside the cage can approve, reject, apply, undo or erase a receipt; ask the "
     "user to review it in the console's Queue",
     true},
    {"command", NULL,
     "this command does not work in an agent's cage, where the record and the policy are out of "
     "reach; check, scan, show, mcp, hook, rules, presets and agent inbox do"},
};

static bool answer(Inquiry *inquiry, Error *error)
{
    if (!message_receive(inquiry->connection, LARGEST_QUESTION, clock_ms() + TRANSFER_MS,
                         &inquiry->question))
        return error_set(error, "cannot read the question, which may take %d s and %s: %m",
                         TRANSFER_MS / 1000, text_size(&inquiry->arena, LARGEST_QUESTION));
    Bytes name = message_get(&inquiry->question, PART_NAME);
    if (name.size >= PATH_MAX || message_get(&inquiry->question, PART_PLACE).size >= PATH_MAX)
        return error_set(error, "the name is longer than a path can be");
    inquiry->name = text_or_empty(name.data);
    inquiry->verb = message_get(&inquiry->question, PART_VERB).data;
    for (__auto_type row = questions; row < questions + ARRAY_LEN(questions); row++)
        if (text_is_among(text_or_empty(inquiry->verb), row->verbs))
            return row->serve ? row->serve(inquiry, error)
                              : refuse(inquiry, row->tampers ? rule_get(RULE_POLICY_TAMPER) : NULL,
                                       inquiry->name, row->reason, error);
    return error_set(error, "the supervisor does not know that question");
}

bool checks_service(int connection, const Supervised *agent, Error *error)
{
    /* What is in the clone can make a read wait for ever. */
    alarm((unsigned)(agent->workspace->policy->limits.time_ms / 1000) + SPARE_SECONDS);
    Inquiry inquiry = {agent->workspace, .connection = connection, .root.fd = -1};
    inquiry.question.arena = inquiry.answer.arena = &inquiry.arena;
    inquiry.origin = agent_origin(&inquiry.arena, agent->workspace);
    AUTO_ERROR Error refusal = {0};
    if (!answer(&inquiry, &refusal))
        message_add_text(&inquiry.answer, PART_ERROR,
                         secrets_mask_text(&inquiry.arena, error_word(&refusal, remedy_flags)));
    bool sent = message_send(connection, &inquiry.answer, clock_ms() + TRANSFER_MS);
    bool serves = sent && inquiry.root.fd >= 0;
    bool ok = !serves ||
              (dup2(connection, STDIN_FILENO) >= 0 && dup2(connection, STDOUT_FILENO) >= 0) ||
              error_set(error, "cannot start the MCP server: %m");
    if (serves && ok) {
        alarm(0); /* it lasts as long as its client, and each of its checks has its own limits */
        close(connection);
        agent->serve_mcp(agent->workspace, inquiry.root, inquiry.origin);
    }
    db_close(&inquiry.db);
    fd_close(&inquiry.root.fd);
    record_free(&inquiry.record);
    arena_free(&inquiry.arena);
    return ok;
}
