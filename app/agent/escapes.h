/* What may cross between an agent and the user's terminal. A terminal's escapes can read and set
 * the clipboard, move files and run commands, and each terminal adds its own. So only those that
 * draw, or that ask what the terminal can draw, get through. Each filter starts as all zero, and
 * gives the same result however the stream is cut. */
#pragma once

#include "engine/base/buf.h"

#include <stdint.h>

typedef enum { ESCAPE_NONE, ESCAPE_BEGUN, ESCAPE_CONTROL, ESCAPE_STRING } EscapeState;

enum { LONGEST_ESCAPE = 4096 };

typedef struct {
    EscapeState state;
    char held[LONGEST_ESCAPE + 1]; /* what follows its ESC, until it is whole */
    size_t size;                   /* more than LONGEST_ESCAPE if it did not fit */
    unsigned char last;            /* byte that the agent wrote */
    int continuations;             /* that its UTF-8 character still lacks */
    bool follows_pipe;   /* set by the caller: other output may have left an escape open */
    bool may_have_begun; /* to a terminal of 8 bits, a command has just begun */
} OutputFilter;

/* Appends what the terminal may be sent. That never ends inside an escape. */
void escapes_filter_output(OutputFilter *filter, Bytes written, Buf *out);

typedef struct {
    enum { REPLY_NONE, REPLY_ESCAPE, REPLY_NUMBER, REPLY_PRIVATE } state;
    unsigned number;
} KeyFilter;

/* Empties the terminal's replies about the clipboard, whoever asked. No key is held back. Works in
 * place, and returns the new size. */
size_t escapes_filter_keys(KeyFilter *filter, char *keys, size_t size);

typedef struct {
    KeyFilter command;
    uint64_t letters; /* the last ones, with each ESC among them */
    unsigned char last;
    bool is_binary, has_escapes;
} PipeFilter;

/* For a pipe, which may lead to the terminal, as through `tee`, or may carry an archive. So only a
 * command for the clipboard, or one that is wrapped for tmux, is touched: its semicolon becomes a
 * CAN, which cancels it. Works in place, and returns whether there was any. */
bool escapes_filter_pipe(PipeFilter *filter, char *bytes, size_t size);
