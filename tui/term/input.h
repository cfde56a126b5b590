/* Tells pastes from keys. It reads no descriptor and no clock: the loop feeds it both.
 *
 * Between paste markers everything is text. Without them, bytes that arrive with no pause form a
 * burst: keys at either edge of a burst are keys, and the text between them is a paste. */
#pragma once

#include "engine/base/buf.h"
#include "tui/term/keys.h"

typedef enum {
    INPUT_KEY,
    INPUT_PASTE,
    INPUT_TOO_LARGE, /* a paste past INPUT_LIMIT, which was dropped whole */
} InputKind;

enum { INPUT_LIMIT = 9 * 1024 * 1024 };

typedef struct {
    InputKind kind;
    Key key;
    Bytes text;    /* a paste, with each lone CR made the LF that it stood for */
    bool marked;   /* the terminal vouched for it; otherwise it may be a script's quick typing */
    bool doubtful; /* a key that may as well be a piece of a paste without markers */
    bool early;    /* set by the loop: it came before what it would act on was drawn */
    int x, y;      /* of the mouse */
} InputEvent;

/* What a lone letter would do now, which says whether it must wait to be told from a paste. */
typedef enum { LETTERS_WAIT, LETTERS_COMMAND, LETTERS_TYPE } Letters;

/* `Input input = {0}` is ready. */
typedef struct {
    Letters letters;   /* set by the loop */
    bool marks_pastes; /* the terminal was seen to */
    Buf pending, paste;
    size_t taken; /* how much of `pending` has become events */
    int64_t fed_at, escape_at;
    size_t loose; /* its characters outside paste markers, counted up to 2 */
    bool overflowed;

    /* What spares each key of a burst a look through the rest of it. */
    size_t marker_at;      /* of the next paste marker in `pending`, or its size; if past `taken` */
    size_t textless_until; /* there is no text from `taken` up to here */
} Input;

void input_feed(Input *input, Bytes bytes, int64_t now_ms);

/* Milliseconds until input_next may have an event, or -1 if nothing is pending. */
int input_wait_ms(const Input *input, int64_t now_ms);

/* The event's text is valid until the next call. */
bool input_next(Input *input, int64_t now_ms, InputEvent *event);

void input_free(Input *input);
