#include "cli/mcp/input.h"

#include "cli/mcp/protocol.h"
#include "engine/base/json.h"
#include "engine/base/line.h"
#include "engine/base/surrogates.h"
#include "engine/base/text.h"

#include <errno.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024, LINE_LIMIT = 8 * 1024 * 1024, MOST_VALUES = 100000 };

bool mcp_input_fill(McpInput *input, Error *error)
{
    Buf *held = &input->held;
    if (input->start)
        buf_drop(held, input->start);
    input->searched -= input->start;
    input->start = 0;
    ssize_t got = read(STDIN_FILENO, buf_reserve(held, CHUNK), CHUNK);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               error_set(error, "cannot read standard input: %m");
    buf_resize(held, held->size + (size_t)got);
    input->ended = got == 0;
    if (input->ended)
        buf_add_char(held, '\n');
    return true;
}

static void parse(Bytes line, Letter *letter)
{
    *letter = (Letter){.size = line.size, .code = RPC_PARSE_ERROR};
    line_take(&line, BYTE_ORDER_MARK);
    if (json_has_more_values(line, MOST_VALUES)) {
        letter->code = RPC_INVALID_REQUEST;
        error_set(&letter->fault, "the line holds too many JSON values, and was dropped");
        return;
    }
    json_error_t fault;
    AUTO_BUF Buf text = {0};
    buf_add(&text, line.data, line.size);
    surrogates_mend(&text);
    letter->json = json_loadb(buf_text(&text), text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!letter->json)
        error_set(&letter->fault, "the line is not JSON: %s, at byte %d", fault.text,
                  fault.position);
}

bool mcp_input_next(McpInput *input, Letter *letter)
{
    for (const Buf *held = &input->held; input->searched < held->size;) {
        const char *stop = memchr(held->data + input->searched, '\n', held->size - input->searched);
        size_t end = stop ? (size_t)(stop - held->data) : held->size;
        Bytes line = {held->data + input->start, end - input->start};
        bool was_skipping = input->skipping, too_long = line.size > LINE_LIMIT;
        input->searched = end + (stop != NULL);
        input->skipping = !stop && (was_skipping || too_long);
        if (stop || input->skipping)
            input->start = input->searched;
        if (was_skipping)
            continue;
        if (too_long) {
            *letter = (Letter){.code = RPC_INVALID_REQUEST};
            error_set(&letter->fault, "the line is longer than the limit of 8 MB, and was dropped");
            return true;
        }
        if (stop && strspn(line.data, " \t\r") < line.size) {
            parse(line, letter);
            return true;
        }
    }
    return false;
}

void letter_free(Letter *letter)
{
    json_decref(letter->json);
    letter->json = NULL;
    error_free(&letter->fault);
}
