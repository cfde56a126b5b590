#include "engine/lang/shell/syntax.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/shell/braces.h"

#include <ctype.h>

#define WORD_ENDS " \t\n;&|()<>"

enum { MOST_WORDS = 200 * 1000, MOST_EXPANDED = 8 * 1024 * 1024 };

typedef struct {
    ShellRedirect *redirect;
    const char *delimiter;
    bool quoted, strips_tabs;
} HereDocument;

typedef struct {
    Arena *arena;
    const char *at;
    long *brace_budget;
    const char *fault; /* once it is set, `at` is at an end */
    int depth, words;
    bool in_arithmetic, in_test;
    const char *counted; /* `line` is the line of this place */
    int line;
    VEC(HereDocument) pending; /* here-documents, which begin after the next line end */
} ShellLexer;

/* A word in the making: its parts so far, and the plain text since the last of them. */
typedef struct {
    ShellWord word;
    Buf text;
    const char *start; /* NULL where braces do not expand */
    BraceMarks marks;
} WordBuilder;

static const ShellScript *read_script(ShellLexer *lexer, bool in_parentheses);
static void read_unquoted(ShellLexer *lexer, WordBuilder *builder, const char *ends);

static void fail(ShellLexer *lexer, const char *fault)
{
    lexer->fault = lexer->fault ? lexer->fault : fault;
    lexer->at = "";
}

static int line_now(ShellLexer *lexer)
{
    for (; !lexer->fault && lexer->counted < lexer->at; lexer->counted++)
        lexer->line += *lexer->counted == '\n';
    return lexer->line;
}

/* For a text that is read on its own, within the same bounds. It starts on the last line that was
 * counted. */
static ShellLexer begin_inner(const ShellLexer *lexer, const char *text)
{
    return (ShellLexer){lexer->arena,
                        text,
                        lexer->brace_budget,
                        .depth = lexer->depth,
                        .words = lexer->words,
                        .counted = text,
                        lexer->line};
}

static void end_inner(ShellLexer *lexer, const ShellLexer *inner)
{
    lexer->words = inner->words;
    if (inner->fault)
        fail(lexer, inner->fault);
}

static bool skip(ShellLexer *lexer, const char *text)
{
    bool there = text_starts(lexer->at, text);
    lexer->at += there ? strlen(text) : 0;
    return there;
}

static void descend(ShellLexer *lexer)
{
    if (++lexer->depth > SHELL_MOST_DEPTH)
        fail(lexer, "it is nested too deeply");
}

static ShellWord flush(ShellLexer *lexer, WordBuilder *builder)
{
    if (++lexer->words > MOST_WORDS)
        fail(lexer, "it has too many words");
    VEC_PUSH(lexer->arena, &builder->word,
             (ShellPart){arena_strdup(lexer->arena, buf_text(&builder->text))});
    buf_free(&builder->text);
    return builder->word;
}

static const char *first_text(const ShellWord *word)
{
    return word->items ? word->items->text : "";
}

const char *shell_unescape(Buf *out, const char *text)
{
    static const char letters[] = "abefnrtv\\'\"", meanings[] = "\a\b\033\f\n\r\t\v\\'\"";
    const char *letter = text[1] ? strchr(letters, text[1]) : NULL;
    if (letter) {
        buf_add_char(out, meanings[letter - letters]);
        return text + 2;
    }
    if (!text[1] || !strchr("01234567xuUcE?", text[1])) {
        buf_add_char(out, '\\');
        return text + 1;
    }
    bool hexadecimal = text[1] == 'x';
    const char *start = text + 1 + hexadecimal;
    char digits[4] = {0};
    memcpy(digits, start, strnlen(start, hexadecimal ? 2 : 3));
    size_t count = strspn(digits, hexadecimal ? DIGITS "abcdefABCDEF" : "01234567");
    char byte = (char)strtol(digits, NULL, hexadecimal ? 16 : 8);
    buf_add_text(out, byte ? (char[]){byte, 0} : GAP);
    return start + count;
}

