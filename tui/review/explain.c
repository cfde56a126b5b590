/* A model's advice on the receipt under review, in a dialog. Closing it ends the request. */
#include "app/explain.h"
#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "tui/review/blocks.h"
#include "tui/review/handlers.h"
#include "tui/widgets/box.h"
#include "tui/widgets/source.h"

enum { WIDTH = 100, MOST_ROWS = 40, FRAME_MS = 100 };

typedef enum { STAGE_RULES, STAGE_CONSENT, STAGE_PREVIEW, STAGE_ADVICE, STAGE_BLOCKS } Stage;

typedef struct {
    Dialog dialog;
    Stage stage;
    Explanation use;
    Pager answer;       /* the model's words, and never the program's */
    ChatAnswer offered; /* its blocks, once it is over */
    BlockList blocks;
    int64_t frame;
} Explain;

static void set_stage(Explain *explain, Stage stage)
{
    static const char *const titles[] = {[STAGE_RULES] = "What the rules say",
                                         [STAGE_CONSENT] = "Send this to a model?",
                                         [STAGE_PREVIEW] = "What would be sent",
                                         [STAGE_ADVICE] = "Advice from a model",
                                         [STAGE_BLOCKS] = "The model's blocks, all unchecked"};
    Dialog *dialog = &explain->dialog;
    explain->stage = stage;
    dialog->title = titles[stage];
    dialog->control_rows = stage >= STAGE_ADVICE ? MOST_ROWS : 0;
    pager_free(&dialog->body);
}

static void set_hints(Explain *explain)
{
    static const char *const hints[] = {
        [STAGE_RULES] = "j k: Scroll, Esc: Close",
        [STAGE_CONSENT] = "y: Send, p: Preview, n: Cancel",
        [STAGE_PREVIEW] = "y: Send, p: Back, n: Cancel",
        [STAGE_ADVICE] = "m: Ask again, j k: Scroll, Esc: Close",
        [STAGE_BLOCKS] = "Enter: Edit this one, Space: Scroll, p: Back, Esc: Close"};
    Dialog *dialog = &explain->dialog;
    dialog->hints =
        explain->use.advice.pid ? "x: Stop, j k: Scroll, Esc: Cancel" : hints[explain->stage];
    if (explain->stage == STAGE_ADVICE && explain->offered.blocks.len)
        dialog->hints = arena_printf(&dialog->arena, "e: Edit its code, %s", dialog->hints);
}

static void show_rules(Explain *explain)
{
    Pager *body = &explain->dialog.body;
    set_stage(explain, STAGE_RULES);
    BrokenRules rules = question_rules(&explain->use.arena, &explain->use.record.receipt);
    VEC_EACH (broken, &rules) {
        pager_begin(body, 2, source_mark_role(broken->action), "%s %s",
                    source_mark_glyph(broken->action), broken->rule->id);
        pager_printf(body, ROLE_MUTED, "   %s", broken->places);
        pager_lines(body, 2, ROLE_TEXT, broken->rule->explanation);
        pager_begin(body, 2, ROLE_STRONG, "  Instead: ");
        pager_add(body, ROLE_TEXT,
                  rule_alternative(&explain->use.arena, broken->rule, console_terms));
        pager_paragraph(body, 0);
    }
    if (!rules.len)
        pager_lines(body, 0, ROLE_TEXT, "Nothing blocked or held this code.\n\n");
    pager_lines(body, 0, ROLE_MUTED,
                "No model is set up, so nothing was sent. " SERVICE_HOW_TO_SET_UP);
}

static void show_consent(Explain *explain)
{
    Pager *body = &explain->dialog.body;
    set_stage(explain, STAGE_CONSENT);
    pager_add(body, ROLE_TEXT, "The code, its findings and its last error would go to");
    pager_paragraph(body, 0);
    pager_lines(body, 2, ROLE_STRONG, explain->use.service.address);
    pager_lines(body, 0, ROLE_TEXT,
                "\nSecrets of a known shape are masked. Paths and all other text go as they are; "
                "p shows every word.\n\ny sends it, and you will not be asked again for this "
                "address. n sends nothing.");
}

