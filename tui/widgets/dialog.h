/* A box over the view that takes the keys until it is answered or dismissed. Each kind (confirm,
 * prompt, menu, help) is a struct that starts with a Dialog. Open it, then fill `body`. */
#pragma once

#include "tui/term/input.h"
#include "tui/view.h"
#include "tui/widgets/pager.h"

typedef struct Dialog Dialog;

typedef enum { DIALOG_STAYS, DIALOG_CLOSES } DialogOutcome;

enum { DIALOG_WIDTH = 68 };

/* Only `width` and `key` are required. Esc closes every dialog before it gets there. */
typedef struct {
    int width;
    bool undimmed;           /* the view behind it keeps its colours */
    const char *scroll_hint; /* where Up and Down do not scroll the body */

    DialogOutcome (*key)(Dialog *dialog, Console *console, Key key);

    /* Without it, a paste dismisses the dialog and goes to the editor. */
    DialogOutcome (*paste)(Dialog *dialog, Console *console, const InputEvent *paste);

    void (*draw_controls)(Dialog *dialog, Rect area);
    void (*free)(Dialog *dialog);

    /* As a view's, for a dialog that waits for more than the user. Both or neither. */
    Wait (*wait)(Dialog *dialog);
    bool (*wake)(Dialog *dialog);
} DialogKind;

struct Dialog {
    const DialogKind *kind;
    Arena arena; /* for whatever lasts as long as it does */
    const char *title;
    const char *hints; /* for the footer, as in "Enter: Run, Esc: Cancel" */
    Pager body;
    int width;        /* 0 for its kind's */
    int control_rows; /* under the body */
    bool decides;     /* it takes no key that came before it was drawn */
    void *context;    /* for the callback */

    /* Called after Esc, to go back to the dialog that led here. It may be NULL. */
    void (*dismissed)(Console *console, void *context);
};

void dialog_draw(Dialog *dialog, Rect screen);

/* Scrolls the body if this is a moving key. */
void dialog_scroll(Dialog *dialog, Key key);

/* Accepts NULL. */
void dialog_free(Dialog *dialog);
