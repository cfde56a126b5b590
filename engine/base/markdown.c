#include "engine/base/markdown.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

#include <sys/param.h>

/* As much as fits, cut between characters, with everything hidden spelled out. */
static const char *visible(Arena *arena, const char *text, size_t most, bool lines, bool *cut)
{
    AUTO_BUF Buf out = {0};
    Bytes rest = bytes_of(text);
    while (rest.size && out.size < most) {
        int32_t codepoint;
        size_t length = text_next(rest, &codepoint);
        text_add_visible(&out, (Bytes){rest.data, length}, lines);
        rest = line_skip(rest, length);
    }
    *cut = rest.size;
    return arena_strdup(arena, buf_text(&out));
}

/* More backticks than the text has in a row. Parsers give up on a very long run, so such a run is
 * parted with spaces first. */
static const char *delimiter(Arena *arena, const char **text, size_t fewest)
{
    *text = text_replace(arena, bytes_of(*text), bytes_of("````````````````"), "```````````````` ")
                .data;
    size_t longest = 0;
    for (const char *rest = *text; (rest = strchr(rest, '`'));) {
        size_t run = strspn(rest, "`");
        longest = MAX(longest, run);
        rest += run;
    }
    size_t size = MAX(longest + 1, fewest);
    return memset(arena_alloc(arena, size + 1), '`', size);
}

const char *markdown_span(Arena *arena, const char *untrusted, size_t most)
{
    bool cut;
    const char *text = visible(arena, *untrusted ? untrusted : " ", most, false, &cut);
    const char *ticks = delimiter(arena, &text, 1), *pad = ticks[1] ? " " : "";
    return arena_printf(arena, "%s%s%s%s%s%s", ticks, pad, text, pad, ticks, cut ? "..." : "");
}

const char *markdown_block(Arena *arena, const char *untrusted, size_t most, const char **fence,
                           bool *cut)
{
    const char *text = visible(arena, untrusted, most, true, cut);
    *fence = delimiter(arena, &text, 3);
    return text;
}
