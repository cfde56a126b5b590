#include "engine/workspace/masked_patch.h"

#include "engine/base/line.h"
#include "engine/lang/codefile.h"
#include "engine/policy/secrets/secrets.h"

#define NEXT_FILE "\ndiff --git "

/* A file as it was, or as it is. Both texts are used up from their start, line by line. */
typedef struct {
    Bytes plain, masked;
    long line; /* that comes next */
} Side;

/* Up to and with the newline with which `mark` begins, or else all. */
static Bytes take_until(Bytes *rest, const char *mark)
{
    const char *found = memmem(rest->data, rest->size, mark, strlen(mark));
    Bytes piece = {rest->data, found ? (size_t)(found - rest->data) + 1 : rest->size};
    *rest = line_skip(*rest, piece.size);
    return piece;
}

/* git can be set to leave the space out before an empty line that is unchanged. */
static bool is_on_side(Bytes line, char sign)
{
    return *line.data == sign || *line.data == ' ' || *line.data == '\n';
}

static Bytes without_sign(Bytes line)
{
    return *line.data == '\n' ? line : (Bytes){line.data + 1, line.size - 1};
}

static Side read_side(Arena *arena, Bytes whole, char sign)
{
    AUTO_BUF Buf text = {0};
    char *name = arena_strdup(arena, "");
    for (Bytes head = take_until(&whole, "\n@@ "), line; (line = take_until(&head, "\n")).size;)
        if (*line.data == sign)
            name = arena_copy(arena, line.data, line.size);
    for (size_t size = strlen(name); size && strchr("\n\t\"", name[size - 1]);)
        name[--size] = '\0';
    for (Bytes line; (line = take_until(&whole, "\n")).size;)
        if (is_on_side(line, sign))
            buf_add(&text, without_sign(line).data, without_sign(line).size);
    Bytes plain = arena_bytes(arena, buf_bytes(&text));
    return (Side){plain, codefile_mask(arena, name, plain), 1};
}

/* `range` is a hunk's first line. */
static void go_to(Side *side, const char *range, char sign)
{
    const char *at = strchr(range, sign);
    long line = at ? strtol(at + 1, NULL, 10) : 0;
    for (; side->line < line && side->plain.size; side->line++) {
        take_until(&side->plain, "\n");
        take_until(&side->masked, "\n");
    }
}

/* A running agent may have changed the file between the two patches. */
static Bytes take_line(Arena *arena, Side *side, Bytes text)
{
    Bytes plain = take_until(&side->plain, "\n"), masked = take_until(&side->masked, "\n");
    side->line++;
    return bytes_equal(plain, text) ? masked : secrets_mask(arena, arena_bytes(arena, text));
}

static void add_file(Buf *out, Bytes patch, Bytes whole)
{
    AUTO_ARENA Arena arena = {0};
    Side old = read_side(&arena, whole, '-'), new = read_side(&arena, whole, '+');
    Bytes head = secrets_mask(&arena, arena_bytes(&arena, take_until(&patch, "\n@@ ")));
    buf_add(out, head.data, head.size);
    for (Bytes line; (line = take_until(&patch, "\n")).size;) {
        Bytes text = without_sign(line), shown = text;
        if (is_on_side(line, '-'))
            shown = take_line(&arena, &old, text);
        if (is_on_side(line, '+'))
            shown = take_line(&arena, &new, text);
        if (*line.data == '@') {
            shown = secrets_mask(&arena, arena_bytes(&arena, text));
            go_to(&old, shown.data, '-');
            go_to(&new, shown.data, '+');
        }
        buf_add(out, line.data, line.size - text.size);
        buf_add(out, shown.data, shown.size);
    }
}

Bytes masked_patch(Arena *arena, Bytes patch, Bytes whole)
{
    AUTO_BUF Buf out = {0};
    while (patch.size)
        add_file(&out, take_until(&patch, NEXT_FILE), take_until(&whole, NEXT_FILE));
    return arena_bytes(arena, buf_bytes(&out));
}
