/* The list of run options, and the prompt that sets one. */
#include "engine/base/text.h"
#include "tui/text/words.h"
#include "tui/views/check/state.h"
#include "tui/widgets/menu.h"

#include <sys/param.h>

enum { LABEL_WIDTH = 18, HELP_ROWS = 2 };

static void show_list(Console *console, void *view);
static void offer_inputs(Console *console, void *view);

const Finding *check_view_asks(const CheckView *view, RunOption *option)
{
    VEC_EACH (worded, &view->review.findings) {
        if (options_asked_by(worded->finding, &view->review.record.receipt, option))
            return worded->finding;
        /* Nothing that is supplied would change a block. */
        if (worded->finding->action == ACTION_BLOCK)
            break;
    }
    return NULL;
}

static RunOption selected(const CheckView *view)
{
    return (RunOption)view->option_list.selected;
}

static void set_selected(Console *console, CheckView *view, const char *value)
{
    options_set(&view->options, selected(view), value);
    if (option_rows[selected(view)].lasting)
        options_set(&view->lasting, selected(view), value);
    check_view_adopt_options(console, view);
}

static bool answered(Console *console, void *state, const char *text, Error *error)
{
    CheckView *view = state;
    /* What is typed takes the place of a receipt's standard input, or of a file's. */
    if (*text && view->runs_when_set &&
        (selected(view) == RUN_STDIN_TEXT || selected(view) == RUN_STDIN_FILE))
        options_set(&view->options,
                    selected(view) == RUN_STDIN_TEXT ? RUN_STDIN_FILE : RUN_STDIN_TEXT, NULL);
    if (*text && !options_try(&view->options, selected(view), text, error))
        return false;
    set_selected(console, view, text);
    if (view->runs_when_set)
        check_view_start(console, view);
    else
        show_list(console, view);
    return true;
}

/* A program that lacks its arguments usually says which. */
static void quote_usage(const Receipt *receipt, Pager *body)
{
    enum { LONGEST = 200 };
    AUTO_ARENA Arena arena = {0};
    const Run *run = receipt->run;
    const char *usage = run ? strcasestr(run->err, "usage:") : NULL;
    usage = usage || !run ? usage : strcasestr(run->out, "usage:");
    if (usage)
        pager_lines(body, 0, ROLE_ACCENT,
                    text_valid(&arena, (Bytes){usage, MIN(strcspn(usage, "\n"), LONGEST)}));
}

static void ask(Console *console, CheckView *view)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    const OptionRow *row = &option_rows[selected(view)];
    const char *value = view->options.values[selected(view)];
    Dialog *dialog = prompt_open(console, view->runs_when_set ? "Give it input" : "Run options",
                                 row->label, view->runs_when_set ? "Run" : "Set", answered, view);
    dialog->dismissed = view->runs_when_set ? offer_inputs : show_list;
    pager_add(&dialog->body, ROLE_TEXT, row->help);
    pager_begin(&dialog->body, 0, ROLE_MUTED, "Left empty: %s.",
                options_usual(&arena, &view->options, selected(view), &console->policy));
    buf_add_text(&text, text_or_empty(value));
    RunOption asked;
    const Finding *finding = check_view_asks(view, &asked);
    if (finding && asked == selected(view) && asked == RUN_ARGUMENTS)
        quote_usage(&view->review.record.receipt, &dialog->body);
    /* Only a run that failed on a file has that for its target. */
    if (finding && finding->rule == RULE_RUN_ERROR && asked == RUN_FILES &&
        selected(view) == RUN_FILES) {
        AUTO_BUF Buf lacked = {0};
        words_add(&lacked, finding->target);
        if (!text_ends(buf_text(&text), buf_text(&lacked)))
            words_add(&text, finding->target);
    }
    prompt_prepare(dialog, row->typed_as, buf_text(&text));
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    CheckView *view = dialog->context;
    bool chosen = key == K_ENTER || key == ' ';
    if (chosen && option_rows[selected(view)].is_switch) {
        set_selected(console, view, view->options.values[selected(view)] ? NULL : "on");
    } else if (chosen) {
        ask(console, view);
        return DIALOG_CLOSES;
    } else if (key == K_DELETE || key == K_BACKSPACE || key == 'd') {
        set_selected(console, view, NULL);
    } else if (actions_has_key(ACT_CHECK, key)) {
        if (view->editor.document.text.size)
            check_view_start(console, view);
        return DIALOG_CLOSES;
    } else if (actions_has_key(ACT_EDIT_POLICY, key)) {
        check_view_offer_policy(console, view);
        return DIALOG_CLOSES;
    } else {
        list_move(&view->option_list, actions_for_widget(key));
    }
    return key == 'q' || actions_has_key(ACT_OPTIONS, key) ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void draw_option(const void *context, int index, Pen *pen, Role role)
{
    const CheckView *view = context;
    RunOption option = (RunOption)index;
    const char *value = view->options.values[option];
    pen_printf(pen, role, "%-*s", LABEL_WIDTH, option_rows[option].label);
    if (role != ROLE_SELECTED)
        role = value ? ROLE_ACCENT : ROLE_MUTED;
    if (!value)
        value = frame_printf("(%s)", options_usual(frame_arena(), &view->options, option,
                                                   &view->review.console->policy));
    pen_shortened(pen, role, value);
}

static void draw_options(Dialog *dialog, Rect area)
{
    CheckView *view = dialog->context;
    Pen pen = pen_at(rect_cut_bottom(&area, HELP_ROWS), HELP_ROWS - 1);
    pen_shortened(&pen, ROLE_MUTED, option_rows[selected(view)].help);
    list_draw(&view->option_list, area, true, draw_option, view);
}

static void show_list(Console *console, void *view)
{
    static const DialogKind kind = {DIALOG_WIDTH, .key = on_key, .draw_controls = draw_options};
    Dialog *dialog = console_open_dialog(console, sizeof *dialog, &kind, "Run options", view);
    dialog->control_rows = RUN_OPTION_COUNT + HELP_ROWS;
    dialog->hints =
        arena_printf(&dialog->arena, "Enter: Change, d: Reset, F5: %s, E: Edit policy, Esc: Close",
                     ((CheckView *)view)->options.values[RUN_REHEARSE] ? "Try" : "Check");
}

void check_view_show_options(Console *console, void *state)
{
    CheckView *view = state;
    RunOption asked;
    view->runs_when_set = false;
    view->option_list =
        (ListView){RUN_OPTION_COUNT, check_view_asks(view, &asked) ? (int)asked : 0};
    show_list(console, view);
}

static const RunOption inputs[] = {RUN_ARGUMENTS, RUN_STDIN_TEXT, RUN_STDIN_FILE, RUN_FILES};

static void input_chosen(Console *console, void *state, size_t index)
{
    CheckView *view = state;
    view->option_list.selected = (int)inputs[index];
    ask(console, view);
}

static void offer_inputs(Console *console, void *view)
{
    static const char *labels[ARRAY_LEN(inputs)];
    for (size_t at = 0; at < ARRAY_LEN(inputs); at++)
        labels[at] = option_rows[inputs[at]].label;
    menu_open(console, "Give it input", labels, ARRAY_LEN(labels), input_chosen, view);
}

void check_view_give_input(Console *console, void *state)
{
    CheckView *view = state;
    RunOption asked;
    view->runs_when_set = true;
    if (check_view_asks(view, &asked) && asked != RUN_OBSERVE) {
        view->option_list.selected = (int)asked;
        ask(console, view);
    } else {
        offer_inputs(console, view);
    }
}
