#include "engine/git/objects.h"

#include "engine/base/text.h"

#include <string.h>

enum { HEADER_ROOM = 128, BATCH_BYTES = 8 * 1024 * 1024 };

static bool ask(Arena *arena, const GitCall *call, const char *const *words, const Strings *lines,
                char end, Strings *pieces, Error *error)
{
    AUTO_BUF Buf input = {0};
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    VEC_EACH (line, lines)
        buf_printf(&input, "%s\n", *line);
    if (!git_call(call, words, buf_bytes(&input), GIT_LIST_LIMIT, &answer, error))
        return false;
    *pieces = text_split(arena, buf_bytes(&answer.out), end);
    return true;
}

bool objects_find(Arena *arena, const GitCall *call, const Strings *names, GitObjects *objects,
                  Error *error)
{
    Strings lines = {0};
    if (names->len && !ask(arena, call, GIT_WORDS("cat-file", "--batch-check", "--buffer"), names,
                           '\n', &lines, error))
        return false;
    for (size_t at = 0; at < lines.len && at < names->len; at++) {
        char *rest = arena_strdup(arena, lines.items[at]);
        const char *id = strsep(&rest, " "), *type = strsep(&rest, " ");
        if (rest && !text_ends(lines.items[at], " missing"))
            VEC_PUSH(arena, objects,
                     (GitObject){id, type, strtoull(rest, NULL, 10), names->items[at]});
    }
    return true;
}

/* Each is a line that starts with its id, its bytes, and a newline. */
static bool take(Buf *out, size_t *at, const GitObject *object, Bytes *bytes)
{
    const char *end = *at < out->size ? memchr(out->data + *at, '\n', out->size - *at) : NULL;
    size_t start = end ? (size_t)(end - out->data) + 1 : 0;
    if (!end || !text_starts(out->data + *at, object->id) || out->size - start <= object->size)
        return false;
    out->data[start + object->size] = '\0';
    *bytes = (Bytes){out->data + start, object->size};
    *at = start + object->size + 1;
    return true;
}

bool objects_read(const GitCall *call, const GitObjects *objects, ObjectVisit *visit, void *context,
                  Error *error)
{
    for (size_t first = 0, next = 0; first < objects->len;) {
        AUTO_BUF Buf ids = {0};
        AUTO_GIT_ANSWER GitAnswer answer = {0};
        size_t room = 0;
        for (; next < objects->len && room < BATCH_BYTES; next++) {
            buf_printf(&ids, "%s\n", objects->items[next].id);
            room += objects->items[next].size + HEADER_ROOM;
        }
        if (!git_call(call, GIT_WORDS("cat-file", "--batch", "--buffer"), buf_bytes(&ids), room,
                      &answer, error))
            return false;
        for (size_t at = 0; first < next; first++) {
            Bytes bytes;
            if (!take(&answer.out, &at, &objects->items[first], &bytes))
                return error_set(error, "git cannot read the object %s", objects->items[first].id);
            if (!visit(&objects->items[first], bytes, context))
                return true;
        }
    }
    return true;
}

bool objects_diff(Arena *arena, const GitCall *call, const char *const *words, const Strings *input,
                  TreeChanges *changes, Error *error)
{
    Strings argv = {0}, fields = {0};
    strings_add_words(arena, &argv, GIT_WORDS(words[0], "-r", "-z", "--raw", "--no-abbrev"));
    strings_add_words(arena, &argv, words + 1);
    VEC_PUSH(arena, &argv, NULL);
    if (!ask(arena, call, argv.items, input, '\0', &fields, error))
        return false;
    const char *commit = NULL;
    for (size_t at = 0; at < fields.len; at++) {
        if (fields.items[at][0] != ':') {
            commit = fields.items[at];
            continue;
        }
        Strings about = text_split(arena, bytes_of(fields.items[at] + 1), ' ');
        bool is_renamed = about.len == 5 && about.items[4][0] == 'R';
        at += 1 + is_renamed;
        if (about.len != 5 || at >= fields.len)
            return error_set(error, "cannot read git's list of changes");
        VEC_PUSH(arena, changes,
                 (TreeChange){commit, (unsigned)strtoul(about.items[0], NULL, 8),
                              (unsigned)strtoul(about.items[1], NULL, 8), about.items[2],
                              about.items[3], fields.items[at], about.items[4][0] == 'U',
                              fields.items[at - is_renamed]});
    }
    return true;
}

const char *objects_base(Arena *arena, const GitCall *call, const char *one, const char *other,
                         Error *error)
{
    AUTO_ERROR Error unrelated = {0};
    const char *id = git_call_line(arena, call, GIT_WORDS("merge-base", one, other), &unrelated);
    return id ? id
              : git_call_line(arena, call, GIT_WORDS("hash-object", "-t", "tree", "--stdin"),
                              error);
}
