#include "app/explain.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/receipt/answer_wording.h"
#include "engine/receipt/wording.h"

#include <errno.h>
#include <unistd.h>

/* Every row that a model wrote stands behind this margin, and no word of the program's does. */
#define MARGIN "| "
enum { TEXT_COLUMN = 4 };

static void print_rules(Arena *arena, const Receipt *receipt)
{
    BrokenRules rules = question_rules(arena, receipt);
    VEC_EACH (broken, &rules) {
        output_end_line();
        output_text(broken->action == ACTION_BLOCK ? STYLE_BAD : STYLE_WARN, "%-10s",
                    action_name(broken->action));
        output_prose("%s%s%s", broken->rule->id, *broken->places ? " at " : "", broken->places);
        output_field("  why", "%s", broken->rule->explanation);
        output_field("  instead", "%s", rule_alternative(arena, broken->rule, remedy_flags));
    }
    if (!rules.len)
        output_field("", "Nothing blocked or held this code, so there is no rule to explain.");
    output_end_line();
}

/* `in_line` says whether a row is open, between calls. */
static void print_quoted(const char *text, bool *in_line)
{
    while (*text) {
        Bytes piece = {text, strcspn(text, "\n")};
        if (!*in_line) {
            output_pad(TEXT_COLUMN - strlen(MARGIN));
            output_text(STYLE_FAINT, MARGIN);
        }
        output_flowing(TEXT_COLUMN, MARGIN, piece);
        *in_line = !text[piece.size];
        if (!*in_line)
            output_end_line();
        text += piece.size + !*in_line;
    }
}

static void print_question(const Service *service, const Question *question)
{
    bool in_line = false;
    output_field("Not sent", "This would go to %s.",
                 service->address ? service->address : "the model");
    AUTO_FREE char *whole = mem_printf("%s\n\n%s", question->instructions, question->text);
    print_quoted(whole, &in_line);
    if (in_line)
        output_end_line();
}

static bool stream(Advice *advice, Error *error)
{
    size_t shown = 0;
    bool in_line = false;
    while (advice->pid) {
        if (!output_flush(error))
            return false;
        if (poll(&(struct pollfd){advice->fd, POLLIN}, 1, -1) < 0 && errno != EINTR)
            return error_set(error, "cannot wait for the model: %m");
        advice_read(advice);
        if (advice->waiting)
            output_message("%s", advice->waiting);
        free(advice->waiting);
        advice->waiting = NULL;
        if (advice->text.size && !shown)
            output_field("Advice", "from %s. It may be wrong, and it decides nothing.",
                         advice->model);
        print_quoted(buf_text(&advice->text) + shown, &in_line);
        shown = advice->text.size;
    }
    if (in_line)
        output_end_line();
    return !advice->failure.message || error_set(error, "%s", advice->failure.message);
}

/* A name such as fix.md keeps every block, for --pick to choose among. */
static bool save_replacement(Explanation *explanation, const char *path, Error *error)
{
    ChatAnswer answer = explanation_blocks(explanation);
    const AnswerBlock *block = explanation_replacement(explanation, &answer);
    bool keeps_all = text_ends(path, ".md") && answer.blocks.len;
    if (!block && !keeps_all)
        return error_set(error, "the answer has no whole block of code, so nothing was saved");
    if (!file_create(path, keeps_all ? buf_bytes(&explanation->advice.text) : bytes_of(block->text),
                     0644, error))
        return false;
    if (keeps_all)
        VEC_EACH (each, &answer.blocks)
            output_field(arena_printf(&explanation->arena, "Block %d", each->number), "%s",
                         answer_wording_what(&explanation->arena, each));
    else if (answer.blocks.len > 1)
        output_field("Block", "%d of %zu was taken. A name that ends in .md saves them all.",
                     block->number, answer.blocks.len);
    output_field("Saved", "The replacement is unchecked. Next: cagecheck %s %s%s",
                 explanation->record.receipt.rehearsal ? "try" : "check", path,
                 keeps_all && answer.blocks.len > 1 ? " --pick BLOCK" : "");
    return true;
}

static bool ask(Db **db, Explanation *explanation, Error *error)
{
    if (!explanation_ask(*db, explanation, error))
        return false;
    db_close(db);
    output_field("Asking", "%s, with the findings and %s, secrets masked",
                 explanation->service.address,
                 explanation->question.excerpt ? "parts of the code" : "the code");
    if (!stream(&explanation->advice, error))
        return false;
    output_field("End", "of the advice%s. The receipt is still %s.",
                 explanation->advice.out_of_room ? ", which was cut short at its limit" : "",
                 verdict_name(explanation->record.receipt.verdict));
    return true;
}

/* Before anything is sent, and paid for. */
static bool can_save(const char *path, const Service *service, const Question *question,
                     Error *error)
{
    if (!service->address)
        return error_set(error, "--save needs a model. " SERVICE_HOW_TO_SET_UP);
    if (question->excerpt)
        return error_set(error, "this code is too long to be sent whole, so a model cannot replace "
                                "it; leave out --save");
    return access(path, F_OK) != 0 || error_set(error, "%s exists; give --save a new name", path);
}

static Status run(const Args *args, Error *error)
{
    CLEANUP(explanation_free) Explanation explanation = {0};
    const Receipt *receipt = &explanation.record.receipt;
    const char *path = args_value(args, "save");
    AUTO_DB Db *db = db_open(NULL, DB_READ, error);
    if (!db ||
        !explanation_open(db, args->operands.items[0], args_value(args, "model"), &explanation,
                          error) ||
        (path && !can_save(path, &explanation.service, &explanation.question, error)))
        return STATUS_FAILED;
    WordedFindings findings = wording_findings(args->arena, receipt, remedy_flags);
    output_text(output_verdict_style(receipt->verdict), "%-10s", verdict_name(receipt->verdict));
    output_prose("receipt %s: %s", receipt->id, wording_counts(args->arena, &findings));
    if (args_has(args, "dry-run")) {
        print_question(&explanation.service, &explanation.question);
    } else if (!explanation.service.address) {
        print_rules(args->arena, receipt);
        output_field("No model", "None is set up, so nothing was sent. " SERVICE_HOW_TO_SET_UP);
    } else if (!ask(&db, &explanation, error) ||
               (path && !save_replacement(&explanation, path, error))) {
        return STATUS_FAILED;
    }
    return STATUS_YES;
}

const Command cmd_explain = {
    .name = "explain",
    .summary = "Ask a model to explain a receipt and suggest safe code",
    .operands = "ID",
    .details = "Sends the findings and the code, with secrets masked. The answer is advice: it "
               "changes no verdict and is not recorded. With no model set up, the rules give their "
               "own explanation. " SERVICE_HOW_TO_SET_UP,
    .kind = ARG_RECEIPT,
    .options = OPTIONS({"model", "NAME", "default: $" SERVICE_MODEL ", or one that is listed"},
                       {"save", "FILE",
                        "write the suggested code, unchecked, to a new file; all of it to a .md",
                        .kind = ARG_FILE},
                       {"dry-run", NULL, "print what would be sent, and send nothing"}),
    .run = run,
};
