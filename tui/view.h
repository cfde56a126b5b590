/* A view is one screen of the console. To add one, define its View and list it in console.c. */
#pragma once

#include "app/record.h"
#include "tui/actions.h"
#include "tui/term/draw.h"

typedef struct Console Console;

/* What an action does in one view, at this moment. `state` is that view's. */
typedef struct {
    Act act;
    bool applies; /* if not, it leaves the footer and its keys pass on */

    /* One of these: the second serves several actions, and the third needs no view. */
    void (*run)(Console *console, void *state);
    void (*run_act)(void *state, Act act);
    void (*run_anywhere)(Console *console);

    const Refusal *refusal; /* why it cannot run, which the footer then says; or NULL */
    const char *label;      /* for the footer, in place of the action's own; "" for none */
} Handler;

typedef struct {
    Handler of[ACT_COUNT];
    bool belongs[ACT_COUNT]; /* to the view at all, whether or not it applies */
} Offers;

/* A row that applies takes the place of any earlier one for its action. */
void offers_add(Offers *offers, const Handler *rows, size_t count);

/* What wakes a view besides the user. -1 is no descriptor, and no timer. */
typedef struct {
    int fd, timeout_ms;
} Wait;

typedef struct {
    const char *name;
    Act shown_by;
    void (*offer)(void *state, Offers *offers);

    /* The state comes zeroed, and is closed even if it could not be opened. `open` may be NULL. */
    size_t size;
    bool (*open)(Console *console, void *state, Error *error);
    void (*close)(void *state);
    void (*draw)(void *state, Rect area);

    /* An action of GROUP_MOVE or GROUP_TYPE, for the pane that has the focus. */
    void (*move)(void *state, Act act);

    /* The rest may be NULL. While `typing`, printable keys and Enter go to `type`. */
    bool (*typing)(void *state);
    void (*type)(void *state, Key key);

    /* A paste goes to the view that is typing, or else shows the first view that takes them. */
    void (*paste)(Console *console, void *state, Bytes text);

    /* Shows the next match in the pane that has the focus, if there is one. */
    bool (*find)(void *state, const char *text, bool backwards);

    /* Catches up with Console.changes before each key and frame, while it is shown and no dialog is
     * open. `entered` says that another view was shown before. */
    void (*refresh)(Console *console, void *state, bool entered);

    /* Does the slow work that it put off so that a key's frame came first, and says whether there
     * was any. It is called after each frame and before each key, while it is shown. What a key can
     * do without is for a step at a time, `at_rest`. */
    bool (*finish)(void *state, bool at_rest);

    /* The receipt that a decision would be about, or NULL. */
    const Record *(*subject)(void *state);

    /* Asked before every sleep, shown or not. `wake` says whether the screen needs drawing. */
    Wait (*wait)(void *state);
    bool (*wake)(Console *console, void *state);
} View;

extern const View check_view, queue_view, history_view, rules_view, agents_view;

/* Shows the Check view with the receipt, its code, its file and its inputs, as one step that undo
 * takes back. It copies what it needs, and goes on to ACT_CHECK_AGAIN or ACT_GIVE_INPUT. An erased
 * receipt gives only a notice. */
void check_view_reopen(Console *console, const Record *record, Act act);

/* The same with other code in place of the receipt's. It is not checked until the user says so. */
void check_view_suggest(Console *console, const Record *record, Bytes code);

/* Shows the Queue or History at the row of this position, with no search. */
void browser_show(Console *console, const View *view, int64_t position);

/* Shows History with just the receipts that this rule blocked or held. */
void history_view_show_rule(Console *console, RuleId rule);
