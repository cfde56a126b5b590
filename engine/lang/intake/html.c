/* Code as a browser shows it. */
#include "engine/base/text.h"
#include "engine/lang/intake/forms.h"
#include "engine/lang/python/syntax/parse.h"

enum { LAST_CODEPOINT = 0x10ffff };

static bool take_entity(Bytes *text, Buf *out)
{
    static const char *const named[][2] = {{"&lt;", "<"},    {"&gt;", ">"},   {"&amp;", "&"},
                                           {"&quot;", "\""}, {"&apos;", "'"}, {"&nbsp;", " "}};
    static Pattern numbered = {"^&#(?:[xX]([[:xdigit:]]++)|(\\d++));"};
    for (size_t i = 0; i < ARRAY_LEN(named); i++)
        if (line_take(text, named[i][0])) {
            buf_add_text(out, named[i][1]);
            return true;
        }
    PatternMatch match;
    if (!pattern_take(&numbered, text, &match))
        return false;
    long codepoint = match.group[1].size ? strtol(match.group[1].data, NULL, 16)
                                         : strtol(match.group[2].data, NULL, 10);
    if (codepoint > LAST_CODEPOINT || (codepoint < ' ' && codepoint != '\t' && codepoint != '\n'))
        return false;
    text_add_codepoint(out, (int32_t)codepoint);
    return true;
}

/* False if it has a < or an & that a page would have escaped. */
static bool add_as_shown(Buf *out, Bytes html)
{
    /* The group is a tag that ends a line. */
    static Pattern markup = {"(?i)^<(?:(/?br|/div)|/?(?:span|code|div|b|i|em|strong|a|font))"
                             "(?:[ /][^<>\\n]{0,1024}+)?+>"};
    for (PatternMatch tag; html.size;) {
        Bytes plain = line_take_until(&html, "<&");
        buf_add(out, plain.data, plain.size);
        if (pattern_take(&markup, &html, &tag))
            buf_add_text(out, tag.group[1].size && !line_starts(html, "\n") ? "\n" : "");
        else if (html.size && !take_entity(&html, out))
            return false;
    }
    return true;
}

/* A page escapes its code, and a model does not. Code that is valid as it stands is taken for a
 * model's, unless it has what only a page would. */
Bytes html_read(Intake *intake, Bytes body, bool in_pre)
{
    AUTO_BUF Buf shown = {0};
    bool is_page = (in_pre && !line_has(body, "<")) || line_has(body, " &lt; ") ||
                   line_has(body, " &gt; ") || !py_is_valid(lines_dedented(intake->arena, body));
    if (!is_page || !add_as_shown(&shown, body) || bytes_equal(buf_bytes(&shown), body))
        return body;
    intake_step(intake, "Read the code as a browser shows it, without HTML's tags and escapes.");
    return arena_bytes(intake->arena, buf_bytes(&shown));
}