static void read_substitution(ShellLexer *lexer, WordBuilder *builder, bool quoted)
{
    const char *start = lexer->at;
    flush(lexer, builder);
    const ShellScript *script = read_script(lexer, true);
    size_t size = lexer->fault ? 0 : (size_t)(lexer->at - start);
    VEC_PUSH(lexer->arena, &builder->word,
             (ShellPart){arena_copy(lexer->arena, start, size), script, quoted});
}

static void read_backquoted(ShellLexer *lexer, WordBuilder *builder, bool quoted)
{
    AUTO_BUF Buf text = {0};
    line_now(lexer);
    for (; *lexer->at && *lexer->at != '`'; lexer->at++) {
        lexer->at +=
            *lexer->at == '\\' && lexer->at[1] && strchr(quoted ? "$`\\\"" : "$`\\", lexer->at[1]);
        buf_add_char(&text, *lexer->at);
    }
    if (!skip(lexer, "`"))
        fail(lexer, "a backquote is not closed");
    flush(lexer, builder);
    ShellLexer inner = begin_inner(lexer, buf_text(&text));
    VEC_PUSH(lexer->arena, &builder->word,
             (ShellPart){arena_strdup(lexer->arena, buf_text(&text)), read_script(&inner, false),
                         quoted});
    end_inner(lexer, &inner);
}

/* After a $. */
static void read_expansion(ShellLexer *lexer, WordBuilder *builder, bool quoted)
{
    if (skip(lexer, "(")) {
        read_substitution(lexer, builder, quoted);
        return;
    }
    bool braced = skip(lexer, "{");
    size_t size = strspn(lexer->at, NAME_LETTERS);
    if (!size && !braced && *lexer->at && strchr("@*#?$!-[", *lexer->at))
        size = 1;
    if (!size && !braced) {
        buf_add_char(&builder->text, '$');
        return;
    }
    buf_printf(&builder->text, GAP_OPEN "%.*s", (int)size, lexer->at);
    lexer->at += size;
    /* A default value may hold a command, which is kept; its text is not. */
    if (braced && !skip(lexer, "}")) {
        WordBuilder inner = {0};
        const char *sign = lexer->at + (*lexer->at == ':');
        descend(lexer);
        read_unquoted(lexer, &inner, "}");
        lexer->depth--;
        if (!skip(lexer, "}"))
            fail(lexer, "a ${ is not closed");
        buf_free(&inner.text);
        /* It is the variable's own value, something else in its place, or made from it. */
        buf_add_text(&builder->text, *sign == '?' ? "" : *sign == '+' ? "+" : ":");
        flush(lexer, builder);
        VEC_EACH (part, &inner.word)
            if (part->script)
                VEC_PUSH(lexer->arena, &builder->word, *part);
    }
    buf_add_text(&builder->text, GAP_CLOSE);
}

/* Inside double quotes, or with no closer, a here-document. */
static void read_quoted(ShellLexer *lexer, WordBuilder *builder, char closer)
{
    while (*lexer->at && *lexer->at != closer) {
        if (skip(lexer, "\\\n"))
            continue;
        if (skip(lexer, "$")) {
            read_expansion(lexer, builder, true);
        } else if (skip(lexer, "`")) {
            read_backquoted(lexer, builder, true);
        } else {
            lexer->at += *lexer->at == '\\' && lexer->at[1] &&
                         strchr(closer ? "$`\\\"" : "$`\\", lexer->at[1]);
            buf_add_char(&builder->text, *lexer->at++);
        }
    }
    if (closer && !skip(lexer, "\""))
        fail(lexer, "a double quote is not closed");
}

static void read_single_quoted(ShellLexer *lexer, WordBuilder *builder, bool has_escapes)
{
    while (*lexer->at && *lexer->at != '\'') {
        if (has_escapes && *lexer->at == '\\')
            lexer->at = shell_unescape(&builder->text, lexer->at);
        else
            buf_add_char(&builder->text, *lexer->at++);
    }
    if (!skip(lexer, "'"))
        fail(lexer, "a single quote is not closed");
}

