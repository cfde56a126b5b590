#include "engine/lang/intake/blocks.h"

#include "engine/base/text.h"

#include <sys/param.h>

enum { LONGEST_LABEL = 24, MOST_QUOTED_CLOSINGS = 32, MOST_NESTING = 3, LONGEST_LEAD = 1024 };

#define BULLETS "(?:\\s*+(?:\\d++[.)]|[-*+]) )*+\\s*+"
#define ATTRIBUTES "(?:[ /][^<>]{0,1024}+)?+>"
#define TAG "</?[A-Za-z_]{1,24}+" ATTRIBUTES

/* HTML's, and those that models are asked to answer in. */
#define CODE_TAGS                                                                                  \
    "pre|answer|solution|code|code_?block|execute|py|python|python_code|execute_i?python|bash|"    \
    "shell|execute_bash|antArtifact|xaiArtifact"

typedef enum { BY_BACKTICKS, BY_TILDES, BY_TAG } Enclosure;

typedef struct {
    Enclosure enclosure;
    Bytes tag;     /* its name */
    size_t length; /* of a fence */
    size_t quotes; /* block quotes around it */
    size_t indent; /* bytes before it, within them */
    Bytes before;  /* prose on its line */
    Bytes label, info;
    Bytes all_info; /* with the label */
    Bytes after;    /* code on its line */
} Opening;

BlockKind block_kind_of(const char *label)
{
    static const char *const labels[] = {
        [BLOCK_TEXT] = "text txt plain plaintext none nohighlight raw code",
        [BLOCK_PYTHON] = "py py2 py3 pyi pyw pycon doctest code-cell",
        [BLOCK_OUTPUT] = "output out stdout stderr result log traceback pytb",
        [BLOCK_DATA] = "",
        [BLOCK_DIFF] = "diff patch udiff",
        [BLOCK_SHELL] = ("sh bash zsh ksh csh tcsh dash fish nu shell shellscript shell-script "
                         "console terminal shell-session shellsession sh-session bash-session "
                         "powershell pwsh ps ps1 posh cmd bat batch dos command cli"),
        [BLOCK_DOCKER] = "dockerfile docker containerfile",
        [BLOCK_MAKE] = "make makefile mk just justfile",
        [BLOCK_SQL] = "sql sqlite mysql postgres postgresql psql plsql plpgsql tsql",
        [BLOCK_PROGRAM] =
            ("js javascript mjs cjs jsx node nodejs ts typescript tsx coffeescript c h cc cpp c++ "
             "hpp cs c# csharp fs f# fsharp java kotlin kt kts scala groovy gradle go golang rust "
             "rs zig nim d swift objc objectivec objective-c dart ruby rb perl pl php lua tcl r "
             "julia jl matlab octave haskell hs ocaml elixir ex exs erlang clojure lisp elisp "
             "scheme racket awk sed expect vb vba vbs vbscript vbnet applescript osascript ahk "
             "autohotkey vim vimscript asm nasm assembly fortran pascal cobol cuda cython pyx mojo "
             "crystal elm raku gdscript smalltalk prolog ada sas stata jython sage xonsh solidity "
             "terraform tf hcl nix cmake reg"),
    };
    for (size_t language = 0; language < ARRAY_LEN(labels); language++)
        if (!*label || text_is_among(label, labels[language]))
            return (BlockKind)language;
    if (strstr(label, "traceback") || strstr(label, "output"))
        return BLOCK_OUTPUT;
    return strstr(label, "python") ? BLOCK_PYTHON : BLOCK_DATA;
}

/* A line that may be a fence, as a reader sees it. */
static Bytes as_seen(Buf *seen, Bytes line)
{
    if (line_has(line, "`") || line_has(line, "~"))
        line_add_seen(seen, line);
    return buf_bytes(seen);
}

