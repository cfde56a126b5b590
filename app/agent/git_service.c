#include "app/agent/git_receive.h"
#include "app/agent/inbox.h"
#include "app/agent/services.h"
#include "app/agent_log.h"
#include "app/branch/review.h"
#include "app/file_gate.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/packet.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/workspace/push.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#define UNFIT                                                                                      \
    "git did not take what was sent: it is malformed, cut short or larger than " LARGEST_PACK_TEXT

enum { LENGTH_DIGITS = 4, LONGEST_REQUEST = 512, PATIENCE_MS = 10000 };

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    bool is_push;
    const char *version; /* "version=2", or NULL */
    OriginCopy copy;
    BranchDraft review; /* of an accepted push */
} GitService;

/* Its length in hexadecimal; then, each closed by a NUL, the command, the host, and options. */
static bool read_request(GitService *service, int connection)
{
    static Pattern request = {"^git-(?:upload|(receive))-pack "
                              "/origin\\.git\\0(?:host=[^\\0]*\\0)?(?:(version=[12])?\\0)*$"};
    char digits[LENGTH_DIGITS + 1] = {0}, text[LONGEST_REQUEST];
    int64_t deadline = clock_ms() + PATIENCE_MS;
    if (!packet_receive_exactly(connection, digits, LENGTH_DIGITS, deadline) ||
        strspn(digits, "0123456789abcdef") != LENGTH_DIGITS)
        return false;
    size_t size = strtoul(digits, NULL, 16) - LENGTH_DIGITS;
    PatternMatch match;
    if (size > sizeof text || !packet_receive_exactly(connection, text, size, deadline) ||
        !pattern_take(&request, &(Bytes){text, size}, &match))
        return false;
    service->is_push = match.group[1].size;
    service->version = text_or_null(arena_text(service->arena, match.group[2]));
    return true;
}

/* git shows it as "remote error". */
static void send_error(int connection, const char *message)
{
    AUTO_ARENA Arena arena = {0};
    const char *text = arena_printf(&arena, "ERR cagecheck: %s", text_visible(&arena, message));
    const char *packet = arena_printf(&arena, "%04zx%s", strlen(text) + LENGTH_DIGITS, text);
    (void)send(connection, packet, strlen(packet), MSG_NOSIGNAL);
}

static bool record(const Workspace *workspace, const AgentEvent *event, Error *error)
{
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    return db && agent_log_record(db, workspace, event, error);
}

static bool turn_away(int connection, const Workspace *workspace, AgentEvent event,
                      const char *way_out, Error *error)
{
    bool recorded = record(workspace, &event, error);
    AUTO_FREE char *message = mem_printf("%s. %s", event.reason, way_out);
    send_error(connection, message);
    packet_hang_up(connection);
    return recorded;
}

void git_service_settle(const Workspace *workspace)
{
    enum { LONGEST_MS = 60000, STEP_MS = 20 };
    for (int waited = 0; waited < LONGEST_MS && access(workspace->folder, F_OK) == 0;
         waited += STEP_MS) {
        AUTO_CLOSE int settled = folder_lock(workspace->folder, LOCK_EX | LOCK_NB);
        if (settled >= 0)
            return;
        (void)poll(NULL, 0, STEP_MS);
    }
}

/* For the Queue and for the agent. The draft is recorded once git has taken the push in. */
static void review(Db *db, GitService *service, const Push *push, Buf *message, Error *error)
{
    Arena *arena = service->arena;
    const Workspace *workspace = service->workspace;
    const Receipt *receipt = &service->review.record.receipt;
    AUTO_ERROR Error cause = {0};
    BranchSubject subject;
    BranchRequest request = {workspace->policy, .git_variables = push->call.variables};
    if (!branch_subject_of_agent(arena, workspace, push->after, &subject, &cause) ||
        !branch_draft(db, &request, subject, &service->review, &cause)) {
        branch_draft_free(&service->review);
        buf_add_text(message, "cagecheck: pushed, but it could not be reviewed. Tell the user.\n");
        AgentEvent event = {false, "unscanned", "review", push->event.target,
                            arena_printf(arena, "it was pushed unreviewed: %s", cause.message)};
        (void)agent_log_record(db, workspace, &event, error);
    } else if (rehearsed_count(receipt->rehearsal)) {
        bool is_blocked = receipt->verdict == VERDICT_BLOCKED;
        file_gate_add_findings(arena, receipt, remedy_flags, message);
        buf_printf(message, "cagecheck: pushed. The branch waits in the Queue as %s%s.\n",
                   verdict_name(receipt->verdict),
                   is_blocked ? ", and cannot be merged until that is mended" : "");
    }
}

