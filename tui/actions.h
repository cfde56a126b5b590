/* The table of actions. Key dispatch, the footer, the help and the palette are all made from it. */
#pragma once

#include "tui/term/keys.h"

/* A key has one meaning. Actions that share one do that same thing to different objects, and the
 * first that exists at the moment gets it. */
typedef enum {
    ACT_CANCEL,
    ACT_TRY_HERE,
    ACT_CHECK,
    ACT_TRY,
    ACT_APPROVE,
    ACT_REVOKE,
    ACT_REJECT,
    ACT_REJECT_WITH_REASON,
    ACT_DISMISS,
    ACT_TAKE_BACK,
    ACT_UNDO_APPLY,
    ACT_COMMENT,
    ACT_RUN_TESTS,
    ACT_REVIEW_BRANCH,
    ACT_SEND_BACK,
    ACT_EXPLAIN,
    ACT_RELEASE,
    ACT_PROOF,
    ACT_LOAD_PRESET,
    ACT_NEXT_PAGE,
    ACT_PREVIOUS_PAGE,

    ACT_OPEN_PICTURE,
    ACT_OPEN_CHANGE,
    ACT_GO_TO_LINE,
    ACT_LEAVE_OUT,
    ACT_MARK_SEEN,
    ACT_FOLD,
    ACT_NEXT_HUNK,
    ACT_PREVIOUS_HUNK,
    ACT_NEXT_FILE,
    ACT_PREVIOUS_FILE,

    ACT_FOLDER,
    ACT_BLOCKS,
    ACT_GIVE_INPUT,
    ACT_GRANT,
    ACT_OPTIONS,
    ACT_PRESETS,
    ACT_EDIT_POLICY,
    ACT_COPY,
    ACT_SAVE,
    ACT_EDIT_OUTSIDE,
    ACT_NEXT_DRAFT,
    ACT_CLEAR,
    ACT_OPEN,
    ACT_UNDO,
    ACT_REDO,

    ACT_MARK,
    ACT_MARK_ALL,
    ACT_SEARCH,
    ACT_FILTER,
    ACT_SAME_BYTES,
    ACT_ERASE_SEARCH,
    ACT_LIFT,
    ACT_CHANGES,
    ACT_OPEN_ROW,
    ACT_REOPEN,
    ACT_CHECK_AGAIN,
    ACT_RULE_RECEIPTS,
    ACT_OVERVIEW,
    ACT_APPROVALS,
    ACT_REPORT,
    ACT_SHARE,

    ACT_ALLOW_HOST,
    ACT_START_AGENT,
    ACT_STOP_AGENT,

    ACT_PALETTE,
    ACT_FIND,
    ACT_FIND_NEXT,
    ACT_FIND_PREVIOUS,
    ACT_NEXT_PANE,
    ACT_PREVIOUS_PANE,
    ACT_ZOOM,
    ACT_EDIT,
    ACT_BACK,
    ACT_SHOW_CHECK,
    ACT_SHOW_QUEUE,
    ACT_SHOW_HISTORY,
    ACT_SHOW_RULES,
    ACT_SHOW_AGENTS,
    ACT_THEME,
    ACT_MOUSE,
    ACT_REPAINT,
    ACT_SUSPEND,
    ACT_HELP,
    ACT_QUIT,

    ACT_UP,
    ACT_DOWN,
    ACT_LEFT,
    ACT_RIGHT,
    ACT_PAGE_UP,
    ACT_PAGE_DOWN,
    ACT_HOME,
    ACT_END,
    ACT_TOP,
    ACT_BOTTOM,

    ACT_WORD_LEFT,
    ACT_WORD_RIGHT,
    ACT_ERASE_LEFT,
    ACT_ERASE_RIGHT,
    ACT_ERASE_WORD,
    ACT_ERASE_TO_END,
    ACT_INDENT,
    ACT_DEDENT,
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
