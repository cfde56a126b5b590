/* An answer that was selected on a chat's page. Its fences are gone, and each block begins with its
 * language and the words on its buttons. Where a block ends is a guess, but what follows is read as
 * an answer's prose is, so a wrong one loses no code. */
#include "engine/base/text.h"
#include "engine/lang/intake/blocks.h"
#include "engine/lang/python/syntax/parse.h"

enum { MOST_TRIED_ENDS = 64 };

#define BUTTONS "(?:Copy code|Copy|Edit|Download|Run|Collapse|Wrap|content_copy|download)"
#define CAUTION "Use code with caution."

/* Takes it off `rest`, and gives the language. */
static const char *take_head(Arena *arena, Bytes *rest, bool has_cautions)
{
    static Pattern head = {"^(?|([A-Za-z]{2,12}?)\\n{0,2}+(?=Copy|content_copy)(?:" BUTTONS
                           "\\n{0,2}+)++(?<=\\n)|\\[((?i)python|code)\\]\\n)"};
    static Pattern bare = {"^(Python|Bash)\\n"};
    Bytes after = *rest;
    PatternMatch match;
    if (!pattern_take(&head, &after, &match) &&
        !(has_cautions && pattern_take(&bare, &after, &match)))
        return NULL;
    *rest = after;
    return text_lower(arena, match.group[1]);
}

static bool is_foot(Bytes line)
{
    return line_starts(line, CAUTION) || line_is_among(line, "[/PYTHON] [/python] [/code] [/CODE]");
}

static bool starts_prose(Bytes line)
{
    static Pattern words = {"^(?:[A-Z\\x80-\\xff]|\\d++[.)] )(?![\\w.]*+(?:[(\\[]|(?:[:,] [^=]*+| ?"
                            "[-+*/|]?)=)).*+(?<![(\\[{,\\\\])$"};
    return pattern_finds(&words, line);
}

Bytes page_read(Intake *intake, Bytes text)
{
    if (!line_has(text, "opy") && !line_has(text, "[/") && !line_has(text, CAUTION))
        return text;
    if (lines_begin_as_code(text) || lines_find(text, blocks_is_opening).data)
        return text;
    AUTO_BUF Buf out = {0};
    size_t start = 0, tries = 0; /* of the open block's code */
    bool has_cautions = line_has(text, CAUTION), is_python = false, found = false;
    for (Bytes rest = text, line; rest.size;) {
        const char *label = take_head(intake->arena, &rest, has_cautions);
        if (label) {
            buf_printf(&out, "%s```%s\n", start ? "```\n" : "", label);
            start = out.size;
            is_python = block_kind_of(label) == BLOCK_PYTHON;
            found = true;
            continue;
        }
        line_next(&rest, &line);
        bool has_foot = start && is_foot(line);
        if (has_foot || (start && start < out.size && starts_prose(line) &&
                         (!is_python || (tries++ < MOST_TRIED_ENDS &&
                                         py_is_valid(line_skip(buf_bytes(&out), start)))))) {
            buf_add_text(&out, "```\n");
            start = 0;
        }
        if (!has_foot)
            line_add(&out, line);
    }
    if (!found)
        return text;
    buf_add_text(&out, start ? "```\n" : "");
    intake_step(intake, "Found its blocks by their labels, since it was copied without fences.");
    return arena_bytes(intake->arena, buf_bytes(&out));
}