/* The language is named, or is that of a file, as in 12:15:src/a.py. */
static void read_info(Arena *arena, Bytes info, Opening *opening)
{
    line_take_any(&info, " \t{.");
    opening->all_info = arena_bytes(arena, info);
    Bytes rest = info, word = line_take_until(&rest, " \t,}"), label = word;
    for (size_t at = 0; at + 1 < word.size; at++) {
        bool named = strchr("./", word.data[at]) || (word.data[at] == ':' && label.data[0] <= '9');
        if (named && !strchr(DIGITS, word.data[at + 1]))
            label = line_skip(word, at + 1);
    }
    Bytes after = label;
    label.size = line_take_any(&after, LOWER UPPER DIGITS "+#_-");
    opening->label = arena_bytes(arena, label);
    opening->info =
        arena_bytes(arena, block_kind_of(text_lower(arena, label)) == BLOCK_DATA ? info : rest);
}

static bool read_fence(Arena *arena, Bytes line, Opening *opening)
{
    enum { QUOTES = 1, INDENT, SENTENCE, MARKS, INFO };
    /* A traceback underlines with ~~~^^^. */
    static Pattern fence = {"^((?:" BULLETS "> ?)*+)(" BULLETS ")"
                            "((?:(?![:.!]\\s*+```)[^#])*+[:.!]\\s*+(?=```[\\w+-]++\\s*+$))?"
                            "(`{3,}+|~{3,}+)(?!\\^)([^`]*+)$"};
    AUTO_BUF Buf seen = {0};
    Bytes rest = as_seen(&seen, line);
    PatternMatch match;
    if (!rest.size || !pattern_take(&fence, &rest, &match))
        return false;
    *opening = (Opening){line_starts(match.group[MARKS], "`") ? BY_BACKTICKS : BY_TILDES,
                         .length = match.group[MARKS].size};
    for (size_t at = 0; at < match.group[QUOTES].size; at++)
        opening->quotes += match.group[QUOTES].data[at] == '>';
    if (match.group[SENTENCE].size)
        opening->before.size =
            (size_t)((const char *)memrchr(line.data, '`', line.size) - line.data) - strlen("``");
    else
        opening->indent = match.group[INDENT].size;
    /* In a team's chat the code begins right after the fence. */
    static Pattern code = {"^(?:(?:import|from|def|class|for|with) |\\w++ = |[\\w.]++\\()"};
    Bytes info = match.group[INFO];
    const char *first = pattern_finds(&code, info) && line_is_code(info) && !line_starts(info, "py")
                            ? memmem(line.data, line.size, info.data, info.size)
                            : NULL;
    if (first)
        opening->after = line_skip(line, (size_t)(first - line.data));
    read_info(arena, first ? bytes_of("") : info, opening);
    return true;
}

/* `code` is what stands before the marks, where an answer glued them to its last line. */
static bool closes_fence(Bytes line, const Opening *opening, Bytes *code)
{
    AUTO_BUF Buf seen = {0};
    const char *mark = opening->enclosure == BY_TILDES ? "~" : "`";
    Bytes bare = line_trimmed(as_seen(&seen, line)), trimmed = line_trimmed(line);
    *code = (Bytes){line.data, 0};
    if (line_take_any(&bare, mark) >= opening->length && !bare.size)
        return true;
    size_t marks = 0;
    while (marks < trimmed.size && trimmed.data[trimmed.size - 1 - marks] == '`')
        marks++;
    code->size = line_before(line, trimmed).size + trimmed.size - marks;
    return marks >= opening->length && opening->enclosure == BY_BACKTICKS && !line_has(*code, "#");
}

/* Only other tags may follow the one that closes. */
static bool closes_tag(Bytes line, const Opening *opening, Bytes *code)
{
    static Pattern closing = {"</(\\w++)>(?=.{0,1024}+$)(?=(?:\\s*+" TAG ")*+\\s*+$)"};
    PatternMatch match;
    for (Bytes rest = line_trimmed(line); pattern_take(&closing, &rest, &match);)
        if (match.group[1].size == opening->tag.size &&
            strncasecmp(match.group[1].data, opening->tag.data, opening->tag.size) == 0) {
            *code = line_before(line, match.group[0]);
            code->size -= line_ends(*code, "</code>") ? strlen("</code>") : 0;
            return true;
        }
    return false;
}

