#include "tui/term/keys.h"

#include "engine/base/text.h"

#include <ctype.h>
#include <curses.h>

enum { SEQUENCE_LIMIT = 16 };

/* Terminals often send other sequences than their terminfo entry lists, as tmux does for Home and
 * End, so the usual ones (without their Esc) are always understood. */
static const struct {
    Key key;
    int curses_code;
    const char *name;
    const char *sequences[5];
} named_keys[] = {
    {K_TAB, 0, "Tab"},
    {K_ENTER, KEY_ENTER, "Enter", {"OM"}},
    {K_ESCAPE, 0, "Esc"},
    {K_BACKSPACE, KEY_BACKSPACE, "Backspace"},
    {K_UP, KEY_UP, "Up", {"[A", "OA"}},
    {K_DOWN, KEY_DOWN, "Down", {"[B", "OB"}},
    {K_RIGHT, KEY_RIGHT, "Right", {"[C", "OC"}},
    {K_LEFT, KEY_LEFT, "Left", {"[D", "OD"}},
    {K_HOME, KEY_HOME, "Home", {"[H", "OH", "[1~", "[7~"}},
    {K_END, KEY_END, "End", {"[F", "OF", "[4~", "[8~"}},
    {K_PAGE_UP, KEY_PPAGE, "PgUp", {"[5~"}},
    {K_PAGE_DOWN, KEY_NPAGE, "PgDn", {"[6~"}},
    {K_CTRL_LEFT, 0, "Ctrl-Left", {"[1;5D", "[1;3D", "Od"}},
    {K_CTRL_RIGHT, 0, "Ctrl-Right", {"[1;5C", "[1;3C", "Oc"}},
    {K_CTRL_HOME, 0, "Ctrl-Home", {"[1;5H", "[7^"}},
    {K_CTRL_END, 0, "Ctrl-End", {"[1;5F", "[8^"}},
    {K_DELETE, KEY_DC, "Delete", {"[3~"}},
    {K_BACK_TAB, KEY_BTAB, "Shift-Tab", {"[Z"}},
    {K_F(1), KEY_F(1), "F1", {"OP", "[11~", "[[A", "[P"}},
    {K_F(2), KEY_F(2), "F2", {"OQ", "[12~", "[[B", "[Q"}},
    {K_F(3), KEY_F(3), "F3", {"OR", "[13~", "[[C"}},
    {K_F(4), KEY_F(4), "F4", {"OS", "[14~", "[[D", "[S"}},
    {K_F(5), KEY_F(5), "F5", {"[15~", "[[E"}},
    {K_F(6), KEY_F(6), "F6", {"[17~"}},
    {K_F(7), KEY_F(7), "F7", {"[18~"}},
    {K_F(8), KEY_F(8), "F8", {"[19~"}},
    {K_F(9), KEY_F(9), "F9", {"[20~"}},
    {K_F(10), KEY_F(10), "F10", {"[21~"}},
    {K_F(11), KEY_F(11), "F11", {"[23~"}},
    {K_F(12), KEY_F(12), "F12", {"[24~"}},
    {K_SHIFT_F1, KEY_F(13), "Shift-F1", {"[1;2P", "O2P", "O1;2P", "[11;2~"}},
    {K_SHIFT_F(5), KEY_F(17), "Shift-F5", {"[15;2~"}},
    {K_SHIFT_F(6), KEY_F(18), "Shift-F6", {"[17;2~"}},
    {K_SHIFT_F(7), KEY_F(19), "Shift-F7", {"[18;2~"}},
    {K_SHIFT_F(8), KEY_F(20), "Shift-F8", {"[19;2~"}},
    {K_PASTE_START, 0, "", {"[200~"}},
    {K_PASTE_END, 0, "", {"[201~"}},
};

static Key look_up(Bytes sequence)
{
    char text[SEQUENCE_LIMIT + 1] = {0};
    memcpy(text, sequence.data, sequence.size);
    for (size_t i = 0; i < ARRAY_LEN(named_keys); i++)
        for (const char *const *known = named_keys[i].sequences; *known; known++)
            if (text_equal(*known, text + 1))
                return named_keys[i].key;
    int code = key_defined(text);
    for (size_t i = 0; code > 0 && i < ARRAY_LEN(named_keys); i++)
        if (named_keys[i].curses_code == code)
            return named_keys[i].key;
    return K_UNKNOWN;
}

