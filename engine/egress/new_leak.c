#include "engine/egress/new_leak.h"

#include "engine/base/map.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_EXCUSED = 64, FIRST_GUESS = 64, LONGEST_FIND = 64 * 1024 };
enum { NARROWEST_WRAP = 60, WIDEST_WRAP = 100 };

/* Lines keep their numbers. */
static void blank(char *text, size_t size)
{
    for (size_t at = 0; at < size; at++)
        text[at] = text[at] == '\n' ? '\n' : ' ';
}

/* A shape is compared whole: two private keys may begin with the same lines. */
static void blank_old_shapes(char *text, size_t size, Bytes older)
{
    AUTO_ARENA Arena arena = {0};
    Map held = {0};
    SecretList before = secrets_find_sure(&arena, older),
               now = secrets_find_sure(&arena, (Bytes){text, size});
    VEC_EACH (secret, &before)
        map_add(&arena, &held, (Bytes){older.data + secret->start, secret->size});
    VEC_EACH (secret, &now)
        if (map_get(&held, (Bytes){text + secret->start, secret->size}))
            blank(text + secret->start, secret->size);
}

static bool shows(const Vault *vault, Bytes piece, const Leak *leak)
{
    AUTO_ARENA Arena arena = {0};
    Leak again = vault_search(vault, &arena, arena_bytes(&arena, piece));
    return text_equal(again.rule, leak->rule) && text_equal(again.what, leak->what);
}

/* A find has no known end, so this is the fewest bytes that give it again; 0 if none do. */
static size_t least_size(const Vault *vault, Bytes rest, const Leak *leak)
{
    size_t too_few = 0, enough = MIN(FIRST_GUESS, rest.size);
    while (!shows(vault, (Bytes){rest.data, enough}, leak)) {
        if (enough == rest.size || enough >= LONGEST_FIND)
            return 0;
        too_few = enough;
        enough = MIN(2 * enough, rest.size);
    }
    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;
        *(shows(vault, (Bytes){rest.data, middle}, leak) ? &enough : &too_few) = middle;
    }
    return enough;
}

/* An encoded shape shows before it ends, so the rest of its word counts too, on every line over
 * which it is wrapped. */
static size_t word_end(Bytes rest, size_t at)
{
    for (;;) {
        at += strcspn(rest.data + at, " \t\r\n\"'");
        const char *line = memrchr(rest.data, '\n', at);
        size_t width = line ? at - (size_t)(line - rest.data) : at;
        if (width < NARROWEST_WRAP || width > WIDEST_WRAP || rest.data[at - 1] == '=' ||
            (rest.data[at] != '\n' && rest.data[at] != '\r'))
            return at;
        at += strspn(rest.data + at, " \t\r\n");
    }
}

/* Where a find ends cannot be told under some encodings, and its beginning may be another's too. */
static bool may_be_old(const Leak *leak, size_t size)
{
    const char *under = leak->under;
    if (!leak->rule || text_equal(leak->rule, "unscannable") || leak->at >= size)
        return false;
    return under ? !strstr(under, "zip") && !strstr(under, "deflate") && !strstr(under, "UTF-16")
                 : text_equal(leak->rule, "secret_value");
}

Leak new_leak(const Vault *vault, Arena *arena, Bytes bytes, Bytes older)
{
    AUTO_BUF Buf copy = {0};
    buf_add(&copy, bytes.data, bytes.size);
    blank_old_shapes(copy.data, copy.size, older);
    for (int excused = 0;; excused++) {
        Leak leak = vault_search(vault, arena, buf_bytes(&copy));
        if (excused == MOST_EXCUSED || !may_be_old(&leak, copy.size))
            return leak;
        Bytes rest = {copy.data + leak.at, copy.size - leak.at};
        size_t size = least_size(vault, rest, &leak);
        size = size && !text_equal(leak.rule, "secret_value") ? word_end(rest, size) : size;
        if (!size || !memmem(older.data, older.size, rest.data, size))
            return leak;
        blank(copy.data + leak.at, size);
    }
}