/* As in @(a|b). A ! by itself may be the keyword. */
static bool opens_glob(const ShellLexer *lexer, const WordBuilder *builder)
{
    size_t size = (size_t)(lexer->at - builder->start);
    return size && !lexer->in_test && strchr(size > 1 ? "?*+@!" : "?*+@", lexer->at[-1]);
}

static void read_unquoted(ShellLexer *lexer, WordBuilder *builder, const char *ends)
{
    for (int globs = 0; *lexer->at;) {
        if (*lexer->at == '(' && builder->start && (globs || opens_glob(lexer, builder)))
            globs++;
        else if (globs)
            globs -= *lexer->at == ')';
        else if (strchr(ends, *lexer->at))
            break;
        if (!strchr("\\'$\"`{,}", *lexer->at)) {
            buf_add_char(&builder->text, *lexer->at++);
        } else if (skip(lexer, "\\\n")) {
            continue;
        } else if (skip(lexer, "'")) {
            read_single_quoted(lexer, builder, false);
        } else if (skip(lexer, "$'")) {
            read_single_quoted(lexer, builder, true);
        } else if (skip(lexer, "\"") || skip(lexer, "$\"")) {
            read_quoted(lexer, builder, '"');
        } else if (skip(lexer, "$")) {
            read_expansion(lexer, builder, false);
        } else if (skip(lexer, "`")) {
            read_backquoted(lexer, builder, false);
        } else {
            if (builder->start && strchr("{,}", *lexer->at))
                VEC_PUSH(lexer->arena, &builder->marks, (size_t)(lexer->at - builder->start));
            lexer->at += *lexer->at == '\\' && lexer->at[1];
            buf_add_char(&builder->text, *lexer->at++);
        }
    }
}

static bool at_process_substitution(const ShellLexer *lexer)
{
    return text_starts(lexer->at, "<(") || text_starts(lexer->at, ">(");
}

/* `expanded` gets what its braces expand to, each as it would be written. */
static ShellWord read_word(ShellLexer *lexer, const char *ending, Strings *expanded)
{
    WordBuilder builder = {.start = lexer->in_arithmetic ? NULL : lexer->at};
    if (at_process_substitution(lexer)) {
        lexer->at += 2;
        buf_add_text(&builder.text, GAP);
        read_substitution(lexer, &builder, false);
    } else if (*lexer->at == '~' && strchr("/" WORD_ENDS, lexer->at[1])) {
        lexer->at++;
        buf_add_text(&builder.text, GAP_OPEN "HOME" GAP_CLOSE);
    }
    read_unquoted(lexer, &builder,
                  lexer->in_arithmetic || lexer->in_test ? " \t\n;&|()" : WORD_ENDS);
    buf_add_text(&builder.text, ending);
    if (builder.marks.len && !lexer->fault)
        *expanded =
            braces_expand(lexer->arena, (Bytes){builder.start, (size_t)(lexer->at - builder.start)},
                          &builder.marks, lexer->brace_budget);
    if (*lexer->brace_budget < 0)
        fail(lexer, "its braces expand to too much");
    return flush(lexer, &builder);
}

static void add_expanded(ShellLexer *lexer, const Strings *texts, ShellWords *words)
{
    descend(lexer);
    VEC_EACH (text, texts) {
        if (lexer->fault || !**text)
            continue;
        ShellLexer inner = begin_inner(lexer, *text);
        Strings further = {0};
        ShellWord word = read_word(&inner, "", &further);
        if (further.len)
            add_expanded(&inner, &further, words);
        else
            VEC_PUSH(lexer->arena, words, word);
        end_inner(lexer, &inner);
    }
    lexer->depth--;
}

static void add_word(ShellLexer *lexer, ShellCommand *command)
{
    Strings expanded = {0};
    ShellWord word = read_word(lexer, "", &expanded);
    VEC_PUSH(lexer->arena, &command->unexpanded, word);
    command->has_braces |= expanded.len > 0;
    if (expanded.len)
        add_expanded(lexer, &expanded, &command->words);
    else
        VEC_PUSH(lexer->arena, &command->words, word);
}

