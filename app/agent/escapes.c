#include "app/agent/escapes.h"

#include "engine/base/pattern.h"

#include <ctype.h>
#include <sys/param.h>

#define TERMINATOR "\033\\"

enum { BEL = 0x07, CAN = 0x18, SUB = 0x1a, ESC = 0x1b, DEL = 0x7f };

/* The controls of 8 bits. Each stands for ESC and the byte 0x40 below it, alone or in UTF-8. */
enum { C1_FIRST = 0x80, C1_DCS = 0x90, C1_ST = 0x9c, C1_OSC = 0x9d, C1_LAST = 0x9f };
enum { C1_ABOVE = 0x40, C1_LEAD = 0xc2 };

enum { OSC_CLIPBOARD = 52, OSC_ITERM = 1337, OSC_KITTY_CLIPBOARD = 5522 };
enum { OSC_TOO_LONG = 100000 }; /* a terminal's counter may wrap round to any of those */

/* What may follow ESC. */
static Pattern safe_escape = {
    /* Asking for a size, and keeping and restoring the title. Its report would read the screen. */
    "^(?:\\[(?:14|16|18|22|23)[;t]"
    /* Titles, colours, links, the pointer, text sizes, notifications and prompt marks. Not 7, the
     * working folder: a new tab's shell would start in the clone, and its prompt run git there. */
    "|](?:0|1|2|4|8|10|11|12|17|19|22|66|99|104|110|111|112|117|119|133)(?:[;t]|$)|]777;notify;"
    /* After 9, a number other than 4 for progress is a command of ConEmu's. */
    "|]9;(?:4;|(?!\\d))"
    /* Asking for a setting or a capability. tmux or screen may hand any other device string on. */
    "|P\\$q.{0,2}$|P\\+q[[:xdigit:];]+$"
    "|[6789=>DEHMNOcgno|}~]$|[-()*+./#].$)"};

/* Of the other controls, printing hands bytes on unread, and a checksum reads the screen. */
static bool is_safe(const char *text, size_t size)
{
    char last = text[size - 1];
    if (*text == '[' && last != 't')
        return last != 'i' && !(last == 'y' && strchr(text, '*'));
    return pattern_finds(&safe_escape, (Bytes){text, size});
}

/* A terminal that does not read UTF-8 takes the end of a character such as U+201D for the start of
 * a command, so a terminator comes before any number there. */
static void emit(OutputFilter *filter, unsigned char byte, Buf *out)
{
    bool is_plain = byte >= ' ' && byte < DEL;
    if (filter->follows_pipe ? is_plain : filter->may_have_begun && isdigit(byte))
        buf_add_text(out, TERMINATOR);
    filter->follows_pipe &= !is_plain && byte != ESC;
    filter->may_have_begun &= !is_plain;
    filter->may_have_begun |= byte == C1_OSC;
    buf_add_char(out, (char)byte);
}

static void hold(OutputFilter *filter, unsigned char byte)
{
    if (filter->size < LONGEST_ESCAPE)
        filter->held[filter->size] = (char)byte;
    filter->size += filter->size <= LONGEST_ESCAPE;
}

static void finish(OutputFilter *filter, const char *end, Buf *out)
{
    filter->state = ESCAPE_NONE;
    if (filter->size > LONGEST_ESCAPE)
        return;
    filter->held[filter->size] = '\0';
    if (!is_safe(filter->held, filter->size))
        return;
    emit(filter, ESC, out);
    for (size_t at = 0; at < filter->size; at++)
        emit(filter, (unsigned char)filter->held[at], out);
    buf_add_text(out, end);
}

/* A line's end cancels a string too, so that a stray byte hides no more than that. */
static void take_control(OutputFilter *filter, unsigned char byte, Buf *out)
{
    bool in_string = filter->state == ESCAPE_STRING;
    if (in_string && (byte == ESC || byte == BEL))
        finish(filter, byte == BEL && filter->held[0] == ']' ? "\a" : TERMINATOR, out);
    else if (byte == CAN || byte == SUB || (in_string && byte == '\n'))
        filter->state = ESCAPE_NONE;
    if (byte == ESC) {
        filter->state = ESCAPE_BEGUN;
        filter->size = 0;
    } else if (!in_string || byte == '\n') {
        emit(filter, byte, out);
    }
}

static void take(OutputFilter *filter, unsigned char byte, Buf *out)
{
    if (byte < ' ') {
        take_control(filter, byte, out);
    } else if (filter->state == ESCAPE_STRING) {
        hold(filter, byte);
    } else if (filter->state == ESCAPE_NONE || byte >= DEL) {
        filter->state = ESCAPE_NONE;
        emit(filter, byte, out);
    } else {
        hold(filter, byte);
        if (filter->size == 1 && strchr("[]PX^_k", byte))
            filter->state = byte == '[' ? ESCAPE_CONTROL : ESCAPE_STRING;
        else if (byte >= (filter->state == ESCAPE_CONTROL ? '@' : '0'))
            finish(filter, "", out);
    }
}

