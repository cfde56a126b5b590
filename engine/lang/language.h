/* What the rest of the program may ask of a programming language. A language is a folder here that
 * defines one Language, and a row in language.c. */
#pragma once

#include "engine/base/pattern.h"
#include "engine/finding/finding.h"
#include "engine/policy/secrets/secrets.h"

typedef struct Language Language;
typedef struct ChatAnswer ChatAnswer;

typedef struct {
    const Language *language; /* one that is judged */
    Bytes bytes;              /* the program */
    Bytes text;         /* as its interpreter reads it: UTF-8, no byte order mark, \n line ends */
    const char *coding; /* what a coding line names, if that is not UTF-8; else NULL */
    bool coding_hides;  /* under that coding an editor would show other code than is run */
    Strings steps;      /* what intake did, a short sentence each; empty if nothing */
    ChatAnswer *answer; /* that it was taken from, or NULL */
} Source;

/* A language's own tree with its arena, so that it can be handed on. `{0}` holds none. */
typedef struct {
    Arena arena;
    void *tree;
} Parsed;

#define AUTO_PARSED CLEANUP(parsed_free)

/* Leaves it holding none. */
void parsed_free(Parsed *parsed);

typedef enum {
    SPAN_KEYWORD,
    SPAN_NAME,
    SPAN_DEFINITION, /* the name of a function or a class, where it is defined */
    SPAN_NUMBER,
    SPAN_STRING, /* code inside a string has spans of its own; an unclosed string counts */
    SPAN_COMMENT,
    SPAN_OPERATOR, /* brackets and punctuation too */
    SPAN_ERROR,    /* characters that the language has no use for */
} CodeSpanKind;

typedef struct {
    size_t start, end; /* byte offsets; `end` is past the last byte */
    CodeSpanKind kind;
} CodeSpan;

typedef VEC(CodeSpan) CodeSpans;

/* What one logical line says, however it is laid out. */
typedef struct {
    int first_line, last_line;
    Bytes words; /* its tokens, without comments, spacing, the kind of quotes or trailing commas */
} LogicalLine;

typedef VEC(LogicalLine) LogicalLines;

typedef struct {
    const char *module; /* dotted, after a dot for each level of a relative import */
    const char *member; /* of `from module import member`, "*" too; or NULL */
    int line;
    bool any_member; /* the rest of its name is known only at run time */
} ModuleImport;

typedef struct {
    VEC(ModuleImport) list;
    Strings exported; /* what an import of "*" gets */
    Strings folders;  /* its strings that could name a folder */
    bool extends_path;
} ModuleImports;

typedef struct Feeds Feeds;

/* Lists are parted by spaces. Each function takes any bytes, however broken, and gives its results
 * in order and in the arena. */
struct Language {
    const char *endings;   /* of its files' names, in lower case */
    Pattern *interpreters; /* their programs' names, without folders */
    const char *labels;    /* of its fences in an answer, where intake does not know them */
    const char *runners;   /* programs whose `run` takes a script of it */
    Pattern *texts;        /* as mask_script takes it, where it has no masks of its own */

    /* Whether code in it gets a verdict. Only then does it have what follows; one with `texts`
     * lacks the two for secrets. */
    bool judged;

    /* Where code, comments and literals lie. No span is empty, none overlap, and a string may cross
     * lines. Only white space and line continuations lie between them. */
    CodeSpans (*spans)(Arena *arena, Bytes text);
    LogicalLines (*logical_lines)(Arena *arena, Bytes text);
    ModuleImports (*imports)(Arena *arena, Bytes text, const Policy *policy);

    /* Which statements give which their values; NULL where a language cannot tell. The statements
     * are the text's, and outlast the result. `add_feeds` appends the words of those that feed one,
     * and is false if there are too many. */
    Feeds *(*read_feeds)(Arena *arena, Bytes text, const LogicalLines *statements);
    bool (*add_feeds)(const Feeds *feeds, const LogicalLine *statement, Buf *out);

    /* As secrets_learn and secrets_mask_known, with what only its grammar marks as a credential.
     * A value that could run is spared. */
    void (*learn_secrets)(SecretsKnown *known, Bytes text);
    Bytes (*mask_secrets)(Arena *arena, Bytes text, SecretsKnown *known);

    /* As language_scan. It takes over any tree of this text that `parsed` holds, and empties it. */
    void (*scan)(const Source *source, Parsed *parsed, const char *file, Findings *findings);
};

extern const Language language_python, language_shell, language_javascript;

enum { LANGUAGE_START = 1024 }; /* as much as language_of_script looks at */

/* By a file's name or path, in either case; or NULL. */
const Language *language_of_name(const char *name);

/* By the label of a fence; or NULL. */
const Language *language_of_label(const char *label);

/* By a #! line, or by the second line to which that hands the file on; or NULL. */
const Language *language_of_script(Bytes bytes);

/* Reads all of a program, called or not, and never runs it. The same source and policy give the
 * same findings, which are copied into the collector. Code that does not parse gives a syntax_error
 * finding, and the statements around it are still scanned.
 *
 * `file` names the input file that this source is, or is NULL for the snippet. */
void language_scan(const Source *source, const char *file, Findings *findings);
