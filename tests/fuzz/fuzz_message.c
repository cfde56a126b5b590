/* Any bytes sent to the supervisor are refused or are a message within its limit, and no input
 * file's name leaves its folder. As text, each line is a letter for a tag and then its part. */
#include "app/agent/message.h"
#include "engine/base/clock.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>

enum { MOST_LINES = 32 }; /* which a socket holds unread */

static void take_apart(const Message *message, Error *error)
{
    Inputs inputs;
    if (message_get_inputs(message, &inputs, error))
        VEC_EACH (file, &inputs.files)
            fuzz_require(*file->name && *file->name != '/' &&
                         !path_climbs(path_normal(message->arena, file->name)));
    AUTO_RECORD Record record = {0};
    (void)message_get_record(message, &record, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    Message sent = {&arena};
    for (Bytes rest = {text, size}, line; sent.parts.len < MOST_LINES && line_next(&rest, &line);)
        if (line.size && *line.data > '@')
            message_add(&sent, (PartTag)(*line.data - '@'), line_skip(line, 1));
    int ends[2];
    fuzz_require(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    int64_t deadline = clock_ms() + 5000;
    fuzz_require(message_send(ends[0], &sent, deadline) &&
                 fd_write_all(ends[0], (Bytes){text, size}) && !close(ends[0]));
    Message same = {&arena}, any = {&arena};
    fuzz_require(message_receive(ends[1], size, deadline, &same) &&
                 same.parts.len == sent.parts.len);
    for (size_t at = 0; at < sent.parts.len; at++)
        fuzz_require(bytes_equal(same.parts.items[at].bytes, sent.parts.items[at].bytes));
    take_apart(&same, &error);
    if (message_receive(ends[1], size, deadline, &any))
        take_apart(&any, &error);
    close(ends[1]);
    return 0;
}
