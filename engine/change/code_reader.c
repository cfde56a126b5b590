#include "engine/change/code_reader.h"

#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/git/objects.h"
#include "engine/lang/codefile.h"

static CodeRead read_blob(ObjectReader *objects, Arena *arena, const char *path, const char *id)
{
    GitObject object = objects_get(objects, id, codefile_limit(path));
    if (!text_equal(object.type, "blob"))
        return (CodeRead){.fault = "git cannot read it"};
    if (!codefile_is(path, object.bytes))
        return (CodeRead){0};
    return objects_is_whole_blob(&object)
               ? (CodeRead){arena_bytes(arena, object.bytes)}
               : (CodeRead){.fault = arena_printf(arena, "it is larger than the limit of %s",
                                                  text_size(arena, codefile_limit(path)))};
}

CodeRead code_reader_get(ObjectReader *objects, Arena *arena, const char *path, Content content)
{
    AUTO_BUF Buf file = {0};
    AUTO_ERROR Error error = {0};
    Bytes bytes = {0};
    if (content.place == CONTENT_IN_MEMORY) {
        bytes = content.bytes;
    } else if (content.link) {
        bytes = codefile_is_named(path) ? bytes_of(content.link) : bytes;
    } else if (content.place == CONTENT_ON_DISK &&
               codefile_is_on_disk(path, content.file, content.mode)) {
        if (!file_read(content.file, codefile_limit(path), &file, &error))
            return (CodeRead){.fault = arena_strdup(arena, error.message)};
        bytes = arena_bytes(arena, buf_bytes(&file));
    } else if (content.place == CONTENT_IN_GIT &&
               (codefile_may_be(path, content.mode) ||
                (S_ISLNK(content.mode) && codefile_is_named(path)))) {
        return read_blob(objects, arena, path, content.blob);
    }
    return (CodeRead){codefile_is(path, bytes) ? bytes : (Bytes){0}};
}
