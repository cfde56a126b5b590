/* The table of actions. Key dispatch, the footer, the help and the palette are all made from it. */
#pragma once

#include "tui/term/keys.h"

typedef enum {
#define ACT(name, ...) ACT_##name,
#include "tui/actions.def"
#undef ACT
    ACT_COUNT,
    ACT_NONE = ACT_COUNT
} Act;

/* The help's sections. The last two belong to whichever widget has the focus. */
typedef enum {
    GROUP_REVIEW,
    GROUP_CHANGES,
    GROUP_SNIPPET,
    GROUP_LIST,
    GROUP_AGENTS,
    GROUP_CONSOLE,
    GROUP_MOVE,
    GROUP_TYPE
} ActionGroup;

enum { ACTION_KEYS = 4 };

typedef struct {
    ActionGroup group;
    Key keys[ACTION_KEYS];
    const char *help;
    const char *label; /* for the footer; NULL to stay out of it */
    int priority;      /* a narrow footer drops the lowest first */
    bool in_dialogs;   /* its keys other than letters work while a dialog is open */

    /* It counts only if pressed after its receipt was drawn. Typing can hit none of its keys. */
    bool decides;
} ActionRow;

extern const ActionRow action_rows[ACT_COUNT];

const char *actions_group_name(ActionGroup group);
bool actions_has_key(Act act, Key key);

/* The key to advertise: the letter, or while letters are being typed, the first other key. */
Key actions_shown_key(Act act, bool typing);

/* Its name. */
const char *actions_key_name(Arena *arena, Act act, bool typing);

/* The action of GROUP_MOVE or GROUP_TYPE that has this key, or ACT_NONE, which widgets ignore. */
Act actions_for_widget(Key key);
