#include "app/agent/message.h"
#include "app/agent/services.h"
#include "app/audit.h"
#include "app/file_gate.h"
#include "db/agent_log.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/finding/remedies.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"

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
    const Policy *policy;
    const char *origin, *verb, *name;
    Arena arena;
    Message question, answer;
    Record record; /* which the answer borrows from */
    Db *db;
    Root root; /* its `fd` is open once there is an MCP server to run */
} Errand;

static bool open_record(Errand *errand, Error *error)
{
    return errand->db || (errand->db = db_open(NULL, DB_WRITE, error)) != NULL;
}

static bool confine(Errand *errand, Error *error)
{
    return open_record(errand, error) &&
           agent_log_confine(errand->db, errand->workspace, errand->policy, error);
}

/* The error is what the agent is told. */
static bool refuse(Errand *errand, const Rule *rule, const char *target, const char *reason,
                   Error *error)
{
    AgentEvent event = {true, rule ? rule->id : NULL, errand->verb, target, reason};
    return open_record(errand, error) &&
           agent_log_record(errand->db, errand->workspace, &event, error) &&
           error_set(error, "%s", reason);
}

static bool is_place(Arena *arena, const char *path)
{
    return path && *path != '/' && text_equal(path, path_normal(arena, path)) &&
           !path_climbs(path) && !text_equal(path, ".");
}

/* The agent could swap any folder under its clone for a link, but not the clone itself. */
static bool serve_check(Errand *errand, Error *error)
{
    const Message *question = &errand->question;
    const char *project = message_get(question, PART_PROJECT).data;
    CheckRequest request = {.name = errand->name,
                            .origin = errand->origin,
                            .input = message_get(question, PART_SOURCE),
                            .policy = errand->policy,
                            .project = project,
                            .project_file = project ? message_get(question, PART_PLACE).data : NULL,
                            .pytest = message_get(question, PART_PYTEST).data != NULL,
                            .keep = message_get(question, PART_KEEP).data != NULL,
                            .observe = message_get(question, PART_OBSERVE).data != NULL,
                            .as_saved = message_get(question, PART_AS_SAVED).data != NULL};
    if (project && !text_equal(project, errand->workspace->clone))
        return refuse(errand, rule_get(RULE_OUTSIDE_READ), project,
                      "in an agent's cage, --project takes only the top of the clone", error);
    if (!request.input.data || (project && !is_place(&errand->arena, request.project_file)))
        return error_set(error, "the question lacks its code, or a place for it in the clone");
    if (!message_get_inputs(question, &request.inputs, error) || !confine(errand, error) ||
        !audit_check(errand->db, &request, &errand->record, error))
        return false;
    message_add_record(&errand->answer, &errand->record);
    return true;
}

/* One answer covers every receipt that is not the agent's. */
static bool serve_show(Errand *errand, Error *error)
{
    if (!open_record(errand, error))
        return false;
    if (strlen(errand->name) < SHORTEST_ID ||
        !record_load(errand->db, errand->name, &errand->record, error) ||
        !text_equal(errand->record.receipt.origin, errand->origin))
        return refuse(errand, NULL, errand->name,
                      arena_printf(&errand->arena,
                                   "this agent has no such receipt; give at least %d digits of an "
                                   "id that one of its own checks printed",
                                   SHORTEST_ID),
                      error);
    message_add_record(&errand->answer, &errand->record);
    return true;
}

/* As every receipt has it. */
static bool serve_policy(Errand *errand, Error *error)
{
    (void)error;
    message_add_text(&errand->answer, PART_SOURCE,
                     secrets_mask_text(&errand->arena, errand->policy->text));
    return true;
}

static FindingList read_existing(Errand *errand)
{
    FindingList existing = {0};
    VEC_EACH (part, &errand->question.parts) {
        if (part->tag != PART_EXISTING)
            continue;
        char *rest = arena_strdup(&errand->arena, part->bytes.data);
        const char *rule = strsep(&rest, " "), *line = strsep(&rest, " ");
        Finding finding = {.line = line ? (int)strtol(line, NULL, 10) : 0, .target = rest};
        if (rule_find(rule, &finding.rule))
            VEC_PUSH(&errand->arena, &existing, finding);
    }
    return existing;
}

/* The agent says what the file held before, as it could by writing the file itself. */
static bool serve_admit(Errand *errand, Error *error)
{
    FindingList existing = read_existing(errand);
    Bytes code = message_get(&errand->question, PART_SOURCE);
    if (!code.data)
        return error_set(error, "the question lacks its code");
    Change change = {errand->workspace->clone, errand->name, .after = content_in_memory(code),
                     .is_code = true};
    JudgedFile file = change_judge(&errand->arena, change, errand->policy, errand->origin);
    file.request.existing = &existing;
    AUTO_FILE_GATE FileGate file_gate = {0};
    if (!file_gate_judge(&errand->db, &file, &file_gate, error))
        return false;
    if (file_gate.passes)
        return true;
    message_add_text(&errand->answer, PART_REPORT, file_gate_report(&errand->arena, &file_gate));
    message_add_text(&errand->answer, PART_NEXT, file_gate_next_step(&file_gate));
    message_add_flag(&errand->answer, PART_HELD, file_gate_is_held(&file_gate));
    return true;
}

