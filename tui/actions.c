#include "tui/actions.h"

const ActionRow action_rows[ACT_COUNT] = {
#define ACT(name, group, ...) {GROUP_##group, __VA_ARGS__},
#include "tui/actions.def"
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