static void show_preview(Explain *explain)
{
    Pager *body = &explain->dialog.body;
    set_stage(explain, STAGE_PREVIEW);
    pager_printf(body, ROLE_STRONG, "To %s", explain->use.service.address);
    pager_lines(body, 2, ROLE_TEXT, explain->use.question.text);
    pager_lines(body, 0, ROLE_STRONG, "\nWith these instructions");
    pager_lines(body, 2, ROLE_TEXT, explain->use.question.instructions);
}

static void ask(Console *console, Explain *explain)
{
    Advice *advice = &explain->use.advice;
    set_stage(explain, STAGE_ADVICE);
    advice_free(advice);
    pager_free(&explain->answer);
    explain->offered = (ChatAnswer){0};
    Db *db = console_db(console, &advice->failure);
    if (db)
        explanation_ask(db, &explain->use, &advice->failure);
}

/* One block needs no list. Among several, it opens on the likeliest. */
static DialogOutcome choose_block(Console *console, Explain *explain, Key key)
{
    BlockList *blocks = &explain->blocks;
    if (explain->stage != STAGE_BLOCKS) {
        const AnswerBlock *likeliest = explanation_replacement(&explain->use, &explain->offered);
        block_list_free(blocks);
        *blocks =
            (BlockList){&explain->offered, .list.selected = likeliest ? likeliest->number - 1 : 0};
        set_stage(explain, STAGE_BLOCKS);
        key = explain->offered.blocks.len == 1 ? K_ENTER : 0;
    }
    if (key == K_ENTER || key == 'e') {
        check_view_suggest(console, &explain->use.record,
                           bytes_of(block_list_selected(blocks)->text));
        return DIALOG_CLOSES;
    }
    if (key == 'p')
        set_stage(explain, STAGE_ADVICE);
    else if (key)
        block_list_key(blocks, key);
    set_hints(explain);
    return DIALOG_STAYS;
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    Explain *explain = (Explain *)dialog;
    bool deciding = explain->stage == STAGE_CONSENT || explain->stage == STAGE_PREVIEW;
    if (key == 'q' || (deciding && (key == 'n' || key == 'N')))
        return DIALOG_CLOSES;
    if (explain->stage == STAGE_BLOCKS || (explain->offered.blocks.len && key == 'e'))
        return choose_block(console, explain, key);
    AUTO_ERROR Error error = {0};
    bool agrees = deciding && (key == 'y' || key == 'Y');
    if (agrees && !service_agree(&explain->use.service, &error))
        console_notify(console, ROLE_NOTICE, "you will be asked again next time: %s",
                       error.message);
    if (agrees || (explain->stage == STAGE_ADVICE && key == 'm' && !explain->use.advice.pid))
        ask(console, explain);
    else if (deciding && key == 'p')
        (explain->stage == STAGE_CONSENT ? show_preview : show_consent)(explain);
    else if (explain->stage != STAGE_ADVICE)
        dialog_scroll(dialog, key);
    else if (key == 'x')
        advice_stop(&explain->use.advice);
    else
        pager_move(&explain->answer, actions_for_widget(key));
    set_hints(explain);
    return DIALOG_STAYS;
}

static Wait wait_for_answer(Dialog *dialog)
{
    const Advice *advice = &((Explain *)dialog)->use.advice;
    return advice->pid ? (Wait){advice->fd, FRAME_MS} : (Wait){-1, -1};
}

