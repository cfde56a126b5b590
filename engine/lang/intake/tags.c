/* Code between tags: HTML's, and those that models are asked to answer in. */
#include "engine/base/text.h"
#include "engine/lang/intake/forms.h"
#include "engine/lang/python/syntax/parse.h"

#include <string.h>

enum { LONGEST_TAG = 1024, LONGEST_LABEL = 24, MOST_QUOTED_TAGS = 32, LAST_CODEPOINT = 0x10ffff };

#define OUTER_TAGS "pre answer solution"
#define UNLABELLED_TAGS OUTER_TAGS " code code_block codeblock execute"
#define PYTHON_TAGS "python py python_code execute_python execute_ipython"
#define SHELL_TAGS "bash shell execute_bash"
#define MARKUP_TAGS "span code div br b i em strong a font"

typedef struct {
    char name[LONGEST_LABEL + 1]; /* in lower case */
    Bytes attributes;
    bool closes;
} Tag;

static bool take_tag(Bytes *text, Tag *tag)
{
    Bytes rest = {text->data, text->size < LONGEST_TAG ? text->size : LONGEST_TAG};
    if (!line_take(&rest, "<"))
        return false;
    *tag = (Tag){.closes = line_take(&rest, "/")};
    for (size_t at = 0; at < LONGEST_LABEL && line_starts_with_any(rest, LOWER UPPER "_"); at++) {
        tag->name[at] = (char)(rest.data[0] == '_' ? '_' : rest.data[0] | 0x20);
        rest = line_skip(rest, 1);
    }
    tag->attributes = line_take_until(&rest, "<>\n");
    if (!tag->name[0] || !line_take(&rest, ">") ||
        (tag->attributes.size && !line_starts_with_any(tag->attributes, " /")))
        return false;
    *text = line_skip(*text, line_before(*text, rest).size);
    return true;
}

static bool is_only_tags(Bytes line)
{
    Tag tag;
    for (line = line_trimmed(line); take_tag(&line, &tag);)
        line = line_unindented(line);
    return !line.size;
}

/* The first closing tag of this name, as the text from there on; `after` is what follows it. */
static bool find_closing(Bytes line, const char *name, Bytes *from, Bytes *after)
{
    for (Tag tag; line_take_until(&line, "<"), line.size; line = line_skip(line, 1)) {
        *from = *after = line;
        if (take_tag(after, &tag) && tag.closes && text_equal(tag.name, name) &&
            after->size < LONGEST_TAG && is_only_tags(*after))
            return true;
    }
    return false;
}

static void read_label(const Tag *tag, Bytes *label)
{
    static const char *const keys[] = {"language-", "lang-",
                                       "language=", "lang=", "highlight-source-"};
    if (text_is_among(tag->name, PYTHON_TAGS " " SHELL_TAGS))
        *label = bytes_of(text_is_among(tag->name, PYTHON_TAGS) ? "python" : "bash");
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        Bytes rest = line_from(tag->attributes, keys[i]);
        if (!line_take(&rest, keys[i]))
            continue;
        line_take_any(&rest, "\"'");
        label->data = rest.data;
        label->size = line_take_any(&rest, LOWER UPPER DIGITS "+#");
    }
}

typedef struct {
    Tag tag;
    Bytes before, label, after;
} Opening;

/* Only other tags, or a sentence that leads to it, may stand before it. */
static bool read_opening(Bytes line, Opening *opening)
{
    Bytes rest = line, from, after;
    *opening = (Opening){.label = bytes_of("")};
    opening->before = line_take_until(&rest, "<");
    Bytes lead = line_trimmed(opening->before);
    if (lead.size && (!line_ends(lead, ":") || line_has(lead, "#") || line_is_code(lead)))
        return false;
    do {
        if (!take_tag(&rest, &opening->tag))
            return false;
        read_label(&opening->tag, &opening->label);
    } while (opening->tag.closes ||
             !text_is_among(opening->tag.name, UNLABELLED_TAGS " " PYTHON_TAGS " " SHELL_TAGS));
    Bytes inner = rest;
    Tag code;
    line_take_any(&inner, " ");
    if (take_tag(&inner, &code) && text_equal(code.name, "code") && !code.closes) {
        read_label(&code, &opening->label);
        rest = inner;
    }
    opening->after = rest;
    /* A sentence may begin with a word in <code>. */
    return text_equal(opening->tag.name, "pre") || !line_has(rest, "</code>") ||
           (find_closing(rest, opening->tag.name, &from, &after) && !line_has(rest, "<code>"));
}

