/* All that the command line prints. Any text may be untrusted: what a terminal would obey or hide
 * is spelled out, and on a terminal a long line is folded under its own margin, so that no text can
 * reach the left edge and pass for the program's own words. */
#pragma once

#include "engine/finding/remedies.h"

#include <jansson.h>

/* Shown only on a terminal, and not under NO_COLOR. */
typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARN,
    STYLE_BAD,
    STYLE_ADDED,
    STYLE_REMOVED
} TextStyle;

TextStyle output_verdict_style(Verdict verdict);

/* Adds to the current line. */
void output_text(TextStyle style, const char *format, ...) PRINTF_LIKE(2);

/* The same, and ends the line. */
void output_whole(TextStyle style, const char *format, ...) PRINTF_LIKE(2);

/* Adds spaces up to this column, counted from 0, and at least one. */
void output_pad(size_t column);

/* Adds the text, and then pads to this column. */
void output_cell(TextStyle style, const char *text, size_t column);

/* Adds prose, broken between words to fit 80 columns, and ends the line. Further lines start under
 * its first word. */
void output_prose(const char *format, ...) PRINTF_LIKE(1);

/* Adds text with its spaces and tabs as they are, and ends the line. If a terminal is too narrow,
 * the rest goes under its start, after `margin`. */
void output_exact(const char *margin, Bytes text);

/* The same in a style; and with no margin. */
void output_styled(TextStyle style, const char *margin, Bytes text);
void output_line(const char *format, ...) PRINTF_LIKE(1);

/* A label and its value: prose, or what gets copied, which is never broken between words. */
enum { FIELD_COLUMN = 10 };
void output_field(const char *label, const char *format, ...) PRINTF_LIKE(2);
void output_field_exact(const char *label, const char *format, ...) PRINTF_LIKE(2);

/* A line for a shell, under a field. Folded at a terminal, it can still be pasted. */
void output_command(const char *line);

/* A whole line for another program, byte for byte. Only a terminal gets it as output_styled would
 * print it. */
void output_data(TextStyle style, Bytes line);
bool output_is_terminal(void);

/* Each line of the text, as output_exact prints one with no margin. */
void output_lines(const char *text);

/* Adds a piece of one line, and leaves the line open. If a terminal is too narrow, it is broken
 * between words and goes on at column `indent`, which `margin` stands just before. */
void output_flowing(size_t indent, const char *margin, Bytes text);

/* Adds as much as fits the terminal, or all of it elsewhere, and ends the line. */
void output_clipped(const char *text);

void output_end_line(void);

/* One line. Takes over the caller's reference. */
void output_json(json_t *json);

/* "cagecheck: MESSAGE" on standard error, with secrets masked. */
void output_message(const char *format, ...) PRINTF_LIKE(1);

/* Fails if anything so far could not be written. A reader that went away sets no message. */
bool output_flush(Error *error);