/* Only other tags, or a sentence that leads to it, may stand before it. */
static bool read_tag(Arena *arena, Bytes line, Opening *opening)
{
    static Pattern tags = {"(?i)^(?:(?!<(?:" CODE_TAGS ")[ />])" TAG ")*+<(" CODE_TAGS
                           ")" ATTRIBUTES "(?: *+<code" ATTRIBUTES ")?"};
    static Pattern labelled = {"^.*(?:lang(?:uage)?[-=]|highlight-source-)[\"']?([\\w+#]*+)"};
    Bytes rest = line, before = line_take_until(&rest, "<"), lead = line_trimmed(before), code;
    PatternMatch match;
    if (!rest.size ||
        (lead.size && (!line_ends(lead, ":") || line_has(lead, "#") || line_is_code(lead))) ||
        !pattern_take(&tags, &rest, &match))
        return false;
    Bytes name = bytes_of(text_lower(arena, match.group[1])), all = match.group[0];
    *opening = (Opening){BY_TAG, name, .before = before, .after = rest};
    opening->label = pattern_take(&labelled, &all, &match) ? match.group[1]
                     : line_has(name, "py")                ? bytes_of("python")
                                            : bytes_of(line_has(name, "sh") ? "bash" : "");
    /* A sentence may begin with a word in <code>. */
    return line_is(name, "pre") || !line_has(rest, "</code>") ||
           (closes_tag(rest, opening, &code) && !line_has(rest, "<code>"));
}

bool blocks_is_opening(Bytes line)
{
    AUTO_ARENA Arena scratch = {0};
    Opening opening;
    return read_fence(&scratch, line, &opening) || read_tag(&scratch, line, &opening);
}

bool blocks_announce_output(Bytes lead)
{
    static Pattern announcement = {"(?i)^[\\W_]*+(?:(?!to\\b)\\w++\\W++)?outputs?(?![a-z])|(?<!"
                                   "\\bto |[a-z])(?:outputs?|prints?|printed|"
                                   "results?|see|get|gives|shows|displays|produces|returns)(?![a-z]"
                                   ")(?:\\W++[\\w'’-]++){0,5}+[\\W_]*+$"};
    return lead.size <= LONGEST_LEAD && pattern_finds(&announcement, lead);
}

static Bytes without_margin(Bytes line, const Opening *opening)
{
    for (size_t i = 0; i < opening->quotes && line_starts(line_unindented(line), ">"); i++) {
        line = line_skip(line_unindented(line), 1);
        line_take(&line, " ");
    }
    for (size_t i = 0; i < opening->indent && line_take(&line, " "); i++)
        continue;
    return line;
}

/* Takes the body off `rest`, and says whether it was closed. In code, what stands inside a string
 * closes nothing. */
static bool read_body(Bytes *rest, const Opening *opening, BlockKind kind, Buf *body)
{
    static Pattern only_tags = {"^(?:\\s*+" TAG ")++\\s*+$"};
    bool is_tag = opening->enclosure == BY_TAG;
    bool wraps = line_is_among(opening->tag, "pre answer solution");
    size_t quoted = 0;
    for (Bytes line, code; line_next(rest, &line);) {
        line = without_margin(line, opening);
        if (quoted < MOST_QUOTED_CLOSINGS &&
            (is_tag ? closes_tag : closes_fence)(line, opening, &code)) {
            size_t size = body->size;
            if (line_trimmed(code).size)
                line_add(body, code);
            if ((!is_tag && kind > BLOCK_PYTHON) || !lines_end_in_string(buf_bytes(body)))
                return true;
            buf_resize(body, size);
            quoted++;
        }
        if (!wraps || !line_has(line, "code") || !pattern_finds(&only_tags, line))
            line_add(body, line);
    }
    return false;
}