/* However fast the words come, they are laid out only once a frame. */
static bool wake(Dialog *dialog)
{
    Explain *explain = (Explain *)dialog;
    Advice *advice = &explain->use.advice;
    advice_read(advice);
    int64_t frame = clock_ms() / FRAME_MS;
    if (advice->pid && frame == explain->frame)
        return false;
    explain->frame = frame;
    pager_clear(&explain->answer);
    if (advice->text.size)
        pager_lines(&explain->answer, 0, ROLE_TEXT, buf_text(&advice->text));
    explain->offered = explanation_blocks(&explain->use);
    size_t *count = &explain->offered.blocks.len;
    *count -= *count && explain->offered.blocks.items[*count - 1].is_cut_off;
    set_hints(explain);
    return true;
}

/* Every row of the answer stands behind a bar, and the verdict stays in view above it. */
static void draw_advice(Dialog *dialog, Rect area)
{
    Explain *explain = (Explain *)dialog;
    if (explain->stage == STAGE_BLOCKS)
        block_list_draw(&explain->blocks, area);
    if (explain->stage != STAGE_ADVICE)
        return;
    Pen pen = pen_at(rect_cut_top(&area, 1), 0);
    pen_printf(&pen, ROLE_STRONG, "The verdict stays %s.",
               verdict_name(explain->use.record.receipt.verdict));
    pen_shortened(&pen, ROLE_TEXT, " This advice may be wrong.");
    const Advice *advice = &explain->use.advice;
    pen = pen_at(rect_cut_top(&area, 2), 0);
    pen_shortened(&pen, ROLE_MUTED,
                  frame_printf("From %s%s%s", explain->use.service.address,
                               advice->model ? ", " : "", text_or_empty(advice->model)));

    AUTO_PAGER Pager status = {0};
    const char *doing = advice->text.size ? "answering" : "waiting for the answer";
    if (advice->pid)
        pager_printf(&status, ROLE_ACCENT, "%s %s", glyph_spinner((unsigned)explain->frame),
                     advice->waiting ? advice->waiting : doing);
    else if (advice->failure.message)
        pager_sentence(&status, ROLE_ERROR, advice->failure.message);
    else if (advice->out_of_room)
        pager_add(&status, ROLE_NOTICE, "The answer was cut short at its limit. ");
    else
        pager_add(&status, ROLE_NOTICE, advice->whole ? "End of the advice. " : "Stopped.");
    if (explain->offered.blocks.len)
        pager_printf(&status, ROLE_NOTICE, "Press e to put %s in the editor.",
                     explain->offered.blocks.len > 1 ? "one of its blocks" : "its code");
    int rows = int_min(pager_rows(&status, area.width + 2), area.height - 2);
    pager_draw(&status, rect_inset(rect_cut_bottom(&area, rows), -1, 0), false);
    rect_cut_bottom(&area, 1);

    Rect box = rect_inset(area, -3, -1), bars = rect_cut_left(&area, 1);
    pager_draw(&explain->answer, area, false);
    rows = (int)explain->answer.rows.len;
    draw_fill(rect_cut_top(&bars, rows), ROLE_MUTED, glyph(GLYPH_BAR));
    box_scrollbar(box, explain->answer.top, rows);
}

static void free_explain(Dialog *dialog)
{
    Explain *explain = (Explain *)dialog;
    pager_free(&explain->answer);
    block_list_free(&explain->blocks);
    explanation_free(&explain->use);
}

void explain_open(Console *console, void *review)
{
    static const DialogKind kind = {WIDTH,        .key = on_key,   .draw_controls = draw_advice,
                                    free_explain, wait_for_answer, wake};
    AUTO_ERROR Error error = {0};
    Explain *explain = console_open_dialog(console, sizeof *explain, &kind, NULL, NULL);
    Db *db = console_db(console, &error);
    if (!db ||
        !explanation_open(db, review_subject(review)->receipt.id, NULL, &explain->use, &error)) {
        console_show_error(console, &error);
        console_close_dialog(console);
        return;
    }
    if (!explain->use.service.address)
        show_rules(explain);
    else if (service_is_agreed(&explain->use.service))
        ask(console, explain);
    else
        show_consent(explain);
    set_hints(explain);
}
