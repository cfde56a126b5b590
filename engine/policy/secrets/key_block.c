#include "engine/policy/secrets/key_block.h"

#include "engine/policy/secrets/looks.h"

#include <ctype.h>

/* The gap has room for an encrypted key's header lines, or for quotes and deep indentation. */
enum { WIDEST_GAP = 160, SHORT_LINE = 16, FULL_LINE = 40 };

static bool is_base64(char byte)
{
    return (byte > 0 && isalnum(byte)) || byte == '+' || byte == '/' || byte == '=';
}

/* The next run of base64 that starts before `limit`; empty if none. The n of \n is no part of it,
 * and neither is an operator or a string's prefix. */
static Bytes next_run(Bytes bytes, size_t *at, size_t limit)
{
    while (*at < limit && *at < bytes.size) {
        size_t start = *at;
        if (bytes.data[start] == '\\') {
            bool escape = start + 1 < bytes.size && strchr("nrt", bytes.data[start + 1]);
            *at += escape ? 2 : 1;
            continue;
        }
        while (*at < bytes.size && is_base64(bytes.data[*at]))
            ++*at;
        if (*at - start > 2)
            return (Bytes){bytes.data + start, *at - start};
        *at += *at == start;
    }
    return (Bytes){bytes.data, 0};
}

static bool is_material(Bytes run)
{
    if (run.size < SHORT_LINE)
        return false;
    Census census = looks_census(run);
    return census.upper && census.lower &&
           (run.size >= FULL_LINE || census.digits || census.upper * 3 > run.size);
}

static bool is_end_line(Bytes rest, Bytes run)
{
    return run.size == 3 && run.data > rest.data && memcmp(run.data - 1, "-END", 4) == 0;
}

size_t key_block_size(Bytes rest)
{
    size_t size = 0, at = 0, tail = 0, short_runs = 0;
    for (Bytes run; (run = next_run(rest, &at, size + WIDEST_GAP)).size;) {
        if (is_end_line(rest, run))
            return size && short_runs == 1 ? tail : size;
        if (is_material(run) || (size && !short_runs && run.data[run.size - 1] == '=')) {
            size = at;
            short_runs = 0;
        } else {
            tail = at;
            short_runs++;
        }
    }
    return size && short_runs == 1 && tail == rest.size ? tail : size;
}

Bytes key_block_line(Bytes body, size_t *at)
{
    Bytes run;
    do
        run = next_run(body, at, body.size);
    while (run.size && !is_material(run) && *at < body.size);
    return run;
}