/* Follows UTF-8, and says whether the byte is a control of 8 bits and no part of a character. One
 * that is spelled with more bytes than it needs is a control too. */
static bool is_c1(OutputFilter *filter, unsigned char byte)
{
    bool in_range = byte >= C1_FIRST && byte <= C1_LAST;
    bool continues = filter->continuations && (byte & 0xc0) == 0x80 &&
                     !(in_range && (filter->last == C1_LEAD || filter->last == 0xe0)) &&
                     !(filter->last == 0xf0 && byte < 0x90);
    if (continues)
        filter->continuations--;
    else
        filter->continuations =
            byte > 0xf4 ? 0 : (byte >= C1_LEAD) + (byte >= 0xe0) + (byte >= 0xf0);
    filter->last = byte;
    return in_range && !continues;
}

void escapes_filter_output(OutputFilter *filter, Bytes written, Buf *out)
{
    for (size_t at = 0; at < written.size; at++) {
        unsigned char byte = (unsigned char)written.data[at];
        bool lead_waits = filter->last == C1_LEAD;
        if (!is_c1(filter, byte)) {
            if (lead_waits)
                take(filter, C1_LEAD, out);
            if (byte != C1_LEAD)
                take(filter, byte, out);
        } else if (byte == C1_DCS || byte == C1_ST || byte == C1_OSC) {
            take(filter, ESC, out);
            take(filter, byte - C1_ABOVE, out);
        }
    }
}

/* Returns whether the agent gets this byte. A reply is one word of ASCII. */
static bool take_key(KeyFilter *filter, unsigned char byte)
{
    unsigned number = filter->number;
    if (filter->state == REPLY_PRIVATE && byte > ' ' && byte < DEL)
        return false;
    if (byte == C1_OSC || (filter->state == REPLY_ESCAPE && byte == ']'))
        *filter = (KeyFilter){REPLY_NUMBER};
    else if (filter->state == REPLY_NUMBER && isdigit(byte))
        filter->number = MIN(10 * number + byte - '0', OSC_TOO_LONG);
    else if (filter->state == REPLY_NUMBER && byte == ';' &&
             (number == OSC_CLIPBOARD || number == OSC_KITTY_CLIPBOARD || number == OSC_ITERM ||
              number == OSC_TOO_LONG))
        filter->state = REPLY_PRIVATE;
    else
        filter->state = byte == ESC ? REPLY_ESCAPE : REPLY_NONE;
    return true;
}

size_t escapes_filter_keys(KeyFilter *filter, char *keys, size_t size)
{
    size_t kept = 0;
    for (size_t at = 0; at < size; at++)
        if (take_key(filter, (unsigned char)keys[at]))
            keys[kept++] = keys[at];
    return kept;
}

/* Terminals pass over most controls inside an escape, and some over any high byte after ESC. A bare
 * control of 8 bits, which no terminal obeys in UTF-8, would often turn up in an archive. */
static bool cancels(PipeFilter *filter, unsigned char byte)
{
    const uint64_t for_tmux = 0x1b50746d7578, six_bytes = 0xffffffffffff; /* ESC P t m u x */
    bool opens = byte == C1_OSC && (filter->last == C1_LEAD || !filter->is_binary);
    filter->last = byte;
    filter->is_binary |= !byte;
    filter->has_escapes |= opens || byte == ESC;
    if (byte == ESC || (byte >= '@' && byte < DEL))
        filter->letters = filter->letters << 8 | byte;
    bool passed_over = byte < ' '
                           ? byte != ESC && byte != CAN && byte != SUB
                           : byte == DEL || (byte > DEL && filter->command.state == REPLY_ESCAPE);
    if (opens || !passed_over)
        take_key(&filter->command, byte == C1_OSC && !opens ? ' ' : byte);
    if (filter->command.state != REPLY_PRIVATE &&
        !(byte == ';' && (filter->letters & six_bytes) == for_tmux))
        return false;
    filter->command = (KeyFilter){0};
    filter->letters = 0;
    return true;
}

bool escapes_filter_pipe(PipeFilter *filter, char *bytes, size_t size)
{
    bool any = false;
    for (size_t at = 0; at < size; at++)
        if (cancels(filter, (unsigned char)bytes[at])) {
            bytes[at] = CAN;
            any = true;
        }
    return any;
}