static void skip_blanks(ShellLexer *lexer)
{
    while (skip(lexer, " ") || skip(lexer, "\t") || skip(lexer, "\\\n"))
        continue;
}

static void read_document(ShellLexer *lexer, const HereDocument *document)
{
    AUTO_BUF Buf body = {0};
    line_now(lexer);
    while (*lexer->at) {
        const char *line = lexer->at + (document->strips_tabs ? strspn(lexer->at, "\t") : 0);
        size_t size = strcspn(line, "\n");
        lexer->at = line + size + (line[size] != '\0');
        if (line_is((Bytes){line, size}, document->delimiter))
            break;
        line_add(&body, (Bytes){line, size});
    }
    WordBuilder builder = {0};
    ShellLexer inner = begin_inner(lexer, buf_text(&body));
    if (document->quoted)
        buf_add_text(&builder.text, buf_text(&body));
    else
        read_quoted(&inner, &builder, '\0');
    document->redirect->word = flush(&inner, &builder);
    end_inner(lexer, &inner);
}

static bool read_redirect(ShellLexer *lexer, ShellCommand *command)
{
    static const struct {
        const char *text;
        RedirectKind kind;
    } operators[] = {{"<<<", REDIRECT_TEXT},   {"<<-", REDIRECT_TEXT}, {"<<", REDIRECT_TEXT},
                     {"<&", REDIRECT_COPY},    {"<>", REDIRECT_READ},  {"<", REDIRECT_READ},
                     {"&>>", REDIRECT_APPEND}, {"&>", REDIRECT_WRITE}, {">>", REDIRECT_APPEND},
                     {">&", REDIRECT_COPY},    {">|", REDIRECT_WRITE}, {">", REDIRECT_WRITE}};
    const char *sign = lexer->at + strspn(lexer->at, DIGITS);
    size_t row = 0;
    while (row < ARRAY_LEN(operators) && !text_starts(sign, operators[row].text))
        row++;
    if (row == ARRAY_LEN(operators) || lexer->in_arithmetic || at_process_substitution(lexer))
        return false;
    ShellRedirect *redirect = ARENA_NEW(lexer->arena, ShellRedirect);
    *redirect = (ShellRedirect){operators[row].kind,
                                sign > lexer->at ? (int)strtol(lexer->at, NULL, 10) : *sign != '<'};
    lexer->at = sign + strlen(operators[row].text);
    skip_blanks(lexer);
    const char *start = lexer->at;
    bool is_string = text_starts(sign, "<<<");
    if (text_starts(sign, ">&") && !isdigit((unsigned char)*start) && *start != '-')
        redirect->kind = REDIRECT_WRITE;
    Strings expanded = {0};
    ShellWords targets = {0};
    redirect->word = read_word(lexer, is_string ? "\n" : "", &expanded);
    if (expanded.len && redirect->kind != REDIRECT_TEXT)
        add_expanded(lexer, &expanded, &targets);
    /* Bash refuses several, and zsh uses each. */
    VEC_EACH (target, &targets) {
        ShellRedirect *each = ARENA_NEW(lexer->arena, ShellRedirect);
        *each = (ShellRedirect){redirect->kind, redirect->fd, *target};
        VEC_PUSH(lexer->arena, &command->redirects, each);
    }
    if (!targets.len)
        VEC_PUSH(lexer->arena, &command->redirects, redirect);
    if (redirect->kind != REDIRECT_TEXT || is_string || lexer->fault)
        return true;
    const char *delimiter = first_text(&redirect->word);
    const char *written = arena_copy(lexer->arena, start, (size_t)(lexer->at - start));
    VEC_PUSH(
        lexer->arena, &lexer->pending,
        (HereDocument){redirect, delimiter, strpbrk(written, "'\"\\"), text_starts(sign, "<<-")});
    if (redirect->word.len > 1 || shell_has_gap(delimiter))
        fail(lexer, "a here-document's delimiter holds an expansion");
    redirect->word = (ShellWord){0};
    return true;
}

