/* The grants that a receipt needs, as choices, and the next rehearsal with those that are ticked.
 */
#include "app/grants.h"
#include "app/try.h"
#include "tui/views/check/state.h"

enum { GRANTS_WIDTH = 76, MOST_ROWS = 8, MOST_CHOICES = 64 };

typedef struct {
    Dialog dialog;
    GrantList choices;
    bool ticked[MOST_CHOICES];
    ListView list;
} GrantsDialog;

GrantList check_view_needs_grants(const CheckView *view, Arena *arena)
{
    const Receipt *receipt = &view->review.record.receipt;
    GrantList needed = {0};
    if (!view->review.loaded || view->review.stale)
        return needed;
    if (receipt->kind == RECEIPT_REHEARSAL)
        return receipt->rehearsal->needed;
    if (!try_would_pass_with(arena, receipt, &(Strings){0}, &needed) || !needed.len)
        return (GrantList){0};
    VEC_EACH (package, &receipt->packages)
        grant_add(arena, &needed, (Grant){GRANT_WITH, *package});
    return needed;
}

static const char *folder_of(const CheckView *view, CheckSetup *setup, Error *error)
{
    RunOptions rehearsing = view->options;
    rehearsing.values[RUN_REHEARSE] = "on";
    bool is_set = options_setup(&rehearsing, setup, error);
    setup->options = &view->options;
    TryRequest request = {.policy = &setup->policy, setup->folders};
    return is_set ? try_start(&setup->arena, &request, error) : NULL;
}

/* They are tried here, so that a refusal leaves the receipt and the ticks as they are. */
static bool run_with(Console *console, GrantsDialog *dialog, bool saves, Error *error)
{
    CheckView *view = dialog->dialog.context;
    AUTO_SETUP CheckSetup setup = {0};
    GrantList given = {0}, settled, own = {0};
    for (size_t at = 0; at < dialog->choices.len; at++)
        if (dialog->ticked[at])
            VEC_PUSH(&dialog->dialog.arena, &given, dialog->choices.items[at]);
    if (!given.len)
        return error_set(error, "nothing is ticked; Space ticks a grant");
    const char *folder = folder_of(view, &setup, error);
    if (!review_is_as_asked(&view->review, error) || !folder ||
        !grants_settle(&setup.arena, &setup.policy, folder, &given, true, &settled, error))
        return false;
    VEC_EACH (grant, &settled)
        if (!grant->is_saved)
            VEC_PUSH(&setup.arena, &own, *grant);
    if (saves && !grants_save(folder, &own, error))
        return false;
    view->granting = given;
    check_view_try(console, view);
    view->granting = (GrantList){0};
    return true;
}

static DialogOutcome on_key(Dialog *base, Console *console, Key key)
{
    GrantsDialog *dialog = (GrantsDialog *)base;
    AUTO_ERROR Error error = {0};
    if (key == ' ')
        dialog->ticked[dialog->list.selected] ^= true;
    else if (key == K_PAGE_UP || key == K_PAGE_DOWN)
        dialog_scroll(base, key);
    else if (key != K_ENTER && key != K_CTRL('S'))
        list_move(&dialog->list, actions_for_widget(key));
    else if (run_with(console, dialog, key != K_ENTER, &error))
        return DIALOG_CLOSES;
    else
        console_show_error(console, &error);
    /* So that somebody who types on, unaware of the question, grants nothing. */
    return keys_is_printable(key) && !strchr(" jk", (int)key) ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void draw_choice(const void *context, int index, Pen *pen, Role role)
{
    const GrantsDialog *dialog = context;
    const Grant *grant = &dialog->choices.items[index];
    pen_printf(pen, role, "[%c] ", dialog->ticked[index] ? 'x' : ' ');
    pen_shortened(pen, list_role(role, grant->kind == GRANT_SEND ? ROLE_HELD : ROLE_STRONG),
                  grant_spell(frame_arena(), grant));
}

static void draw_choices(Dialog *base, Rect area)
{
    GrantsDialog *dialog = (GrantsDialog *)base;
    list_draw(&dialog->list, area, true, draw_choice, dialog);
}

static void add_choice(GrantsDialog *dialog, GrantKind kind, const char *value)
{
    if (dialog->choices.len < MOST_CHOICES)
        grant_add(&dialog->dialog.arena, &dialog->choices,
                  (Grant){kind, arena_strdup(&dialog->dialog.arena, value)});
}

/* With several hosts, a key is offered for each. */
static void add_choices(GrantsDialog *dialog, const GrantList *grants, const Strings *hosts)
{
    Arena *arena = &dialog->dialog.arena;
    VEC_EACH (grant, grants) {
        GrantedSecret secret = grant_secret(arena, grant->value);
        if (grant->is_saved)
            continue;
        if (grant->kind != GRANT_SECRET || secret.kind == SECRET_OF_FILE || secret.host ||
            hosts->len < 2)
            add_choice(dialog, grant->kind, grant->value);
        else
            VEC_EACH (host, hosts)
                add_choice(dialog, GRANT_SECRET, arena_printf(arena, "%s=%s", secret.name, *host));
    }
}

/* The body has each in full, since a row may be too narrow for a name. */
static void explain_choices(GrantsDialog *dialog, size_t had)
{
    enum { INDENT = 4 };
    Pager *body = &dialog->dialog.body;
    pager_lines(body, 0, ROLE_TEXT,
                had ? "It runs again with what you tick. It had the first ones last time."
                    : "It runs again with what you tick, for this one run.");
    VEC_EACH (grant, &dialog->choices) {
        pager_begin(body, INDENT, ROLE_STRONG, "%s", grant_spell(&dialog->dialog.arena, grant));
        pager_printf(body, grant->kind == GRANT_SEND ? ROLE_HELD : ROLE_MUTED, "  %s",
                     grant_meaning(grant));
    }
}

void check_view_offer_grants(Console *console, void *state)
{
    static const DialogKind kind = {GRANTS_WIDTH, .scroll_hint = "PgUp and PgDn scroll",
                                    .key = on_key, .draw_controls = draw_choices};
    CheckView *view = state;
    const Receipt *receipt = &view->review.record.receipt;
    GrantsDialog *dialog = console_open_dialog(console, sizeof *dialog, &kind, "Grants", view);
    GrantList needed = check_view_needs_grants(view, &dialog->dialog.arena);
    GrantList had =
        receipt->kind == RECEIPT_REHEARSAL ? receipt->rehearsal->grants : (GrantList){0};
    const GrantList *both[] = {&had, &needed};
    Strings hosts = {0};
    for (size_t at = 0; at < ARRAY_LEN(both); at++)
        VEC_EACH (grant, both[at])
            if (grant_is_for_host(grant))
                strings_add_once(&dialog->dialog.arena, &hosts, grant->value);
    add_choices(dialog, &had, &hosts);
    size_t had_count = dialog->choices.len;
    add_choices(dialog, &needed, &hosts);
    explain_choices(dialog, had_count);
    view->review.asking = true;
    dialog->list.count = (int)dialog->choices.len;
    dialog->dialog.control_rows = int_min(dialog->list.count, MOST_ROWS);
    dialog->dialog.decides = true;
    dialog->dialog.hints =
        "Space: Tick, Enter: Run again, Ctrl-S: Save for this folder, Esc: Cancel";
}
