/* Runs any action that the current view has now, chosen by a few of its words. */
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "tui/commands.h"
#include "tui/dispatch.h"
#include "tui/widgets/field.h"
#include "tui/widgets/list.h"

#include <strings.h>

enum { ROWS = 10, NAME_WIDTH = 11, KEY_WIDTH = 9, LONGEST_QUERY = 100 };

typedef struct {
    Act act;
    const char *name, *key;
    const char *refused; /* why, or NULL */
} PaletteRow;

typedef VEC(PaletteRow) PaletteRows;

typedef struct {
    Dialog dialog;
    PaletteRows entries;
    const PaletteRow *matches[ACT_COUNT];
    ListView list;
    Document query;
    bool early;
} Palette;

static bool has_words(const PaletteRow *entry, const Strings *words)
{
    VEC_EACH (word, words)
        if (!strcasestr(entry->name, *word) && !strcasestr(action_rows[entry->act].help, *word) &&
            strcasecmp(entry->key, *word) != 0)
            return false;
    return true;
}

/* What can run comes before what is refused, and a name that is being typed before both. */
static int rank(const PaletteRow *entry, const Buf *query)
{
    bool named = query->size && strncasecmp(entry->name, query->data, query->size) == 0;
    return 2 * !named + (entry->refused != NULL);
}

static void narrow(Palette *palette)
{
    enum { RANKS = 4 };
    AUTO_ARENA Arena arena = {0};
    Strings words = text_split(&arena, buf_bytes(&palette->query.text), ' ');
    palette->list = (ListView){.height = ROWS};
    for (int wanted = 0; wanted < RANKS; wanted++)
        VEC_EACH (entry, &palette->entries)
            if (rank(entry, &palette->query.text) == wanted && has_words(entry, &words))
                palette->matches[palette->list.count++] = entry;
}

/* What was refused when the palette covered the screen stays so, whatever has come since. */
static DialogOutcome choose(const Palette *palette, Console *console)
{
    if (!palette->list.count)
        return DIALOG_STAYS;
    const PaletteRow *entry = palette->matches[palette->list.selected];
    if (entry->refused)
        console_notify(console, ROLE_ERROR, "%s", entry->refused);
    else if (!dispatch_action(console, entry->act,
                              &(InputEvent){.doubtful = true, .early = palette->early}))
        console_notify(console, ROLE_ERROR, "that command no longer applies");
    return DIALOG_CLOSES;
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    Palette *palette = (Palette *)dialog;
    Document *query = &palette->query;
    uint64_t before = query->revision;
    if (key == K_ENTER)
        return choose(palette, console);
    if (key == K_UP || key == K_DOWN || key == K_PAGE_UP || key == K_PAGE_DOWN)
        list_move(&palette->list, actions_for_widget(key));
    else
        (void)field_press(query, key, LONGEST_QUERY);
    if (query->revision != before)
        narrow(palette);
    return DIALOG_STAYS;
}

static DialogOutcome on_paste(Dialog *dialog, Console *console, const InputEvent *paste)
{
    Palette *palette = (Palette *)dialog;
    Bytes text = {paste->text.data, paste->text.size - line_ends(paste->text, "\n")};
    bool fits = field_paste(&palette->query, text, " ", LONGEST_QUERY);
    if (!fits)
        console_notify(console, ROLE_ERROR, "nothing was pasted: that is too long for a command");
    narrow(palette);
    return fits && field_is_entered(paste) ? choose(palette, console) : DIALOG_STAYS;
}

static void draw_entry(const void *context, int index, Pen *pen, Role role)
{
    const PaletteRow *entry = ((const Palette *)context)->matches[index];
    list_cell(pen, list_role(role, entry->refused ? ROLE_DISABLED : ROLE_STRONG), NAME_WIDTH,
              entry->name);
    list_cell(pen, list_role(role, entry->refused ? ROLE_DISABLED : ROLE_TEXT),
              pen_room(pen) - KEY_WIDTH - 1,
              entry->refused ? entry->refused : action_rows[entry->act].help);
    pen_text(pen, list_role(role, ROLE_KEY), entry->key);
}

static void draw(Dialog *dialog, Rect area)
{
    Palette *palette = (Palette *)dialog;
    Rect field = rect_cut_top(&area, 1);
    Pen pen = pen_at(rect_cut_right(&field, KEY_WIDTH + 1), 0);
    pen_printf(&pen, ROLE_MUTED, " %d of %d",
               int_min(palette->list.selected + 1, palette->list.count), palette->list.count);
    pen = pen_at(rect_cut_left(&field, 2), 0);
    pen_text(&pen, ROLE_KEY, ":");
    pen = field_draw(&palette->query, field, ROLE_TEXT, true);
    pen_fill(&pen, ROLE_BORDER, "_");
    list_draw(&palette->list, area, true, draw_entry, palette);
    if (!palette->list.count)
        draw_centred(area, ROLE_MUTED, "No command of this view has those words.");
}

static void release(Dialog *dialog)
{
    document_free(&((Palette *)dialog)->query);
}

void palette_open(Console *console)
{
    static const DialogKind kind = {DIALOG_WIDTH + 8, .key = on_key, on_paste, draw, release};
    Arena arena = {0};
    PaletteRows entries = {0};
    const Offers offers = dispatch_offers(console);
    for (Act act = 0; act < ACT_COUNT; act++) {
        const Refusal *refusal = offers.of[act].refusal;
        const OpenView *shown = dispatch_view_shown_by(console, act);
        if (act == ACT_PALETTE || (!offers.of[act].applies && !shown))
            continue;
        const char *name = shown ? shown->view->name : offers.of[act].label;
        VEC_PUSH(&arena, &entries,
                 (PaletteRow){act, text_or_empty(name ? name : action_rows[act].label),
                              actions_key_name(&arena, act, console_is_typing(console)),
                              refusal ? arena_strdup(&arena, refusal->reason) : NULL});
    }
    Palette *palette = console_open_dialog(console, sizeof *palette, &kind, "Commands", NULL);
    palette->dialog.arena = arena;
    palette->dialog.control_rows = 1 + ROWS;
    palette->dialog.hints = "Enter: Run, Esc: Cancel";
    palette->entries = entries;
    palette->early = console->key_is_early;
    narrow(palette);
}
