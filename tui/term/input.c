#include "tui/term/input.h"
#include "engine/base/line.h"

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

enum {
    MARKER_SIZE = sizeof PASTE_END - 1,
    KEY_PAUSE_MS = 10,       /* after one key: is it the start of a paste? */
    BURST_PAUSE_MS = 30,     /* after more, or after Esc */
    UNFINISHED_MS = 1000,    /* for the rest of a sequence, or for an end marker */
    TYPED_LIMIT = 256,       /* a longer stretch of text is a paste, whatever is in it */
    REPEATED_KEY_LIMIT = 32, /* how many presses of a held key a slow link may bunch */
};

static Bytes unread(const Input *input)
{
    return line_skip(buf_bytes(&input->pending), input->taken);
}

/* The marker's offset, or the size if it is absent. */
static size_t find_marker(Bytes bytes, const char *marker)
{
    const char *found = memmem(bytes.data, bytes.size, marker, MARKER_SIZE);
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

static size_t find_either_marker(Bytes bytes)
{
    size_t at = 0;
    while (at < bytes.size &&
           !(bytes.data[at] == K_ESCAPE && (line_starts(line_skip(bytes, at), PASTE_START) ||
                                            line_starts(line_skip(bytes, at), PASTE_END))))
        at++;
    return at;
}

static bool paste_is_open(Bytes bytes)
{
    for (size_t start; (start = find_marker(bytes, PASTE_START)) < bytes.size;) {
        bytes = line_skip(bytes, start);
        size_t end = find_marker(bytes, PASTE_END);
        if (end == bytes.size)
            return true;
        bytes = line_skip(bytes, end);
    }
    return false;
}

static bool ends_inside_key(Bytes bytes)
{
    enum { LONGEST_KEY = 8 };
    for (size_t back = 1; back <= bytes.size && back <= LONGEST_KEY; back++) {
        KeyRead read = keys_read(line_skip(bytes, bytes.size - back));
        if (read.partial && read.key != K_ESCAPE)
            return true;
    }
    return false;
}

static int pause_needed(const Input *input)
{
    Bytes bytes = unread(input);
    if (input->overflowed || ends_inside_key(bytes) || paste_is_open(bytes))
        return UNFINISHED_MS;
    KeyRead first = keys_read(bytes);
    return first.size == bytes.size && !first.partial ? KEY_PAUSE_MS : BURST_PAUSE_MS;
}

void input_feed(Input *input, Bytes bytes, int64_t now_ms)
{
    /* The Esc that was just given out as a key was the first byte of a split sequence. */
    if (input->escape_at && now_ms - input->escape_at < UNFINISHED_MS && bytes.size &&
        bytes.data[0] == '[')
        buf_add_char(&input->pending, K_ESCAPE);
    input->escape_at = 0;
    input->marker_at = input->textless_until = 0;
    input->fed_at = now_ms;
    input->overflowed = input->overflowed || input->pending.size + bytes.size > INPUT_LIMIT;
    if (!input->overflowed)
        buf_add(&input->pending, bytes.data, bytes.size);
}

static bool only_edits(Key key)
{
    return key == K_BACKSPACE || (key >= K_UP && key <= K_DELETE);
}

/* It opens no question that the rest of a paste could answer, and does not hand that to a shell. */
static bool only_shows(Key key)
{
    return (key >= K_BACK_TAB && key <= K_F(5)) || key == K_SHIFT_F(5) || key == K_F(9) ||
           key == K_F(11);
}

/* Such a key means the same whatever follows it, or only moves and is unlikely to start a paste. */
static bool needs_no_pause(const Input *input)
{
    KeyRead first = keys_read(unread(input));
    if (first.size != input->pending.size || first.partial)
        return false;
    if (!keys_is_printable(first.key) || input->letters == LETTERS_WAIT)
        return only_edits(first.key) || only_shows(first.key);
    return input->letters == LETTERS_TYPE ||
           strchr(input->marks_pastes ? "jk]}hlbfgG[{- " : "jk]}", *input->pending.data);
}

int input_wait_ms(const Input *input, int64_t now_ms)
{
    if (!input->pending.size && !input->overflowed)
        return -1;
    if (input->taken || (!input->overflowed && needs_no_pause(input)))
        return 0;
    /* Looking through a long paste after each of its reads would take quadratic time. */
    int64_t quiet = now_ms - input->fed_at;
    int64_t left = (quiet < KEY_PAUSE_MS ? KEY_PAUSE_MS : pause_needed(input)) - quiet;
    return left > 0 ? (int)left : 0;
}

static bool is_text(Key key)
{
    return keys_is_printable(key) || key == K_TAB || key == K_ENTER || key == K_BYTE;
}

/* A terminal's raw output, when it is pasted, has sequences that name no key. */
static bool is_loose(Key key)
{
    return is_text(key) || key == K_UNKNOWN;
}

/* A start marker within the burst counts for much: a paste may have held it, and an end marker. */
static size_t count_loose(Bytes burst)
{
    size_t count = 0;
    bool marked = false;
    for (size_t at = 0; at < burst.size && count < 2;) {
        KeyRead read = keys_read(line_skip(burst, at));
        marked = read.key == K_PASTE_START || (marked && read.key != K_PASTE_END);
        count += at && read.key == K_PASTE_START ? 2 : !marked && is_loose(read.key);
        at += read.size;
    }
    return count;
}

/* A held Tab, j or k. These only ever move, so a paste of them can do no harm. */
static bool is_bunched_movement(Bytes text)
{
    if (text.size > REPEATED_KEY_LIMIT)
        return false;
    for (size_t at = 0; at < text.size; at++)
        if (!strchr("\tjk", text.data[at]))
            return false;
    return true;
}

/* How many bytes of the burst are a paste without markers; 0 if it starts with a key. */
static size_t unmarked_size(Input *input)
{
    Bytes burst = {unread(input).data, input->marker_at - input->taken};
    KeyRead first = keys_read(unread(input));
    if (!is_loose(first.key) || input->taken < input->textless_until)
        return 0;
    size_t run = 0, stretch = 0; /* the end of the unbroken text, and of the last text */
    bool line_ended = false, many_lines = false;
    Key interruption = K_NONE;
    for (size_t at = 0; at < burst.size;) {
        KeyRead read = keys_read(line_skip(burst, at));
        at += read.size;
        if (is_text(read.key)) {
            many_lines = many_lines || line_ended;
            line_ended = line_ended || (read.key == K_ENTER && at > 1);
            stretch = at;
            run = interruption ? run : at;
        } else if (!interruption && read.key != K_UNKNOWN) {
            interruption = read.key;
        }
    }
    if (!stretch)
        input->textless_until = input->marker_at;
    if (many_lines || stretch > TYPED_LIMIT)
        return stretch;
    if (run <= first.size || is_bunched_movement((Bytes){burst.data, run}))
        return 0;
    return only_edits(interruption) ? run : stretch;
}

/* The last end marker counts, so that one inside the text cannot turn the rest into keys. With
 * none, keys at the very end are those of a user who has waited for the paste long enough. */
static size_t marked_size(Bytes bytes)
{
    size_t end = find_marker(bytes, PASTE_END);
    if (end == bytes.size) {
        size_t size = 0;
        for (size_t at = 0; at < bytes.size;) {
            KeyRead read = keys_read(line_skip(bytes, at));
            at += read.size;
            size = is_text(read.key) ? at : size;
        }
        return size;
    }
    size_t next_paste = end + find_marker(line_skip(bytes, end), PASTE_START);
    for (;;) {
        size_t from = end + MARKER_SIZE;
        size_t later = from + find_marker(line_skip(bytes, from), PASTE_END);
        if (later >= next_paste)
            return end;
        end = later;
    }
}

static InputEvent paste_event(Input *input, Bytes text, bool marked)
{
    Buf *paste = &input->paste;
    buf_resize(paste, 0);
    buf_add(paste, text.data, text.size);
    for (size_t at = 0; at < paste->size; at++)
        if (paste->data[at] == '\r' && paste->data[at + 1] != '\n')
            paste->data[at] = '\n';
    return (InputEvent){INPUT_PASTE, .text = buf_bytes(paste), .marked = marked};
}

static InputEvent take_event(Input *input, int64_t now_ms)
{
    Bytes bytes = unread(input);
    KeyRead first = keys_read(bytes);
    if (first.key == K_PASTE_START) {
        bytes = line_skip(bytes, MARKER_SIZE);
        input->marks_pastes = true;
        size_t size = marked_size(bytes);
        bool closed = find_marker(bytes, PASTE_END) < bytes.size;
        input->taken += MARKER_SIZE + size + (closed ? MARKER_SIZE : 0);
        return paste_event(input, (Bytes){bytes.data, size}, true);
    }
    if (input->marker_at <= input->taken)
        input->marker_at = input->taken + find_either_marker(bytes);
    /* The late tail of a paste whose end marker had been given up on. */
    size_t end = input->marker_at - input->taken;
    if (line_starts(line_skip(bytes, end), PASTE_END)) {
        input->taken += end + MARKER_SIZE;
        return paste_event(input, (Bytes){bytes.data, end}, true);
    }
    size_t size = unmarked_size(input);
    input->taken += size ? size : first.size;
    if (size)
        return paste_event(input, (Bytes){bytes.data, size}, false);
    if (first.key == K_ESCAPE && first.partial)
        input->escape_at = now_ms;
    /* With Alt, a key is Esc and a character. */
    bool with_alt = bytes.data[0] == K_ESCAPE && first.size == 2;
    return (InputEvent){INPUT_KEY, first.key,
                        .doubtful = with_alt || input->loose > is_loose(first.key), .x = first.x,
                        first.y};
}

bool input_next(Input *input, int64_t now_ms, InputEvent *event)
{
    if (input_wait_ms(input, now_ms) != 0)
        return false;
    if (!input->taken)
        input->loose = count_loose(unread(input));
    *event = input->overflowed ? (InputEvent){INPUT_TOO_LARGE} : take_event(input, now_ms);
    if (input->overflowed || input->taken == input->pending.size) {
        buf_free(&input->pending);
        input->taken = 0;
        input->overflowed = false;
    }
    return true;
}

void input_free(Input *input)
{
    buf_free(&input->pending);
    buf_free(&input->paste);
}