static bool take_block(Intake *intake, Bytes *rest, Opening *opening, Block *block)
{
    Arena *arena = intake->arena;
    Bytes after = *rest, line;
    if (!line_next(&after, &line) ||
        !(read_fence(arena, line, opening) || read_tag(arena, line, opening)))
        return false;
    *rest = line_trimmed(opening->after).size ? line_onward(*rest, opening->after) : after;
    const char *label =
        text_lower(arena, (Bytes){opening->label.data, MIN(opening->label.size, LONGEST_LABEL)});
    AUTO_BUF Buf body = {0};
    bool is_tag = opening->enclosure == BY_TAG;
    bool is_closed = read_body(rest, opening, block_kind_of(label), &body);
    if (!is_closed)
        intake_step(intake, "The last %s is not closed: it may be cut off.",
                    is_tag ? arena_printf(arena, "<%s>", opening->tag.data) : "fence");
    Bytes text = arena_bytes(arena, buf_bytes(&body));
    *block = (Block){PLACE_BLOCK,
                     is_tag ? html_read(intake, text, line_is(opening->tag, "pre")) : text,
                     block_kind_of(label),
                     label,
                     .info = opening->all_info.data ? opening->all_info : bytes_of(""),
                     .is_cut_off = !is_closed};
    return true;
}

bool blocks_skip(Bytes *rest)
{
    AUTO_ARENA Arena scratch = {0};
    return take_block(&(Intake){&scratch}, rest, &(Opening){0}, &(Block){0});
}

static size_t count_openings(Bytes text)
{
    size_t count = 0;
    for (Bytes line; line_next(&text, &line);)
        count += blocks_is_opening(line);
    return count;
}

/* A block of Markdown holds blocks, and so does one that was not closed before the next. */
static bool holds_blocks(const Block *block)
{
    Bytes inner = lines_find(block->text, blocks_is_opening);
    return inner.size && block->kind != BLOCK_PYTHON && block->kind < BLOCK_DIFF &&
           line_starts(line_unindented(inner), "```") &&
           !lines_end_in_string(line_before(block->text, inner));
}

static void split(Intake *intake, Bytes text, int depth, Blocks *blocks)
{
    Bytes prose = {text.data, 0}, line;
    bool begins_as_code = !depth && lines_begin_as_code(text);
    for (Bytes rest = text, start = text; line_next(&rest, &line); start = rest) {
        /* A copy that starts in mid-block has a closing fence first. */
        bool closes = !blocks->len && begins_as_code && line_is(line_trimmed(line), "```") &&
                      count_openings(text) % 2;
        Opening opening = {0};
        Block block;
        if (!closes && !take_block(intake, &start, &opening, &block)) {
            prose = line_before(prose, rest);
            continue;
        }
        prose.size += opening.before.size;
        VEC_PUSH(intake->arena, blocks, (Block){PLACE_PROSE, prose});
        if (opening.info.size)
            VEC_PUSH(intake->arena, blocks, (Block){PLACE_INFO, opening.info});
        if (!closes) {
            block.prose = prose;
            block.lead = lines_last_filled(prose, bytes_of(""));
            block.whole = depth ? (Bytes){0} : line_before(line, start);
            if (depth < MOST_NESTING && holds_blocks(&block))
                split(intake, block.text, depth + 1, blocks);
            else
                VEC_PUSH(intake->arena, blocks, block);
            rest = start;
        }
        prose = (Bytes){rest.data, 0};
    }
    VEC_PUSH(intake->arena, blocks, (Block){PLACE_PROSE, prose});
}

Blocks blocks_split(Intake *intake, Bytes text)
{
    Blocks blocks = {0};
    split(intake, text, 0, &blocks);
    return blocks;
}