bool tags_is_opening(Bytes line)
{
    Opening opening;
    return read_opening(line, &opening);
}

static bool take_entity(Bytes *text, Buf *out)
{
    static const char *const named[][2] = {{"&lt;", "<"},    {"&gt;", ">"},   {"&amp;", "&"},
                                           {"&quot;", "\""}, {"&apos;", "'"}, {"&nbsp;", " "}};
    for (size_t i = 0; i < ARRAY_LEN(named); i++)
        if (line_take(text, named[i][0])) {
            buf_add_text(out, named[i][1]);
            return true;
        }
    Bytes rest = *text;
    if (!line_take(&rest, "&#"))
        return false;
    bool hexadecimal = line_take(&rest, "x") || line_take(&rest, "X");
    const char *digits = rest.data;
    if (!line_take_any(&rest, hexadecimal ? DIGITS "abcdefABCDEF" : DIGITS) ||
        !line_take(&rest, ";"))
        return false;
    long codepoint = strtol(digits, NULL, hexadecimal ? 16 : 10);
    if (codepoint > LAST_CODEPOINT || (codepoint < ' ' && codepoint != '\t' && codepoint != '\n'))
        return false;
    text_add_codepoint(out, (int32_t)codepoint);
    *text = rest;
    return true;
}

/* False if it has a < or an & that a page would have escaped. */
static bool add_as_shown(Buf *out, Bytes html)
{
    for (Tag tag; html.size;) {
        Bytes plain = line_take_until(&html, "<&");
        buf_add(out, plain.data, plain.size);
        if (take_tag(&html, &tag)) {
            if (!text_is_among(tag.name, MARKUP_TAGS))
                return false;
            if ((text_equal(tag.name, "br") || (text_equal(tag.name, "div") && tag.closes)) &&
                !line_starts(html, "\n"))
                buf_add_char(out, '\n');
        } else if (html.size && !take_entity(&html, out)) {
            return false;
        }
    }
    return true;
}

/* A page escapes its code, and a model does not. Code that is valid as it stands is taken for a
 * model's, unless it has what only a page would. */
static Bytes unescaped(Intake *intake, Bytes body, bool in_pre)
{
    AUTO_BUF Buf shown = {0};
    bool is_page = (in_pre && !line_has(body, "<")) || line_has(body, " &lt; ") ||
                   line_has(body, " &gt; ") || !py_is_valid(lines_dedented(intake->arena, body));
    if (!is_page || !add_as_shown(&shown, body) || bytes_equal(buf_bytes(&shown), body))
        return arena_bytes(intake->arena, body);
    intake_step(intake, "Read the code as a browser shows it, without HTML's tags and escapes.");
    return arena_bytes(intake->arena, buf_bytes(&shown));
}

/* Takes the block off `rest`, and says whether it was closed. */
static bool read_body(const Opening *opening, Bytes *rest, Buf *body)
{
    Bytes line = opening->after, from, after;
    if (!line_trimmed(line).size && !line_next(rest, &line))
        return false;
    size_t quoted = 0;
    do {
        if (quoted < MOST_QUOTED_TAGS && find_closing(line, opening->tag.name, &from, &after)) {
            Bytes code = line_before(line, from);
            size_t size = body->size;
            code.size -= line_ends(code, "</code>") ? strlen("</code>") : 0;
            if (line_trimmed(code).size)
                line_add(body, code);
            if (!lines_end_in_string(buf_bytes(body)))
                return true;
            buf_resize(body, size);
            quoted++;
        }
        if (!text_is_among(opening->tag.name, OUTER_TAGS) || !is_only_tags(line) ||
            !line_has(line, "code"))
            line_add(body, line);
    } while (line_next(rest, &line));
    return false;
}

bool tags_take(Intake *intake, Bytes *rest, Block *block)
{
    Bytes after = *rest, line;
    Opening opening;
    if (!line_next(&after, &line) || !read_opening(line, &opening))
        return false;
    AUTO_BUF Buf body = {0};
    if (!read_body(&opening, &after, &body))
        intake_step(intake, "The last <%s> is not closed: it may be cut off.", opening.tag.name);
    opening.label.size = opening.label.size < LONGEST_LABEL ? opening.label.size : LONGEST_LABEL;
    *block = (Block){text_lower(intake->arena, opening.label), opening.before, bytes_of(""),
                     unescaped(intake, buf_bytes(&body), text_equal(opening.tag.name, "pre"))};
    *rest = after;
    return true;
}