static bool at_word(const ShellLexer *lexer, const char *word)
{
    return text_starts(lexer->at, word) && strchr(WORD_ENDS, lexer->at[strlen(word)]);
}

static void skip_line_end(ShellLexer *lexer)
{
    if (!skip(lexer, "\n"))
        return;
    VEC_EACH (document, &lexer->pending)
        read_document(lexer, document);
    lexer->pending.len = 0;
}

static void skip_empty_lines(ShellLexer *lexer)
{
    for (skip_blanks(lexer); *lexer->at == '\n' || *lexer->at == '#'; skip_blanks(lexer)) {
        lexer->at += strcspn(lexer->at, "\n");
        skip_line_end(lexer);
    }
}

/* The words of a list or of a case's pattern, up to and with the closing parenthesis. */
static ShellCommand read_list(ShellLexer *lexer)
{
    ShellCommand list = {.is_data = true, .line = line_now(lexer)};
    for (skip_empty_lines(lexer); *lexer->at && *lexer->at != ')'; skip_empty_lines(lexer))
        if (strchr(WORD_ENDS, *lexer->at) && !at_process_substitution(lexer))
            lexer->at++;
        else
            VEC_PUSH(lexer->arena, &list.words, read_word(lexer, "", &(Strings){0}));
    if (!skip(lexer, ")"))
        fail(lexer, "a parenthesis is not closed");
    return list;
}

/* Between [[ and ]], no operator starts a command or redirects one. */
static void read_test(ShellLexer *lexer, ShellCommand *command)
{
    command->is_data = lexer->in_test = true;
    for (skip_blanks(lexer); *lexer->at && !at_word(lexer, "]]"); skip_blanks(lexer))
        if (*lexer->at == '\n' || (*lexer->at == '#' && lexer->at[-1] == ' '))
            skip_empty_lines(lexer);
        else if (strchr(";&|()", *lexer->at))
            lexer->at++;
        else
            VEC_PUSH(lexer->arena, &command->words, read_word(lexer, "", &(Strings){0}));
    lexer->in_test = false;
    if (!skip(lexer, "]]"))
        fail(lexer, "a [[ is not closed");
}

static void read_group(ShellLexer *lexer, ShellCommand *command)
{
    bool is_list = command->words.len && lexer->at[-1] == '=' && !lexer->in_arithmetic;
    lexer->at++;
    if (is_list) {
        ShellScript *list = ARENA_NEW(lexer->arena, ShellScript);
        VEC_PUSH(lexer->arena, &list->commands, read_list(lexer));
        command->group = list;
        return;
    }
    command->group = read_script(lexer, true);
    if (!command->group->commands.len && command->words.len == command->keywords + 1)
        command->keywords++;
}

/* The word at this place among those that follow the keywords. */
static const char *word_at(const ShellCommand *command, size_t at)
{
    at += command->keywords;
    return at < command->words.len ? first_text(&command->words.items[at]) : "";
}

static bool opens_case(const ShellCommand *command)
{
    return text_equal(word_at(command, 0), "case") && text_equal(word_at(command, 2), "in");
}

static void add_first_word(ShellLexer *lexer, ShellCommand *command)
{
    Bytes written = {lexer->at, strcspn(lexer->at, WORD_ENDS)};
    bool is_name = command->keywords &&
                   text_equal(first_text(&command->words.items[command->keywords - 1]), "function");
    command->line = line_now(lexer);
    add_word(lexer, command);
    if (is_name ||
        line_is_among(written,
                      "if then elif else fi while until do done esac ! { } coproc function"))
        command->keywords = command->words.len;
    else if (line_is(written, "[["))
        read_test(lexer, command);
}

