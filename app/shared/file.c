#include "app/shared/file.h"

#include "engine/base/digest.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/policy/shared_files.h"
#include "engine/receipt/fields.h"

#include <inttypes.h>

#define CHECKSUM "\nsha256 "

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
    {0},
};

NamePart shared_file_name_part(Arena *arena, NamedPart part, const char *value)
{
    if (part == NAMED_FINDING)
        return (NamePart){0, FINDING_DIGITS, value};
    return part == NAMED_PATH
               ? (NamePart){FINDING_DIGITS + 1, OTHER_DIGITS, digest_sha256(arena, bytes_of(value))}
               : (NamePart){FINDING_DIGITS + OTHER_DIGITS + 2, OTHER_DIGITS, value};
}

bool shared_file_name_has(const char *name, NamePart part)
{
    return name[part.at] == *part.digits && strncmp(name + part.at, part.digits, part.size) == 0;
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
                        OTHER_DIGITS, shared_file_name_part(arena, NAMED_PATH, file->path).digits,
                        OTHER_DIGITS, file->source, file->receipt, file->decision,
                        file->revokes ? SHARED_REVOKED : SHARED_APPROVED);
}

static const char *with_checksum(Arena *arena, Bytes json)
{
    return arena_printf(arena, "%.*s" CHECKSUM "%s\n", (int)json.size, json.data,
                        digest_sha256(arena, json));
}

const char *shared_file_text(Arena *arena, const SharedFile *file)
{
    AUTO_JSON json_t *json = fields_write(fields, file);
    AUTO_FREE char *text = mem_require(json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII));
    return with_checksum(arena, bytes_of(text));
}

bool shared_file_read(Arena *arena, const char *name, Bytes content, SharedFile *file, Bytes *text,
                      const char **signature)
{
    /* A checkout may have converted its line ends. */
    content = arena_bytes(arena, text_with_newlines(arena, content));
    const char *end = strstr(content.data, CHECKSUM);
    if (!end || strlen(content.data) != content.size)
        return false;
    Bytes object = {content.data, (size_t)(end - content.data)};
    *text = bytes_of(with_checksum(arena, object));
    if (!text_starts(content.data, text->data))
        return false;
    *signature = content.data + text->size;
    *file = (SharedFile){0};
    AUTO_JSON json_t *json = json_load_bounded(object, JSON_REJECT_DUPLICATES, NULL);
    return !fields_read(arena, fields, json, file) && file->count > 0 &&
           text_equal(shared_file_name(arena, file), name);
}
