/* What a terminal's bytes mean, one key at a time. */
#pragma once

#include "engine/base/arena.h"

/* A character's code point, or one of the names below. Those lie past Unicode's end, so no
 * character can be taken for one, as U+0103 is for ncurses' KEY_UP. */
typedef int32_t Key;

#define K_CTRL(letter) ((letter)&0x1f)
#define K_F(number) (K_F1 - 1 + (number))
#define K_SHIFT_F(number) (K_SHIFT_F1 - 1 + (number))
#define K_ALT(character) (K_ALT_BASE + (character))

enum {
    K_NONE = 0,
    K_TAB = '\t',
    K_ENTER = '\r',
    K_ESCAPE = 0x1b,
    K_BACKSPACE = 0x7f,
    K_UP = 0x110000,
    K_DOWN,
    K_LEFT,
    K_RIGHT,
    K_HOME,
    K_END,
    K_PAGE_UP,
    K_PAGE_DOWN,
    K_CTRL_LEFT,
    K_CTRL_RIGHT,
    K_CTRL_HOME,
    K_CTRL_END,
    K_DELETE,
    K_BACK_TAB,
    K_F1,
    K_F12 = K_F1 + 11,
    K_SHIFT_F1,
    K_SHIFT_F8 = K_SHIFT_F1 + 7,
    K_CLICK, /* of the mouse's first button */
    K_WHEEL_UP,
    K_WHEEL_DOWN,
    K_PASTE_START,
    K_PASTE_END,
    K_UNKNOWN, /* an escape sequence that names no key here */
    K_BYTE,    /* a byte that is not UTF-8 */
    K_ALT_BASE,
};

typedef struct {
    Key key;
    size_t size;
    bool partial; /* the bytes end where more of this key could follow */
    int x, y;     /* the cell that the mouse was on */
} KeyRead;

/* Reads the first key of non-empty bytes. */
KeyRead keys_read(Bytes bytes);

bool keys_is_printable(Key key);

/* As the footer and the help spell it: "F5", "Ctrl-U", "q". */
const char *keys_name(Arena *arena, Key key);
