/* A shell command line as its simple commands, with bash's quoting taken off. Keywords are left as
 * words, since every branch counts as taken. Nothing is run, and only braces are expanded. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/error.h"
#include "engine/base/vec.h"

/* What only the shell can know stands between these two bytes: a variable's name, or nothing. */
#define GAP_OPEN "\001"
#define GAP_CLOSE "\002"
#define GAP GAP_OPEN GAP_CLOSE

bool shell_has_gap(const char *text);

/* With each gap as ${NAME}, for a message. */
const char *shell_spell(Arena *arena, const char *text);

enum { SHELL_MOST_DEPTH = 32 };

typedef struct ShellScript ShellScript;

typedef struct {
    const char *text;          /* for a substitution, as it was written */
    const ShellScript *script; /* of a substitution, or NULL */
    bool quoted;
} ShellPart;

typedef VEC(ShellPart) ShellWord;
typedef VEC(ShellWord) ShellWords;

typedef enum {
    REDIRECT_READ,
    REDIRECT_TEXT, /* a here-document or a here-string */
    REDIRECT_WRITE,
    REDIRECT_APPEND,
    REDIRECT_COPY, /* of a descriptor */
} RedirectKind;

typedef struct {
    RedirectKind kind;
    int fd;
    ShellWord word;
} ShellRedirect;

typedef struct {
    ShellWords words;
    ShellWords unexpanded; /* as a shell without brace expansion takes them */
    bool has_braces;
    VEC(ShellRedirect *) redirects;
    const ShellScript *group; /* what stood in parentheses, or NULL */
    bool pipes;               /* into the next command */
    bool is_data;    /* its words are only expanded: a pattern, a list, a test or arithmetic */
    size_t keywords; /* how many of its first words are those, or a function's name */
    int line;
} ShellCommand;

struct ShellScript {
    VEC(ShellCommand) commands;
};

/* NULL if a quote or bracket is left open, or it is too long or too deep. */
const ShellScript *shell_parse(Arena *arena, const char *text, Error *error);

/* Appends what the backslash escape at `text` means in $'...', and returns what follows it. */
const char *shell_unescape(Buf *out, const char *text);