/* With no database to record it in, nothing goes upstream. */
static bool judge(const char *quarantine, Bytes commands, void *context, Buf *message, Error *error)
{
    GitService *service = context;
    const Workspace *workspace = service->workspace;
    AUTO_DB Db *db = db_open(NULL, DB_WRITE, error);
    AUTO_CLOSE int turn = db ? origin_copy_take_turn(workspace, error) : -1;
    if (turn < 0) {
        buf_add_text(message, "cagecheck: push failed: it cannot be recorded, so nothing was "
                              "pushed. Tell the user.\n");
        return false;
    }
    Vault *vault = vault_gather(service->workspace->policy, workspace->repo);
    Push push = push_carry(service->arena, &service->copy, vault, quarantine, commands);
    vault_free(vault);
    (void)agent_log_record(db, workspace, &push.event, error);
    if (inbox_list(service->arena, workspace, false).len)
        buf_add_text(message, "cagecheck: " INBOX_NOTICE ".\n");
    if (!push.event.refused) {
        review(db, service, &push, message, error);
        return true;
    }
    const char *rule = push.event.rule;
    buf_printf(message, "cagecheck: push %s: %s\ncagecheck: %s\n",
               rule ? arena_printf(service->arena, "refused (%s)", rule) : "failed",
               text_visible(service->arena, push.event.reason), push.way_out);
    return false;
}

static bool serve_push(int connection, GitService *service, Error *error)
{
    const Workspace *workspace = service->workspace;
    /* git tells the agent of a malformed pack before it is recorded, and the agent may then end. */
    int carrying = folder_lock(workspace->folder, LOCK_SH);
    Reception outcome = git_receive(connection, workspace->origin, judge, service, error);
    if (outcome == RECEPTION_NOT_STARTED)
        send_error(connection, "git cannot be started outside the cage. Tell the user.");
    const char *ref = arena_printf(service->arena, BRANCH_REFS "%s", workspace->branch);
    if (outcome == RECEPTION_UNFIT)
        (void)record(workspace, &(AgentEvent){true, "unscannable", "push", ref, UNFIT}, error);
    AUTO_DB Db *db = service->review.record.receipt.id ? db_open(NULL, DB_WRITE, error) : NULL;
    if (db)
        (void)branch_draft_record(db, workspace->policy, &service->review, error);
    branch_draft_free(&service->review);
    db_close(&db);
    fd_close(&carrying);
    packet_hang_up(connection);
    if (outcome == RECEPTION_ACCEPTED)
        origin_copy_tidy(workspace);
    return !error->message;
}

bool git_service(int connection, const Supervised *agent, Error *error)
{
    const Workspace *workspace = agent->workspace;
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error cause = {0};
    GitService service = {&arena, workspace};
    AgentEvent refusal = {true, "push_ref", "connect", "origin",
                          "only a fetch from origin or a push to it is served here"};
    if (fcntl(connection, F_SETFL, 0) < 0 || !read_request(&service, connection))
        return turn_away(
            connection, workspace, refusal,
            "Use `git fetch origin` or `git push origin`. A submodule must come from an "
            "https URL that the policy allows.",
            error);
    if (origin_copy_refresh(&arena, workspace, !service.is_push, &service.copy, &cause))
        return service.is_push
                   ? serve_push(connection, &service, error)
                   : git_serve_fetch(connection, workspace->origin, service.version, error);
    Vault *vault = vault_gather(agent->workspace->policy, workspace->repo);
    refusal = (AgentEvent){true, NULL, service.is_push ? "push" : "fetch", "origin",
                           push_quote(&arena, vault, cause.message)};
    vault_free(vault);
    return turn_away(
        connection, workspace, refusal,
        "Your commits are still in your clone. Try again later, or tell the user if it lasts.",
        error);
}
