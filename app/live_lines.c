#include "app/live_lines.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

enum { MOST_WAITING = 256 * 1024 };

/* A credential is known only once its line has ended, and a key once its block has. */
static size_t whole_part(Bytes text)
{
    for (const char *at = text.data, *end = at + text.size;
         (at = memmem(at, (size_t)(end - at), "-----BEGIN", strlen("-----BEGIN"))); at++)
        if (!memmem(at, (size_t)(end - at), "-----END", strlen("-----END"))) {
            text.size = (size_t)(at - text.data);
            break;
        }
    const char *last = memrchr(text.data, '\n', text.size);
    return last ? (size_t)(last + 1 - text.data) : 0;
}

static void on_output(void *context, int stream, Bytes piece)
{
    LiveLines *live = context;
    Buf *waiting = &live->waiting[stream];
    buf_add(waiting, piece.data, piece.size);
    if (waiting->size <= MOST_WAITING)
        return;
    /* No terminal keeps up with a flood, and nobody reads one. */
    size_t whole = whole_part(buf_bytes(waiting));
    whole = whole ? whole : waiting->size;
    Buf rest = {0};
    buf_printf(&rest, "[%zu bytes are left out]\n", whole);
    buf_add(&rest, waiting->data + whole, waiting->size - whole);
    buf_free(waiting);
    *waiting = rest;
}

Onlooker live_lines_start(LiveLines *live, Bytes code, const Strings *args)
{
    AUTO_ARENA Arena arena = {0};
    secrets_learn(&live->known, code);
    (void)secrets_mask_words(&arena, args, &live->known);
    return (Onlooker){on_output, .context = live};
}

Strings live_lines_take(LiveLines *live, Arena *arena, bool all)
{
    Strings lines = {0};
    for (Buf *waiting = live->waiting; waiting < live->waiting + ARRAY_LEN(live->waiting);
         waiting++) {
        size_t size = all ? waiting->size : whole_part(buf_bytes(waiting));
        if (!size)
            continue;
        Bytes text = secrets_mask_known(arena, arena_bytes(arena, (Bytes){waiting->data, size}),
                                        &live->known);
        buf_drop(waiting, size);
        for (Bytes line; line_next(&text, &line);) {
            AUTO_BUF Buf visible = {0};
            line.size -= line_ends(line, "\r");
            const char *redrawn = memrchr(line.data, '\r', line.size);
            text_add_visible(&visible,
                             redrawn ? line_skip(line, (size_t)(redrawn + 1 - line.data)) : line,
                             false);
            VEC_PUSH(arena, &lines, arena_strdup(arena, buf_text(&visible)));
        }
    }
    return lines;
}

void live_lines_free(LiveLines *live)
{
    secrets_known_free(&live->known);
    buf_free(&live->waiting[0]);
    buf_free(&live->waiting[1]);
}
