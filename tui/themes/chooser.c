#include "tui/themes/chooser.h"

#include "engine/base/text.h"
#include "tui/review/stamp.h"
#include "tui/themes/load.h"
#include "tui/widgets/list.h"

enum { NAMES_WIDTH = 20, GAP = 2, ROWS = 7, MESSAGE_ROWS = 4 };

typedef struct {
    Dialog dialog;
    Strings names;
    ListView list;
    Pager message; /* about the selected theme */
    bool usable;
    Theme on_close;
} Chooser;

/* Process-wide, like the terminal. Its file may change, so a name would not restore it. */
static Theme showing;

/* With its colours merely dropped, a theme could lose the selection and the focus. */
static void show(const Theme *theme)
{
    bool has_colour = false;
    for (const Style *style = theme->full; style < theme->full + ROLE_COUNT; style++)
        has_colour |= style->foreground != COLOUR_DEFAULT || style->background != COLOUR_DEFAULT;
    showing =
        has_colour && theme_depth() == DEPTH_NONE ? themes_built_in(THEME_COLOURLESS) : *theme;
    theme_install(&showing);
}

void chooser_start(Console *console)
{
    AUTO_ERROR Error error = {0};
    const char *name =
        console->options->theme ? console->options->theme : themes_kept(&console->arena, &error);
    const char *warning = NULL;
    Theme theme;
    if (!name || !themes_load(&console->arena, name, &theme, &warning, &error)) {
        console_notify(console, ROLE_ERROR, "default theme in use: %s", error.message);
        name = THEME_DEFAULT;
        theme = themes_built_in(name);
    } else if (warning) {
        console_notify(console, ROLE_NOTICE, "%s", warning);
    }
    console->theme = name;
    theme_start();
    show(&theme);
}

static const char *const remarks[] = {
    [DEPTH_NONE] = "NO_COLOR is set or this terminal has no colours, so none are shown",
    [DEPTH_BASIC] = "this terminal's TERM has few colours, so themes use only eight",
    [DEPTH_FULL] = "your own themes go in cagecheck/themes, in your configuration folder",
};

static void preview(Chooser *chooser)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const char *warning;
    Theme theme;
    chooser->usable =
        themes_load(&arena, chooser->names.items[chooser->list.selected], &theme, &warning, &error);
    show(chooser->usable ? &theme : &chooser->on_close);
    pager_free(&chooser->message);
    if (!chooser->usable)
        pager_sentence(&chooser->message, ROLE_ERROR, error.message);
    else if (warning)
        pager_sentence(&chooser->message, ROLE_NOTICE, warning);
    else
        pager_sentence(&chooser->message, ROLE_MUTED, remarks[theme_depth()]);
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    Chooser *chooser = (Chooser *)dialog;
    Act act = actions_for_widget(key);
    if (key == 'q' || actions_has_key(ACT_THEME, key))
        return DIALOG_CLOSES;
    if (act == ACT_NONE && key != K_ENTER)
        return DIALOG_STAYS;
    list_move(&chooser->list, act);
    preview(chooser);
    if (key != K_ENTER || !chooser->usable)
        return DIALOG_STAYS;
    AUTO_ERROR Error error = {0};
    console->theme = arena_strdup(&console->arena, chooser->names.items[chooser->list.selected]);
    chooser->on_close = showing;
    if (!themes_keep(console->theme, &error))
        console_notify(console, ROLE_ERROR, "this theme lasts only until you quit: %s",
                       error.message);
    return DIALOG_CLOSES;
}

/* Verdicts in lower case, so that the sample is never taken for a stamp. */
static void draw_sample(Rect area)
{
    static const struct {
        int row;
        Role role;
        const char *text;
    } code[] = {
        {0, ROLE_LINE_NUMBER, "1  "},  {0, ROLE_KEYWORD, "def "},
        {0, ROLE_DEFINITION, "greet"}, {0, ROLE_TEXT, "(times="},
        {0, ROLE_NUMBER, "3"},         {0, ROLE_TEXT, "):"},
        {1, ROLE_LINE_NUMBER, "2  "},  {1, ROLE_COMMENT, "    # a sample"},
        {2, ROLE_LINE_NUMBER, "3  "},  {2, ROLE_KEYWORD, "    return "},
        {2, ROLE_STRING, "\"hi\""},    {2, ROLE_TEXT, " * times"},
    };
    Pen rows[] = {pen_at(area, 0), pen_at(area, 1), pen_at(area, 2)};
    for (size_t i = 0; i < ARRAY_LEN(code); i++)
        pen_text(&rows[code[i].row], code[i].role, code[i].text);
    Pen stamps = pen_at(area, ROWS - 3), marks = pen_at(area, ROWS - 1);
    for (Verdict each = VERDICT_PASSED; each <= VERDICT_BLOCKED; each++) {
        const VerdictLook *look = &verdict_looks[each];
        const char *word = text_lower(frame_arena(), bytes_of(verdict_name(each)));
        pen_printf(&stamps, look->face, " %s %s ", glyph(look->sign), word);
        pen_printf(&marks, look->role, " %s %s  ", glyph(look->sign), word);
        stamps.column++;
    }
}

static void draw_controls(Dialog *dialog, Rect area)
{
    Chooser *chooser = (Chooser *)dialog;
    Rect top = rect_cut_top(&area, ROWS);
    list_draw(&chooser->list, rect_cut_left(&top, NAMES_WIDTH), true, list_draw_text,
              chooser->names.items);
    rect_cut_left(&top, GAP);
    draw_sample(top);
    rect_cut_top(&area, 1);
    pager_draw(&chooser->message, area, false);
}

static void on_close(Dialog *dialog)
{
    Chooser *chooser = (Chooser *)dialog;
    show(&chooser->on_close);
    pager_free(&chooser->message);
}

void chooser_open(Console *console)
{
    static const DialogKind kind = {DIALOG_WIDTH, .undimmed = true, .key = on_key,
                                    .draw_controls = draw_controls, .free = on_close};
    Chooser *chooser = console_open_dialog(console, sizeof *chooser, &kind, "Theme", NULL);
    chooser->on_close = showing;
    chooser->names = themes_names(&chooser->dialog.arena);
    chooser->list.count = (int)chooser->names.len;
    for (size_t i = 0; i < chooser->names.len; i++)
        if (text_equal(chooser->names.items[i], console->theme))
            chooser->list.selected = (int)i;
    chooser->dialog.control_rows = ROWS + 1 + MESSAGE_ROWS;
    chooser->dialog.hints = "j k: Preview, Enter: Keep, Esc: Cancel";
    preview(chooser);
}
