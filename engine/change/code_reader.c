#include "engine/change/code_reader.h"

#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/git/objects.h"
#include "engine/lang/codefile.h"

#include <sys/param.h>
#include <sys/stat.h>

enum { MOST_KEPT = 512 * 1024 * 1024 };

/* Several paths may have one blob. */
typedef struct {
    CodeRead read;
    bool named;
    size_t limit;
} Blob;

static CodeRead keep(CodeReader *reader, Bytes bytes)
{
    reader->kept += bytes.size;
    return reader->kept > MOST_KEPT
               ? (CodeRead){.fault = "the change is too large to scan as one; split it"}
               : (CodeRead){arena_bytes(reader->changes->arena, bytes)};
}

static bool is_wanted_blob(const char *path, Content content)
{
    return content.place == CONTENT_IN_GIT && (codefile_may_be(path, content.mode) ||
                                               (S_ISLNK(content.mode) && codefile_is_named(path)));
}

static void want(CodeReader *reader, const char *path, Content content)
{
    Arena *arena = reader->changes->arena;
    if (!is_wanted_blob(path, content))
        return;
    void **slot = map_put(arena, &reader->blobs, bytes_of(content.blob));
    if (!*slot) {
        *slot = ARENA_NEW(arena, Blob);
        VEC_PUSH(arena, &reader->ids, content.blob);
    }
    Blob *blob = *slot;
    *blob = (Blob){{.fault = "git cannot read it"},
                   blob->named || codefile_is_named(path),
                   MAX(blob->limit, codefile_limit(path))};
}

static bool take_blob(const GitObject *object, Bytes bytes, void *context)
{
    CodeReader *reader = context;
    Blob *blob = map_get(&reader->blobs, bytes_of(object->name));
    blob->read = blob->named || codefile_is_script(bytes) ? keep(reader, bytes) : (CodeRead){0};
    return true;
}

/* git is ended once it has given the start. */
static bool may_be_script(const GitCall *call, const char *id)
{
    AUTO_GIT_ANSWER GitAnswer start = {0};
    AUTO_ERROR Error cut_short = {0};
    (void)git_call(call, GIT_WORDS("cat-file", "blob", id), bytes_of(""), LANGUAGE_START, &start,
                   &cut_short);
    return !start.out.size || codefile_is_script(buf_bytes(&start.out));
}

bool code_reader_start(CodeReader *reader, Error *error)
{
    Arena *arena = reader->changes->arena;
    const GitCall *call = &reader->changes->git;
    VEC_EACH (change, &reader->changes->list) {
        want(reader, change->path, change->after);
        want(reader, change->from, change->before);
        want(reader, change->path, change->merged);
    }
    GitObjects all = {0}, small = {0};
    if (!objects_find(arena, call, &reader->ids, &all, error))
        return false;
    VEC_EACH (object, &all) {
        Blob *blob = map_get(&reader->blobs, bytes_of(object->name));
        if (object->size <= blob->limit)
            VEC_PUSH(arena, &small, *object);
        else if (blob->named || may_be_script(call, object->id))
            blob->read.fault = arena_printf(arena, "it is larger than the limit of %s",
                                            text_size(arena, blob->limit));
        else
            blob->read = (CodeRead){0};
    }
    return objects_read(call, &small, take_blob, reader, error);
}

static CodeRead read_file(CodeReader *reader, const char *path, const char *file)
{
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error error = {0};
    return file_read(file, codefile_limit(path), &bytes, &error)
               ? keep(reader, buf_bytes(&bytes))
               : (CodeRead){.fault = arena_strdup(reader->changes->arena, error.message)};
}

CodeRead code_reader_get(CodeReader *reader, const char *path, Content content)
{
    CodeRead read = {0};
    if (content.place == CONTENT_IN_MEMORY)
        read.bytes = content.bytes;
    else if (content.link)
        read.bytes = codefile_is_named(path) ? bytes_of(content.link) : read.bytes;
    else if (content.place == CONTENT_ON_DISK &&
             codefile_is_on_disk(path, content.file, content.mode))
        read = read_file(reader, path, content.file);
    else if (is_wanted_blob(path, content))
        read = ((Blob *)map_get(&reader->blobs, bytes_of(content.blob)))->read;
    return read.fault || codefile_is(path, read.bytes) ? read : (CodeRead){0};
}