static bool serve_mcp(Errand *errand, Error *error)
{
    Root clone;
    AUTO_SPOT Spot spot = {.fd = -1};
    if (!root_open(&errand->arena, errand->workspace->clone, &clone, error))
        return false;
    bool found = root_find(&errand->arena, &clone, errand->policy, errand->name, ROOT_READ, &spot);
    fd_close(&clone.fd);
    if (!found || !S_ISDIR(spot.info.st_mode))
        return refuse(errand, rule_get(RULE_OUTSIDE_READ), errand->name,
                      "in an agent's cage, the root is the clone or a folder in it; start there, "
                      "or name it with --root",
                      error);
    errand->root = (Root){spot.fd, spot.real, spot.real};
    spot.fd = -1;
    return true;
}

static bool serve_decision(Errand *errand, Error *error)
{
    return refuse(errand, rule_get(RULE_POLICY_TAMPER), errand->name,
                  "only a person outside the cage can approve, reject or erase a receipt; ask the "
                  "user to review it in the console's Queue",
                  error);
}

static bool serve_command(Errand *errand, Error *error)
{
    return refuse(errand, NULL, errand->name,
                  "this command does not work in an agent's cage, where the record and the policy "
                  "are out of reach; check, scan, show, mcp, hook, rules and presets do",
                  error);
}

static bool serve_option(Errand *errand, Error *error)
{
    return refuse(errand, NULL, errand->name,
                  text_equal(errand->name, "--python")
                      ? "--python does not work in an agent's cage, since checks run outside it; "
                        "`check --project .` uses the clone's own .venv"
                      : "--policy does not work in an agent's cage: the policy is the one that the "
                        "user gave `agent start`; leave it out",
                  error);
}

static bool answer(Errand *errand, int connection, Error *error)
{
    static const struct {
        const char *verb;
        bool (*serve)(Errand *errand, Error *error);
    } verbs[] = {{"check", serve_check},     {"show", serve_show},
                 {"policy", serve_policy},   {"admit", serve_admit},
                 {"mcp", serve_mcp},         {"approve", serve_decision},
                 {"reject", serve_decision}, {"forget", serve_decision},
                 {"command", serve_command}, {"option", serve_option}};
    if (!message_receive(connection, LARGEST_QUESTION, clock_ms() + TRANSFER_MS, &errand->question))
        return error_set(error, "cannot read the question, which may take %d s and %s: %m",
                         TRANSFER_MS / 1000, text_size(&errand->arena, LARGEST_QUESTION));
    Bytes name = message_get(&errand->question, PART_NAME);
    if (name.size >= PATH_MAX || message_get(&errand->question, PART_PLACE).size >= PATH_MAX)
        return error_set(error, "the name is longer than a path can be");
    errand->name = text_or_empty(name.data);
    errand->verb = message_get(&errand->question, PART_VERB).data;
    for (size_t at = 0; at < ARRAY_LEN(verbs); at++)
        if (text_equal(errand->verb, verbs[at].verb))
            return verbs[at].serve(errand, error);
    return error_set(error, "the supervisor does not know that question");
}

/* It lasts as long as its client, and each of its checks has its own limits. */
static bool run_server(const Supervised *agent, const Errand *errand, int connection, Error *error)
{
    alarm(0);
    if (dup2(connection, STDIN_FILENO) < 0 || dup2(connection, STDOUT_FILENO) < 0)
        return error_set(error, "cannot start the MCP server: %m");
    close(connection);
    agent->serve_mcp(agent, errand->root, errand->origin);
    return true;
}

bool checks_service(int connection, const Supervised *agent, Error *error)
{
    /* What is in the clone can make a read wait for ever. */
    alarm((unsigned)(agent->policy->limits.time_ms / 1000) + SPARE_SECONDS);
    Errand errand = {agent->workspace, agent->policy, .root.fd = -1};
    errand.question.arena = errand.answer.arena = &errand.arena;
    errand.origin = agent_origin(&errand.arena, agent->workspace);
    AUTO_ERROR Error refusal = {0};
    if (!answer(&errand, connection, &refusal))
        message_add_text(&errand.answer, PART_ERROR,
                         secrets_mask_text(&errand.arena, error_word(&refusal, remedy_flags)));
    bool sent = message_send(connection, &errand.answer, clock_ms() + TRANSFER_MS);
    bool ok = !sent || errand.root.fd < 0 || run_server(agent, &errand, connection, error);
    db_close(&errand.db);
    fd_close(&errand.root.fd);
    record_free(&errand.record);
    arena_free(&errand.arena);
    return ok;
}