/* The shell's keys for words: read as Esc and a key, they would close a prompt and lose its text.
 * And the keys that decide, for a keyboard with no function keys. After any character that no
 * action has with Alt, Esc is a key of its own. */
static Key with_alt(char pressed)
{
    static const Key keys[] = {
        ['b'] = K_CTRL_LEFT, ['f'] = K_CTRL_RIGHT, [K_BACKSPACE] = K_CTRL('W'),
        ['6'] = K_F(6),      ['7'] = K_F(7),       ['8'] = K_F(8)};
    if (pressed && strchr("adgimnpstuwxz/+5", pressed))
        return K_ALT(pressed);
    return (unsigned char)pressed < ARRAY_LEN(keys) ? keys[(unsigned char)pressed] : K_NONE;
}

/* Esc [ < button ; column ; row, and M for a press. */
static KeyRead read_mouse(Bytes sequence)
{
    enum { BUTTON, COLUMN, ROW, FIELDS, LARGEST = 9999, WHEEL = 64 };
    int fields[FIELDS] = {0}, field = BUTTON;
    for (size_t at = 3; at + 1 < sequence.size && field < FIELDS; at++)
        if (!isdigit((unsigned char)sequence.data[at]))
            field++;
        else if (fields[field] < LARGEST)
            fields[field] = fields[field] * 10 + sequence.data[at] - '0';
    int button = field == ROW && sequence.data[sequence.size - 1] == 'M' ? fields[BUTTON] : -1;
    Key key = button == WHEEL ? K_WHEEL_UP : button == WHEEL + 1 ? K_WHEEL_DOWN : K_UNKNOWN;
    return (KeyRead){button ? key : K_CLICK, sequence.size, .x = fields[COLUMN] - 1,
                     fields[ROW] - 1};
}

static KeyRead read_escape(Bytes bytes)
{
    if (bytes.size > 1 && with_alt(bytes.data[1]))
        return (KeyRead){with_alt(bytes.data[1]), 2};
    if (bytes.size == 1 || (bytes.data[1] != '[' && bytes.data[1] != 'O'))
        return (KeyRead){K_ESCAPE, 1, .partial = bytes.size == 1};
    /* The Linux console's function keys have a second bracket. */
    size_t at = bytes.size > 2 && bytes.data[2] == '[' ? 3 : 2;
    while (at < bytes.size && at < SEQUENCE_LIMIT - 1 && bytes.data[at] >= '0' &&
           bytes.data[at] <= '?')
        at++;
    if (at == bytes.size)
        return (KeyRead){K_UNKNOWN, at, .partial = true};
    if (bytes.data[at] < '@' || bytes.data[at] > '~')
        return (KeyRead){K_UNKNOWN, at};
    if (bytes.data[2] == '<')
        return read_mouse((Bytes){bytes.data, at + 1});
    return (KeyRead){look_up((Bytes){bytes.data, at + 1}), at + 1};
}

KeyRead keys_read(Bytes bytes)
{
    unsigned char first = (unsigned char)bytes.data[0];
    if (first == K_ESCAPE)
        return read_escape(bytes);
    if (first == '\n' || first == '\b')
        return (KeyRead){first == '\n' ? K_ENTER : K_BACKSPACE, 1};
    if (!first)
        return (KeyRead){K_UNKNOWN, 1};
    Key key;
    size_t size = text_next(bytes, &key);
    if (key >= 0)
        return (KeyRead){key, size};
    size_t promised = 1U + (first >= 0xc2) + (first >= 0xe0) + (first >= 0xf0);
    return (KeyRead){K_BYTE, 1, .partial = bytes.size < promised};
}

bool keys_is_printable(Key key)
{
    return key >= ' ' && key != K_BACKSPACE && key < K_UP;
}

const char *keys_name(Arena *arena, Key key)
{
    for (size_t i = 0; i < ARRAY_LEN(named_keys); i++)
        if (named_keys[i].key == key)
            return named_keys[i].name;
    if (key == ' ')
        return "Space";
    if (key > K_ALT_BASE)
        return arena_printf(arena, "Alt-%c", toupper(key - K_ALT_BASE));
    return key < ' ' ? arena_printf(arena, "Ctrl-%c", key + '@') : arena_printf(arena, "%c", key);
}
