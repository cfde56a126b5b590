/* The fenced blocks of a chat answer or a Markdown page. */
#include "engine/base/text.h"
#include "engine/lang/intake/forms.h"
#include "engine/lang/intake/unmarked.h"

#include <string.h>
#include <sys/param.h>

enum { SHORTEST_FENCE = 3, LONGEST_LABEL = 24, MOST_QUOTED_FENCES = 32 };

#define LABEL_BYTES LOWER UPPER DIGITS "+#_-"

typedef struct {
    const char *mark;
    size_t length;
    size_t quotes;   /* block quotes around it */
    size_t indent;   /* bytes before it, within them */
    bool after_text; /* it ends a sentence */
    Bytes info;
} Fence;

static bool take_list_marker(Bytes *line)
{
    Bytes rest = *line;
    bool marked = line_take_any(&rest, DIGITS) ? line_take_any(&rest, ".)") == 1
                                               : line_take_any(&rest, "-*+") == 1;
    if (!marked || !line_starts(rest, " "))
        return false;
    *line = line_unindented(rest);
    return true;
}

/* A line that may be a fence, as a reader sees it. */
static Bytes as_seen(Buf *seen, Bytes line)
{
    if (!line_has(line, "`") && !line_has(line, "~"))
        return bytes_of("");
    line_add_seen(seen, line);
    return buf_bytes(seen);
}

/* The language is named, or is that of a file, as in 12:15:src/a.py. */
static void read_info(Arena *arena, Bytes info, Block *block)
{
    line_take_any(&info, " \t{.");
    Bytes rest = info, word = line_take_until(&rest, " \t,}"), label = word;
    for (size_t at = 0; at + 1 < word.size; at++) {
        bool named = strchr("./", word.data[at]) || (word.data[at] == ':' && label.data[0] <= '9');
        if (named && !strchr(DIGITS, word.data[at + 1]))
            label = line_skip(word, at + 1);
    }
    Bytes after = label;
    label.size = line_take_any(&after, LABEL_BYTES);
    block->label = text_lower(arena, (Bytes){label.data, MIN(label.size, LONGEST_LABEL)});
    block->info = arena_bytes(arena, block_kind_of(block->label) == BLOCK_DATA ? info : rest);
}

static bool ends_sentence(Bytes line, Bytes *fence)
{
    *fence = line_from(line, "```");
    if (!fence->size || line_has(line, "#"))
        return false;
    Bytes label = line_skip(*fence, SHORTEST_FENCE), sentence = line_before(line, *fence);
    sentence = line_trimmed(sentence);
    return line_take_any(&label, LABEL_BYTES) && !line_trimmed(label).size && sentence.size &&
           strchr(":.!", sentence.data[sentence.size - 1]);
}

static bool read_opening(Bytes line, Fence *fence)
{
    *fence = (Fence){0};
    const char *inside = line.data;
    for (line = line_unindented(line);; line = line_unindented(line)) {
        if (line_take(&line, ">")) {
            fence->quotes++;
            inside = line.data + line_starts(line, " ");
        } else if (!take_list_marker(&line)) {
            break;
        }
    }
    fence->indent = (size_t)(line.data - inside);
    fence->mark = line_starts(line, "~~~") ? "~" : "`";
    Bytes last;
    if (ends_sentence(line, &last))
        line = last, fence->indent = 0, fence->after_text = true;
    fence->length = line_take_any(&line, fence->mark);
    fence->info = line;
    /* A traceback underlines with ~~~^^^. */
    return fence->length >= SHORTEST_FENCE && !line_has(line, "`") && !line_starts(line, "^");
}

bool blocks_is_opening(Bytes line)
{
    AUTO_BUF Buf seen = {0};
    Fence fence;
    return read_opening(as_seen(&seen, line), &fence) || tags_is_opening(line);
}

static Bytes inside_quotes(Bytes line, const Fence *fence)
{
    for (size_t i = 0; i < fence->quotes && line_starts(line_unindented(line), ">"); i++) {
        line = line_skip(line_unindented(line), 1);
        line_take(&line, " ");
    }
    return line;
}

/* `code` is what stands before the marks, where an answer glued them to its last line. */
static bool is_closing(Bytes line, const Fence *fence, Bytes *code)
{
    AUTO_BUF Buf seen = {0};
    Bytes bare = line_trimmed(as_seen(&seen, line)), trimmed = line_trimmed(line);
    *code = (Bytes){line.data, 0};
    if (line_take_any(&bare, fence->mark) >= fence->length && !bare.size)
        return true;
    size_t marks = 0;
    while (marks < trimmed.size && trimmed.data[trimmed.size - 1 - marks] == fence->mark[0])
        marks++;
    *code = (Bytes){line.data, (size_t)(trimmed.data - line.data) + trimmed.size - marks};
    return marks >= fence->length && fence->mark[0] == '`' && !line_has(*code, "#");
}

/* Takes the block off `rest`, and says whether it was closed. In code, a fence inside a string
 * closes nothing. */
static bool read_block(Bytes *rest, const Fence *fence, BlockKind language, Buf *body)
{
    bool maybe_code = language == BLOCK_TEXT || language == BLOCK_PYTHON;
    size_t quoted = 0;
    for (Bytes line, code; line_next(rest, &line);) {
        line = inside_quotes(line, fence);
        for (size_t i = 0; i < fence->indent && line_take(&line, " "); i++)
            continue;
        if (quoted < MOST_QUOTED_FENCES && is_closing(line, fence, &code)) {
            size_t size = body->size;
            if (code.size)
                line_add(body, code);
            if (!maybe_code || !lines_end_in_string(buf_bytes(body)))
                return true;
            buf_resize(body, size);
            quoted++;
        }
        line_add(body, line);
    }
    return false;
}

bool blocks_take(Intake *intake, Bytes *rest, Block *block)
{
    AUTO_BUF Buf seen = {0};
    AUTO_BUF Buf body = {0};
    Bytes after = *rest, line;
    Fence fence;
    if (!line_next(&after, &line) || !read_opening(as_seen(&seen, line), &fence))
        return tags_take(intake, rest, block);
    *block = (Block){.before = {line.data, 0}};
    if (fence.after_text)
        block->before.size =
            (size_t)((const char *)memrchr(line.data, '`', line.size) - line.data) + 1 -
            SHORTEST_FENCE;
    read_info(intake->arena, fence.info, block);
    if (!read_block(&after, &fence, block_kind_of(block->label), &body))
        intake_step(intake, "The last fence is not closed: it may be cut off.");
    block->body = arena_bytes(intake->arena, buf_bytes(&body));
    *rest = after;
    return true;
}
