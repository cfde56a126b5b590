#include "tui/actions.h"

/* The letters a, A, r and R once decided, so they
 * stay unused. */
const ActionRow action_rows[ACT_COUNT] = {
    [ACT_CANCEL] = {GROUP_REVIEW, {K_ESCAPE, K_CTRL('C'), 'x'}, "Cancel the check", "Cancel", 9},
    [ACT_TRY_HERE] = {GROUP_REVIEW, {K_F(5), 'c'}, "Run it: with --in, as a rehearsal", "Try", 9},
    [ACT_TRY] = {GROUP_REVIEW,
                 {K_SHIFT_F(5), K_ALT('t'), 'T'},
                 "Try it: rehearse it in the folder",
                 "Try",
                 8},
    [ACT_CHECK] = {GROUP_REVIEW, {K_F(5), 'c'}, "Scan the code and run it in the cage", "Check", 9},
    [ACT_APPROVE] =
        {GROUP_REVIEW, {K_F(6)}, "Approve the checked code", "Approve", 9, .decides = true},
    [ACT_REVOKE] = {GROUP_REVIEW, {K_F(7)}, "Revoke its approval", "Revoke", 8, .decides = true},
    [ACT_REJECT] = {GROUP_REVIEW, {K_F(7)}, "Reject it", "Reject", 8, .decides = true},
    [ACT_REJECT_WITH_REASON] = {GROUP_REVIEW, {K_F(8)}, "Reject it with a reason", .decides = true},
    [ACT_DISMISS] = {GROUP_REVIEW,
                     {K_ALT('d'), K_SHIFT_F(8)},
                     "Dismiss it, undecided",
                     "Dismiss",
                     6,
                     .decides = true},
    [ACT_TAKE_BACK] = {GROUP_REVIEW,
                       {K_SHIFT_F(7), K_ALT('z')},
                       "Take back its rejection",
                       "Take back",
                       7,
                       .decides = true},
    [ACT_UNDO_APPLY] = {GROUP_REVIEW,
                        {K_SHIFT_F(6), K_ALT('u')},
                        "Undo what was applied",
                        "Undo apply",
                        8,
                        .decides = true},
    [ACT_COMMENT] = {GROUP_REVIEW, {'#'}, "Comment on the line, for the model", "Comment", 3},
    [ACT_SEND_BACK] = {GROUP_REVIEW, {'>'}, "Send the comments and findings back", "Send back", 7},
    [ACT_RUN_TESTS] = {GROUP_REVIEW, {'!'}, "Run the branch's tests in a cage", "Tests", 7},
    [ACT_REVIEW_BRANCH] = {GROUP_REVIEW, {K_ALT('g')}, "Review a branch, or uncommitted work"},
    [ACT_EXPLAIN] =
        {GROUP_REVIEW, {K_SHIFT_F1, 'm'}, "Ask a model to explain the receipt", "Explain", 3},
    [ACT_RELEASE] =
        {GROUP_REVIEW, {K_CTRL('\\'), 'w'}, "Write the approved code to a file", "Release", 7},
    [ACT_PROOF] =
        {GROUP_REVIEW, {K_CTRL('^'), 'v'}, "Verify, replay, release or forget", "Proof", 0},
    [ACT_LOAD_PRESET] = {GROUP_REVIEW, {K_ENTER}, "In the presets: load one", "Load", 6},
    [ACT_NEXT_PAGE] = {GROUP_REVIEW, {K_F(9), 'p'}, "Next page of the receipt", "Page", 3},
    [ACT_PREVIOUS_PAGE] = {GROUP_REVIEW, {K_CTRL('P'), 'P'}, "Previous page of the receipt"},

    [ACT_OPEN_PICTURE] = {GROUP_CHANGES, {K_ENTER, 'I'}, "Open the picture", "Picture", 7},
    [ACT_OPEN_CHANGE] = {GROUP_CHANGES, {K_ENTER}, "Open the change or the group", "Open", 6},
    [ACT_GO_TO_LINE] = {GROUP_CHANGES, {K_ENTER, '@'}, "Go to its line of code", "Line", 2},
    [ACT_LEAVE_OUT] =
        {GROUP_CHANGES, {' '}, "Leave the change out, or put it back", "Leave out", 7},
    [ACT_MARK_SEEN] = {GROUP_CHANGES, {'M'}, "Mark a branch's file as seen, or not", "Seen", 7},
    [ACT_FOLD] = {GROUP_CHANGES, {'-'}, "Fold or unfold the group", "Fold", 3},
    [ACT_NEXT_HUNK] = {GROUP_CHANGES, {']'}, "Next hunk", "Hunk", 4},
    [ACT_PREVIOUS_HUNK] = {GROUP_CHANGES, {'['}, "Previous hunk"},
    [ACT_NEXT_FILE] = {GROUP_CHANGES, {'}'}, "Next file", "File", 4},
    [ACT_PREVIOUS_FILE] = {GROUP_CHANGES, {'{'}, "Previous file"},

    [ACT_FOLDER] =
        {GROUP_SNIPPET, {K_ALT('w'), 'W'}, "Change the folder to rehearse in", "Folder", 3},
    [ACT_BLOCKS] =
        {GROUP_SNIPPET, {K_ALT('a'), 'B'}, "The answer's blocks: see and pick", "Blocks", 6},
    [ACT_GIVE_INPUT] =
        {GROUP_SNIPPET, {K_ALT('i'), '<'}, "Give it arguments, input or files", "Input", 4},
    [ACT_GRANT] =
        {GROUP_SNIPPET, {K_ALT('+'), '+'}, "Grant a host, key or file that it needs", "Grant", 9},
    [ACT_PRESETS] = {GROUP_SNIPPET, {K_ALT('s'), 'S'}, "Show the presets, and back", "Presets", 1},
    [ACT_OPTIONS] =
        {GROUP_SNIPPET, {K_CTRL('X'), 'O'}, "Inputs, limits and other run options", "Options", 4},
    [ACT_EDIT_POLICY] =
        {GROUP_SNIPPET, {K_CTRL('B'), 'E'}, "After a block: edit the policy", "Policy", 2},
    [ACT_COPY] =
        {GROUP_SNIPPET, {K_CTRL('Y'), 'y'}, "Copy it, or the findings as a prompt", "Copy", 2},
    [ACT_SAVE] = {GROUP_SNIPPET, {K_CTRL('S'), 's'}, "Save it to a file", "Save", 0},
    [ACT_EDIT_OUTSIDE] =
        {GROUP_SNIPPET, {K_CTRL('G'), 'V'}, "Edit it in $VISUAL or $EDITOR", "Editor", 0},
    [ACT_NEXT_DRAFT] = {GROUP_SNIPPET, {K_CTRL(']'), 'D'}, "Show another console's last draft"},
    [ACT_CLEAR] = {GROUP_SNIPPET, {K_CTRL('N'), 'n'}, "Clear it for a new one", "New", 2},
    [ACT_OPEN] = {GROUP_SNIPPET, {K_CTRL('O'), 'o'}, "Open a file", "Open", 1},
    [ACT_UNDO] = {GROUP_SNIPPET, {K_CTRL('U'), K_CTRL('_'), 'u'}, "Undo", "Undo", 1},
    [ACT_REDO] = {GROUP_SNIPPET, {K_CTRL('R'), 'U'}, "Redo"},

    [ACT_MARK] = {GROUP_LIST, {' '}, "Mark it, to reject several at once", "Mark", 6},
    [ACT_MARK_ALL] = {GROUP_LIST, {'*'}, "Mark all"},
    [ACT_SEARCH] =
        {GROUP_LIST, {K_ALT('/'), '/'}, "Search names, code, findings and output", "Search", 7},
    [ACT_FILTER] = {GROUP_LIST, {'F'}, "Filter by verdict, rule, day and more", "Filter", 7},
    [ACT_SAME_BYTES] =
        {GROUP_LIST, {'='}, "Every check and decision of these bytes", "Same bytes", 1},
    [ACT_ERASE_SEARCH] = {GROUP_LIST, {K_CTRL('U')}, "Undo what was typed of a search"},
    [ACT_LIFT] = {GROUP_LIST, {K_ESCAPE}, "Lift the search, and then the filters", "Clear", 7},
    [ACT_CHANGES] =
        {GROUP_LIST, {K_CTRL('V'), 'd'}, "Changes since the last version, or source", "Diff", 6},
    [ACT_OPEN_ROW] = {GROUP_LIST, {K_ENTER}, "Open what the row stands for", "Open", 6},
    [ACT_REOPEN] = {GROUP_LIST, {K_CTRL('O'), K_ENTER, 'e'}, "Open it in the editor", "Edit", 4},
    [ACT_CHECK_AGAIN] = {GROUP_LIST, {K_F(5), 'c'}, "Check it again", "Recheck", 3},
    [ACT_RULE_RECEIPTS] =
        {GROUP_LIST, {K_ENTER}, "Show what this rule blocked or held", "Its receipts", 6},
    [ACT_OVERVIEW] = {GROUP_LIST, {'H'}, "Show the overview", "Overview", 5},
    [ACT_APPROVALS] = {GROUP_LIST, {'Y'}, "List the approvals that stand", "Approvals", 4},
    [ACT_REPORT] = {GROUP_LIST, {'X'}, "Write a report", "Report", 1},
    [ACT_SHARE] = {GROUP_LIST, {'&'}, "Share the repository's approvals", "Share", 1},

    [ACT_ALLOW_HOST] =
        {GROUP_AGENTS, {K_ALT('+'), '+'}, "Allow the host that it was refused", "Allow", 9},
    [ACT_START_AGENT] = {GROUP_AGENTS, {'N'}, "Start an agent in a cage", "Start", 7},
    [ACT_STOP_AGENT] = {GROUP_AGENTS, {'Q'}, "Stop the agent", "Stop", 4},

    [ACT_PALETTE] =
        {GROUP_CONSOLE, {K_ALT('x'), ':'}, "Choose a command by its name", "Commands", 6},
    [ACT_FIND] = {GROUP_CONSOLE, {K_ALT('/'), '/'}, "Find text in this pane", "Find", 2},
    [ACT_FIND_NEXT] = {GROUP_CONSOLE, {K_ALT('n'), '.'}, "Find the next"},
    [ACT_FIND_PREVIOUS] = {GROUP_CONSOLE, {K_ALT('p'), ','}, "Find the previous"},
    [ACT_NEXT_PANE] = {GROUP_CONSOLE, {K_TAB}, "Next pane", "Pane", 5},
    [ACT_PREVIOUS_PANE] = {GROUP_CONSOLE, {K_BACK_TAB}, "Previous pane"},
    [ACT_ZOOM] =
        {GROUP_CONSOLE, {K_CTRL('F'), 'z'}, "Fill the screen with it, and back", "Zoom", 2},
    [ACT_EDIT] = {GROUP_CONSOLE, {K_ESCAPE, 'i', 'e'}, "Back to the editor"},
    [ACT_BACK] = {GROUP_CONSOLE, {K_ESCAPE}, "Back to the list; there, drop the marks"},
    [ACT_SHOW_CHECK] = {GROUP_CONSOLE, {K_F(2), '1'}, "Show the Check view"},
    [ACT_THEME] = {GROUP_CONSOLE, {K_F(12), 't'}, "Choose a theme", "Theme", 0},
    [ACT_MOUSE] = {GROUP_CONSOLE, {K_ALT('m')}, "Turn the mouse on or off"},
    [ACT_SHOW_QUEUE] = {GROUP_CONSOLE, {K_F(3), '2'}, "Show the Queue"},
    [ACT_SHOW_HISTORY] = {GROUP_CONSOLE, {K_F(4), '3'}, "Show History"},
    [ACT_SHOW_RULES] = {GROUP_CONSOLE, {K_F(11), '4'}, "Show the Rules"},
    [ACT_SHOW_AGENTS] = {GROUP_CONSOLE, {K_ALT('5'), '5'}, "Show the Agents"},
    [ACT_REPAINT] = {GROUP_CONSOLE, {K_CTRL('L'), 'L'}, "Draw it afresh", .in_dialogs = true},
    [ACT_SUSPEND] = {GROUP_CONSOLE, {K_CTRL('Z'), 'Z'}, "Suspend", .in_dialogs = true},
    [ACT_HELP] = {GROUP_CONSOLE, {K_F(1), '?'}, "Show these keys", "Help", 8},
    [ACT_QUIT] = {GROUP_CONSOLE, {K_F(10), K_CTRL('C'), K_CTRL('Q'), 'q'}, "Quit", "Quit", 7, true},

    [ACT_UP] = {GROUP_MOVE, {K_UP, 'k'}, "Up"},
    [ACT_DOWN] = {GROUP_MOVE, {K_DOWN, 'j'}, "Down"},
    [ACT_LEFT] = {GROUP_MOVE, {K_LEFT, 'h'}, "Left; in the receipt, previous page"},
    [ACT_RIGHT] = {GROUP_MOVE, {K_RIGHT, 'l'}, "Right; in the receipt, next page"},
    [ACT_PAGE_UP] = {GROUP_MOVE, {K_PAGE_UP, 'b'}, "A screen up"},
    [ACT_PAGE_DOWN] = {GROUP_MOVE, {K_PAGE_DOWN, 'f'}, "A screen down"},
    [ACT_HOME] = {GROUP_MOVE, {K_HOME, K_CTRL('A')}, "Start of the line or list"},
    [ACT_END] = {GROUP_MOVE, {K_END, K_CTRL('E')}, "End of the line or list"},
    [ACT_TOP] = {GROUP_MOVE, {K_CTRL_HOME, 'g'}, "Top"},
    [ACT_BOTTOM] = {GROUP_MOVE, {K_CTRL_END, 'G'}, "Bottom"},

    [ACT_WORD_LEFT] = {GROUP_TYPE, {K_CTRL_LEFT}, "A word left"},
    [ACT_WORD_RIGHT] = {GROUP_TYPE, {K_CTRL_RIGHT}, "A word right"},
    [ACT_ERASE_LEFT] = {GROUP_TYPE, {K_BACKSPACE}, "Erase to the left"},
    [ACT_ERASE_RIGHT] = {GROUP_TYPE, {K_DELETE}, "Erase to the right"},
    [ACT_ERASE_WORD] = {GROUP_TYPE, {K_CTRL('W')}, "Erase a word"},
    [ACT_ERASE_TO_END] = {GROUP_TYPE, {K_CTRL('K')}, "Erase to the end of the line"},
    [ACT_INDENT] = {GROUP_TYPE, {K_CTRL('T')}, "Indent the line"},
    [ACT_DEDENT] = {GROUP_TYPE, {K_CTRL('D')}, "Unindent the line"},
};

