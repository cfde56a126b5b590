#include "tui/widgets/prompt.h"

#include "engine/base/text.h"
#include "tui/text/complete.h"
#include "tui/text/words.h"
#include "tui/widgets/field.h"

enum { LINE_LIMIT = 4096, COMPLAINT_ROWS = 2, MOST_COMPLAINT_ROWS = 6, SHOWN_NAMES = 40 };

typedef struct {
    Dialog dialog;
    const char *label;
    PromptAnswered *answered;
    PromptKind kind;
    Strings suggestions;
    Document line;
    Pager complaint;
} Prompt;

static DialogOutcome submit(Prompt *prompt, Console *console)
{
    AUTO_ERROR Error error = {0};
    if (prompt->kind == PROMPT_FILE && !prompt->line.text.size)
        error_set(&error, "type the path of a file, or press Esc");
    else if (prompt->answered(console, prompt->dialog.context, buf_text(&prompt->line.text),
                              &error))
        return DIALOG_CLOSES;
    pager_sentence(&prompt->complaint, ROLE_ERROR, error_word(&error, console_terms));
    int rows = pager_rows(&prompt->complaint, DIALOG_WIDTH - 4);
    prompt->dialog.control_rows = 1 + int_clamp(rows, COMPLAINT_ROWS, MOST_COMPLAINT_ROWS);
    return DIALOG_STAYS;
}

static DialogOutcome refuse_more(Prompt *prompt)
{
    pager_printf(&prompt->complaint, ROLE_ERROR, "This line holds at most %d bytes.", LINE_LIMIT);
    return DIALOG_STAYS;
}

static bool takes_paths(const Prompt *prompt)
{
    return prompt->kind == PROMPT_FILE || prompt->kind == PROMPT_PATH ||
           prompt->kind == PROMPT_PATHS;
}

static void complete(Prompt *prompt)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error open_quote = {0};
    AUTO_BUF Buf more = {0};
    const char *typed = buf_text(&prompt->line.text);
    Strings words = {0}, names = {0};
    if (prompt->kind == PROMPT_PATHS) {
        /* The added letter stands in a word of its own if the last one has ended. */
        if (!words_split(&arena, arena_printf(&arena, "%sx", typed), &words, &open_quote))
            return;
        const char *last = words.items[words.len - 1];
        typed = arena_copy(&arena, last, strlen(last) - 1);
    }
    const char *rest = complete_path(&arena, places_find(&arena).home, typed, &names);
    if (*rest && prompt->kind == PROMPT_PATHS)
        words_add(&more, rest);
    else
        buf_add_text(&more, rest);
    if (prompt->line.text.size + more.size <= LINE_LIMIT)
        document_replace(&prompt->line, prompt->line.text.size, 0, buf_bytes(&more));
    for (size_t i = 0; names.len > 1 && i < names.len && i < SHOWN_NAMES; i++)
        pager_printf(&prompt->complaint, ROLE_MUTED, "%s  ", names.items[i]);
}

/* After the last, the line is empty again. */
static void suggest_next(Prompt *prompt)
{
    const Buf *typed = &prompt->line.text;
    const char *next = typed->size ? NULL : prompt->suggestions.items[0];
    VEC_EACH (each, &prompt->suggestions)
        if (text_equal(*each, buf_text(typed)))
            next = each + 1 < prompt->suggestions.items + prompt->suggestions.len ? each[1] : "";
    if (next)
        document_replace(&prompt->line, 0, typed->size, bytes_of(next));
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    Prompt *prompt = (Prompt *)dialog;
    pager_free(&prompt->complaint);
    if (key == K_ENTER)
        return submit(prompt, console);
    if (key == K_TAB && takes_paths(prompt))
        complete(prompt);
    else if (key == K_TAB && prompt->suggestions.len)
        suggest_next(prompt);
    else if (key == K_UP || key == K_DOWN || key == K_PAGE_UP || key == K_PAGE_DOWN)
        dialog_scroll(dialog, key);
    else if (!field_press(&prompt->line, key, LINE_LIMIT))
        return refuse_more(prompt);
    return DIALOG_STAYS;
}

static DialogOutcome on_paste(Dialog *dialog, Console *console, const InputEvent *paste)
{
    Prompt *prompt = (Prompt *)dialog;
    Bytes text = paste->text;
    pager_free(&prompt->complaint);
    while (text.size && strchr("\r\n", text.data[text.size - 1]))
        text.size--;
    AUTO_BUF Buf escaped = {0};
    if (prompt->kind == PROMPT_LINES && paste->marked)
        words_escape_lines(&escaped, text);
    if (prompt->line.text.size + escaped.size > LINE_LIMIT)
        return refuse_more(prompt);
    if (escaped.size)
        document_replace(&prompt->line, prompt->line.cursor, 0, buf_bytes(&escaped));
    else if (!field_paste(&prompt->line, text, prompt->kind == PROMPT_LINES ? "\\n" : " ",
                          LINE_LIMIT))
        return refuse_more(prompt);
    return field_is_entered(paste) ? submit(prompt, console) : DIALOG_STAYS;
}

static void draw_line(Dialog *dialog, Rect area)
{
    Prompt *prompt = (Prompt *)dialog;
    Rect field = rect_cut_top(&area, 1);
    Pen pen = pen_at(rect_cut_left(&field, cell_width(bytes_of(prompt->label)) + 2), 0);
    pen_printf(&pen, ROLE_KEY, "%s:", prompt->label);

    pen = field_draw(&prompt->line, field, ROLE_TEXT, true);
    pen_fill(&pen, ROLE_BORDER, "_");
    pager_draw(&prompt->complaint, rect_inset(area, -1, 0), false);
}

static void release(Dialog *dialog)
{
    Prompt *prompt = (Prompt *)dialog;
    document_free(&prompt->line);
    pager_free(&prompt->complaint);
}

Dialog *prompt_open(Console *console, const char *title, const char *label, const char *verb,
                    PromptAnswered *answered, void *context)
{
    static const DialogKind kind = {DIALOG_WIDTH, .key = on_key, on_paste, draw_line, release};
    Prompt *prompt = console_open_dialog(console, sizeof *prompt, &kind, title, context);
    prompt->label = label;
    prompt->answered = answered;
    prompt->dialog.control_rows = 1 + COMPLAINT_ROWS;
    prompt->dialog.hints = arena_printf(&prompt->dialog.arena, "Enter: %s, Esc: Cancel", verb);
    return &prompt->dialog;
}

void prompt_suggest(Dialog *dialog, const char *hint, Strings answers)
{
    ((Prompt *)dialog)->suggestions = answers;
    dialog->hints = arena_printf(&dialog->arena, "%s, Tab: %s", dialog->hints, hint);
}

void prompt_prepare(Dialog *dialog, PromptKind kind, const char *text)
{
    Prompt *prompt = (Prompt *)dialog;
    prompt->kind = kind;
    document_replace(&prompt->line, 0, 0, bytes_of(text));
    if (takes_paths(prompt))
        prompt_suggest(dialog, "Complete", (Strings){0});
}