/* Up to, and not with, what ends it. */
static ShellCommand read_command(ShellLexer *lexer)
{
    ShellCommand command = {.is_data = lexer->in_arithmetic, .line = line_now(lexer)};
    for (skip_blanks(lexer); *lexer->at && !opens_case(&command); skip_blanks(lexer)) {
        if (command.words.len == command.keywords + 2 && text_equal(word_at(&command, 0), "case"))
            skip_empty_lines(lexer);
        if (read_redirect(lexer, &command))
            continue;
        if (strchr("\n;&|)", *lexer->at) ||
            (command.group && !command.redirects.len && *lexer->at != '#') ||
            (command.words.len == command.keywords + 2 && at_word(lexer, "do") &&
             text_equal(word_at(&command, 0), "for")))
            break;
        if (*lexer->at == '#' && !lexer->in_arithmetic)
            lexer->at += strcspn(lexer->at, "\n");
        else if (*lexer->at == '(')
            read_group(lexer, &command);
        else if (command.words.len == command.keywords && !lexer->in_arithmetic)
            add_first_word(lexer, &command);
        else
            add_word(lexer, &command);
    }
    return command;
}

/* After one parenthesis. Two that do not close together are subshells. */
static bool opens_arithmetic(const char *text)
{
    enum { LONGEST = 4096 };
    for (int at = 0, depth = 0; *text == '(' && text[at] && at < LONGEST; at++)
        if (!(depth += (text[at] == '(') - (text[at] == ')')))
            return text[at + 1] == ')';
    return false;
}

static void read_pattern(ShellLexer *lexer, ShellScript *script)
{
    skip_empty_lines(lexer);
    if (*lexer->at && !at_word(lexer, "esac"))
        VEC_PUSH(lexer->arena, &script->commands, read_list(lexer));
}

static const ShellScript *read_script(ShellLexer *lexer, bool in_parentheses)
{
    ShellScript *script = ARENA_NEW(lexer->arena, ShellScript);
    bool was_arithmetic = lexer->in_arithmetic, was_test = lexer->in_test, closed = false;
    lexer->in_arithmetic =
        in_parentheses && (opens_arithmetic(lexer->at) || (was_arithmetic && lexer->at[-2] != '$'));
    lexer->in_test = false;
    descend(lexer);
    while (*lexer->at && !closed) {
        ShellCommand command = read_command(lexer);
        bool pattern_follows = opens_case(&command) ||
                               (!lexer->in_arithmetic &&
                                (skip(lexer, ";;&") || skip(lexer, ";;") || skip(lexer, ";&")));
        if (pattern_follows || *lexer->at == '\n')
            skip_line_end(lexer);
        else if (skip(lexer, ")"))
            closed = in_parentheses;
        else if (!skip(lexer, "||") && !skip(lexer, ";") && !skip(lexer, "&"))
            command.pipes = skip(lexer, "|&") || skip(lexer, "|");
        if (command.words.len || command.redirects.len || command.group)
            VEC_PUSH(lexer->arena, &script->commands, command);
        if (command.group && ++lexer->words > MOST_WORDS)
            fail(lexer, "it has too many words");
        if (pattern_follows)
            read_pattern(lexer, script);
    }
    if (in_parentheses && !closed)
        fail(lexer, "a parenthesis is not closed");
    lexer->depth--;
    lexer->in_arithmetic = was_arithmetic;
    lexer->in_test = was_test;
    return script;
}

const ShellScript *shell_parse(Arena *arena, const char *text, Error *error)
{
    long brace_budget = MOST_EXPANDED;
    ShellLexer lexer = {arena, text, &brace_budget, .counted = text, .line = 1};
    const ShellScript *script = read_script(&lexer, false);
    if (!lexer.fault)
        return script;
    error_set(error, "the shell command cannot be read: %s", lexer.fault);
    return NULL;
}

bool shell_has_gap(const char *text)
{
    return strstr(text, GAP_OPEN);
}

const char *shell_spell(Arena *arena, const char *text)
{
    Bytes spelled = text_replace(arena, bytes_of(text), bytes_of(GAP), "$(...)");
    spelled = text_replace(arena, spelled, bytes_of(GAP_OPEN), "${");
    return text_replace(arena, spelled, bytes_of(GAP_CLOSE), "}").data;
}