const char *actions_group_name(ActionGroup group)
{
    static const char *const names[] = {
        [GROUP_REVIEW] = "Review", [GROUP_CHANGES] = "Changes", [GROUP_SNIPPET] = "Snippet",
        [GROUP_LIST] = "List",     [GROUP_AGENTS] = "Agents",   [GROUP_CONSOLE] = "Console",
        [GROUP_MOVE] = "Moving",   [GROUP_TYPE] = "Typing"};
    return names[group];
}

bool actions_has_key(Act act, Key key)
{
    for (size_t i = 0; i < ACTION_KEYS && action_rows[act].keys[i]; i++)
        if (action_rows[act].keys[i] == key)
            return true;
    return false;
}

Key actions_shown_key(Act act, bool typing)
{
    for (size_t i = 0; !typing && act != ACT_TRY_HERE && i < ACTION_KEYS; i++)
        if (keys_is_printable(action_rows[act].keys[i]))
            return action_rows[act].keys[i];
    return action_rows[act].keys[0];
}

const char *actions_key_name(Arena *arena, Act act, bool typing)
{
    return keys_name(arena, actions_shown_key(act, typing));
}

Act actions_for_widget(Key key)
{
    for (Act act = 0; act < ACT_COUNT; act++)
        if (action_rows[act].group >= GROUP_MOVE && actions_has_key(act, key))
            return act;
    return ACT_NONE;
}
