#include "app/open_file.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/git/merge.h"
#include "engine/lang/intake/intake.h"
#include "engine/workspace/agent_origin.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* The path had no link when it was opened, so one that stands there now leads somewhere else. */
static bool read_in_place(const char *path, Buf *bytes, Error *error)
{
    AUTO_CLOSE int fd = file_open_unnoticed(path);
    struct stat info;
    if (fd >= 0 && fstat(fd, &info) == 0 && !S_ISREG(info.st_mode))
        errno = EINVAL;
    else if (fd >= 0 && fd_read_all(fd, INTAKE_LIMIT, bytes))
        return true;
    return error_set(error, "cannot read %s to see whether it changed: %m", path);
}

/* Of an answer or a notebook, a check leaves only the program in the editor. */
static bool is_all_program(const char *name, Bytes bytes)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error stays_as_it_is = {0};
    Source source;
    return !intake_read(&arena, name, bytes, &source, &stays_as_it_is) ||
           bytes_equal(source.bytes, bytes);
}

/* One that was not may be older than a text that was checked and never saved. */
static bool was_written_since(const Receipt *receipt)
{
    struct stat info;
    int64_t checked;
    return stat(receipt->path, &info) == 0 && clock_read(receipt->at, &checked) &&
           info.st_ctime >= checked;
}

OpenFile open_file_of(Arena *arena, const char *name, Bytes bytes)
{
    const char *path = file_real_path(arena, name);
    if (!path || text_starts(path, "/dev/") || text_starts(path, "/proc/"))
        return (OpenFile){0};
    return (OpenFile){arena_strdup(arena, name), path, arena_bytes(arena, bytes)};
}

OpenFile open_file_of_record(Arena *arena, const Record *record, Bytes *text)
{
    const Receipt *receipt = &record->receipt;
    AUTO_ERROR Error gone = {0};
    AUTO_BUF Buf now = {0};
    *text = receipt->source;
    /* A caged agent's path is its own word. */
    if (!receipt->path || agent_origin_read(arena, receipt->origin, &(AgentName){0}))
        return (OpenFile){0};
    OpenFile file = {arena_strdup(arena, receipt->name), arena_strdup(arena, receipt->path)};
    if (!read_in_place(file.path, &now, &gone))
        return file;
    const char *sha256 = digest_sha256(arena, buf_bytes(&now));
    bool is_same = text_equal(sha256, receipt->sha256);
    if (!is_same && (!now.size || !is_all_program(file.path, buf_bytes(&now))))
        return file;
    if (!is_same && text_equal(sha256, receipt->follows))
        file.base = receipt->source_masked ? (Bytes){0} : arena_bytes(arena, buf_bytes(&now));
    else if (is_same || (record->queued && !receipt->change_only && was_written_since(receipt)))
        *text = file.base = arena_bytes(arena, buf_bytes(&now));
    return file;
}

OpenFile open_file_copy(Arena *arena, const OpenFile *file)
{
    return (OpenFile){arena_strdup(arena, file->name), arena_strdup(arena, file->path),
                      file->base.data ? arena_bytes(arena, file->base) : (Bytes){0}};
}

SaveOutcome open_file_save(Arena *arena, OpenFile *file, Bytes text, Buf *merged, Error *error)
{
    AUTO_BUF Buf now = {0};
    if (memmem(text.data, text.size, MERGE_MARK, strlen(MERGE_MARK))) {
        error_set(error, "the text still has a conflict's marks; keep one side of each");
        return SAVE_FAILED;
    }
    bool is_gone = access(file->path, F_OK) < 0 && errno == ENOENT;
    if (!is_gone && !read_in_place(file->path, &now, error))
        return SAVE_FAILED;
    bool was_changed = !is_gone && !bytes_equal(buf_bytes(&now), file->base);
    if (was_changed && merge_texts(file->base, text, buf_bytes(&now), merged)) {
        file->base = arena_bytes(arena, buf_bytes(&now));
        return SAVE_CONFLICT;
    }
    /* Merging takes time, in which it may have been written again. */
    AUTO_BUF Buf again = {0};
    if (was_changed && (!read_in_place(file->path, &again, error) ||
                        !bytes_equal(buf_bytes(&again), buf_bytes(&now)))) {
        error_set(error, "%s is being written to; save again", file->path);
        return SAVE_FAILED;
    }
    text = was_changed ? buf_bytes(merged) : text;
    if (!open_file_overwrite(file->path, text, file_usual_mode(), error))
        return SAVE_FAILED;
    file->base = arena_bytes(arena, text);
    return was_changed ? SAVE_MERGED : SAVE_WRITTEN;
}

bool open_file_overwrite(const char *path, Bytes text, mode_t mode, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = file_real_path(&arena, path);
    struct stat status;
    if (!real)
        return file_save(path, text, mode, false, error);
    if (stat(real, &status) != 0 || access(real, W_OK) != 0)
        return error_set(error, "cannot write %s: %m", path);
    return file_save(real, text, status.st_mode & ACCESSPERMS, true, error);
}
