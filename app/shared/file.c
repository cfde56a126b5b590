#include "app/shared/file.h"

#include "engine/base/digest.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/policy/shared_files.h"
#include "engine/receipt/fields.h"

#include <inttypes.h>

#define DIGEST "\nsha256 "
#define BESIDE "beside "
#define SIGNED "cagecheck approvals %s\n"

enum { FINDING_DIGITS = 12, OTHER_DIGITS = 8, PARTS_SIZE = FINDING_DIGITS + 2 * OTHER_DIGITS + 3 };

static const Field fields[] = {
    {"revokes", MEMBER(SharedFile, revokes), FIELD_OMITTED_IF_UNSET},
    {"path", MEMBER(SharedFile, path)},
    {"rule", MEMBER(SharedFile, rule)},
    {"target", MEMBER(SharedFile, target), FIELD_NULL_IF_UNSET},
    {"note", MEMBER(SharedFile, note), FIELD_NULL_IF_UNSET},
    {"by", MEMBER(SharedFile, by)},
    {"at", MEMBER(SharedFile, at)},
    {"count", MEMBER(SharedFile, count)},
    {"alike", MEMBER(SharedFile, alike)},
    {"fingerprint", MEMBER(SharedFile, fingerprint)},
    {"source", MEMBER(SharedFile, source)},
    {"receipt", MEMBER(SharedFile, receipt)},
    {"decision", MEMBER(SharedFile, decision)},
    {"repository", MEMBER(SharedFile, repository)},
    {"addresses", MEMBER(SharedFile, addresses)},
    {0},
};

Bytes shared_file_name_part(const char *name, NamedPart part)
{
    return part == NAMED_FINDING
               ? (Bytes){name, FINDING_DIGITS}
               : (Bytes){name + FINDING_DIGITS + 1 + (part == NAMED_SOURCE ? OTHER_DIGITS + 1 : 0),
                         OTHER_DIGITS};
}

bool shared_file_is_name(const char *name)
{
    size_t stem = strspn(name, DIGITS "abcdef-");
    return stem > PARTS_SIZE &&
           (text_equal(name + stem, SHARED_APPROVED) || text_equal(name + stem, SHARED_REVOKED));
}

const char *shared_file_name(Arena *arena, const SharedFile *file)
{
    return arena_printf(arena, "%.*s-%.*s-%.*s-%s-%" PRId64 "%s", FINDING_DIGITS, file->fingerprint,
                        OTHER_DIGITS, digest_sha256(arena, bytes_of(file->path)), OTHER_DIGITS,
                        file->source, text_or_empty(file->receipt), file->decision,
                        file->revokes ? SHARED_REVOKED : SHARED_APPROVED);
}

/* Their order does not count. No object can be taken for such a pair, which is no JSON object. */
static const char *digest_of_pair(Arena *arena, Map *known, const char *one, const char *other)
{
    bool is_first = strcmp(one, other) < 0;
    Bytes pair = bytes_of(
        text_join(arena, bytes_of(is_first ? one : other), ' ', bytes_of(is_first ? other : one)));
    void **digest = map_put(arena, known, pair);
    return *digest ? *digest : (*digest = digest_sha256(arena, pair));
}

static const char *grow_tree(Arena *arena, const SharedFile *files, Buf *texts, size_t count)
{
    if (count == 1) {
        AUTO_JSON json_t *json = fields_write(fields, files);
        AUTO_FREE char *object = mem_require(json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII));
        const char *digest = digest_sha256(arena, bytes_of(object));
        buf_printf(texts, "%s" DIGEST "%s\n", object, digest);
        return digest;
    }
    size_t half = count / 2;
    const char *left = grow_tree(arena, files, texts, half);
    const char *right = grow_tree(arena, files + half, texts + half, count - half);
    for (size_t at = 0; at < count; at++)
        buf_printf(&texts[at], BESIDE "%s\n", at < half ? right : left);
    return digest_of_pair(arena, &(Map){0}, left, right);
}

const char *shared_file_texts(Arena *arena, const SharedFiles *files, Strings *texts)
{
    Buf *made = arena_alloc(arena, files->len * sizeof *made);
    const char *root = files->len ? grow_tree(arena, files->items, made, files->len) : "";
    for (size_t at = 0; at < files->len; at++) {
        VEC_PUSH(arena, texts, arena_strdup(arena, buf_text(&made[at])));
        buf_free(&made[at]);
    }
    return arena_printf(arena, SIGNED, root);
}

bool shared_file_read(Arena *arena, Map *pairs, const char *name, Bytes content, SharedFile *file,
                      Seal *seal)
{
    /* A checkout may have converted its line ends. */
    content = text_with_newlines(arena, content);
    const char *end = memmem(content.data, content.size, DIGEST, strlen(DIGEST));
    if (!end || memchr(content.data, '\0', content.size) ||
        !line_ends(content, "-----END SSH SIGNATURE-----\n"))
        return false;
    Bytes object = {content.data, (size_t)(end - content.data)}, line;
    Bytes rest = line_skip(content, object.size + strlen(DIGEST));
    const char *digest = digest_sha256(arena, object);
    if (!line_next(&rest, &line) || !line_is(line, digest))
        return false;
    while (line_take(&rest, BESIDE) && line_next(&rest, &line))
        digest = digest_of_pair(arena, pairs, digest, arena_bytes(arena, line).data);
    *seal = (Seal){arena_printf(arena, SIGNED, digest), arena_bytes(arena, rest).data};
    *file = (SharedFile){0};
    AUTO_JSON json_t *json = json_load_bounded(object, JSON_REJECT_DUPLICATES, NULL);
    return !fields_read(arena, fields, json, file) && file->count > 0 &&
           text_equal(shared_file_name(arena, file), name);
}
