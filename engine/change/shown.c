#include "engine/change/shown.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/from_git.h"
#include "engine/change/loss/loaded.h"
#include "engine/change/loss/table_file.h"
#include "engine/change/picture.h"
#include "engine/git/diff.h"
#include "engine/git/index.h"
#include "engine/lang/codefile.h"
#include "engine/receipt/wording.h"

#include <sys/param.h>
#include <unistd.h>

enum { HEAD = 128 * 1024, MOST_LINES = 1000000 };

const Content *shown_content(const Change *change)
{
    return change->after.place ? &change->after : &change->before;
}

bool shown_has_new_bytes(const Change *change)
{
    const Content *before = &change->before, *after = &change->after;
    if (S_ISDIR(shown_content(change)->mode) || change->kind == CHANGE_MODE)
        return false;
    if (change->kind != CHANGE_RENAMED || before->place != after->place)
        return true;
    return before->place == CONTENT_IN_MEMORY ? !bytes_equal(before->bytes, after->bytes)
                                              : !text_equal(before->file, after->file);
}

ChangeVerb shown_verb(const Change *change)
{
    if (change->kind == CHANGE_ADDED || change->kind == CHANGE_REMOVED)
        return change->kind == CHANGE_ADDED ? VERB_ADDED : VERB_REMOVED;
    if (shown_has_new_bytes(change))
        return VERB_CHANGED;
    const struct stat *was = change->before.info, *is = change->after.info;
    if (change->before.mode != change->after.mode || (was && is && was->st_gid != is->st_gid))
        return VERB_MODE;
    if (change->kind == CHANGE_MODE)
        return VERB_TOUCHED;
    return text_equal(path_base(change->from), path_base(change->path)) ? VERB_MOVED : VERB_RENAMED;
}

const char *shown_verb_name(ChangeVerb verb)
{
    static const char *const names[VERB_COUNT] = {"lost",  "removed", "changed", "mode",
                                                  "added", "renamed", "moved",   "touched"};
    return names[verb];
}

const char *shown_base(Arena *arena, const Strings *folders)
{
    const char *base = folders->len ? folders->items[0] : "/";
    VEC_EACH (folder, folders)
        while (base[1] && !path_within(*folder, base))
            base = path_folder(arena, base);
    return base;
}

const char *shown_path(Arena *arena, const char *base, const Change *change, const char *path)
{
    path = path_from(text_equal(path, ".") ? change->root : path_join(arena, change->root, path),
                     base);
    return S_ISDIR(shown_content(change)->mode)
               ? text_join(arena, bytes_of(path), '/', bytes_of(""))
               : path;
}

const char *shown_name(Arena *arena, const char *base, const Change *change)
{
    const char *path = shown_path(arena, base, change, change->path);
    return change->kind != CHANGE_RENAMED
               ? path
               : arena_printf(arena, "%s -> %s", shown_path(arena, base, change, change->from),
                              path);
}

typedef struct {
    Bytes bytes; /* all of it, its start, or none */
    uint64_t size;
    bool is_whole, is_text, is_stale;
    Bytes text; /* to be read, even if it is UTF-16 and so fit for no patch; else no data */
} Side;

static bool is_text(Bytes bytes)
{
    /* A PDF and a small git object may lack a NUL. */
    return (bytes.size <= MOST_LINES || line_number_at(bytes, bytes.size) <= MOST_LINES) &&
           !memchr(bytes.data, 0, bytes.size) && !text_starts(bytes.data, "%PDF-") &&
           !text_starts(bytes.data, "x\x01");
}

/* Whatever has taken the file's place since may be a secret, so only the same file is read. */
static bool is_as_seen(Arena *arena, int fd, const Content *content, bool is_index, size_t limit)
{
    struct stat now;
    if (fstat(fd, &now) != 0 || !S_ISREG(now.st_mode) || now.st_size != content->info->st_size)
        return false;
    /* The digest of git's index leaves out what git refreshes, so its time has to do. */
    if (content->digest && !is_index)
        return (size_t)now.st_size > limit || text_equal(digest_file(arena, fd), content->digest);
    return !clock_compare(now.st_mtim, content->info->st_mtim);
}

/* Of a picture, and of other bytes that only go, the start will do. */
static void read_file(Arena *arena, const Change *change, const Content *content, size_t limit,
                      Side *side)
{
    bool goes = !change->after.place, is_index = content == &change->before &&
                                                 git_index_has_path(change_old_path(arena, change));
    AUTO_CLOSE int fd = file_open_unnoticed(content->file);
    side->is_stale =
        !is_as_seen(arena, fd, content, is_index, limit) || lseek(fd, 0, SEEK_SET) != 0;
    if (side->is_stale)
        return;
    AUTO_BUF Buf bytes = {0};
    size_t head = MIN(side->size, HEAD);
    ssize_t got = read(fd, buf_reserve(&bytes, head), head);
    buf_resize(&bytes, got > 0 ? (size_t)got : 0);
    if (bytes.size < side->size && side->size <= limit &&
        (is_text(buf_bytes(&bytes)) || !(goes || picture_describe(arena, buf_bytes(&bytes)))))
        (void)fd_read_all(fd, limit, &bytes);
    side->bytes = arena_bytes(arena, buf_bytes(&bytes));
}

static Side read_side(Arena *arena, const Change *change, const Content *content, size_t limit)
{
    Side side = {bytes_of(""), content->info ? (uint64_t)content->info->st_size : 0};
    /* What the code wrote in a secret's place is its own, and must be seen. */
    bool is_secret =
        change->is_secret && (content == &change->before || change_keeps_bytes(change));
    if (content->place && (is_secret || !(content->link || S_ISREG(content->mode))))
        return side;
    if (content->link || content->place == CONTENT_IN_MEMORY) {
        side.bytes = content->link ? bytes_of(content->link) : content->bytes;
        side.size = side.bytes.size;
    } else if (content->place == CONTENT_ON_DISK && content->info) {
        read_file(arena, change, content, limit, &side);
    } else if (content->place) {
        return side;
    }
    side.is_whole = !side.is_stale && side.bytes.size == side.size;
    side.is_text = side.is_whole && is_text(side.bytes);
    AUTO_LOADED Loaded loaded = {side.bytes};
    if (side.is_text)
        side.text = side.bytes;
    else if (side.is_whole && is_text(loaded_text(&loaded)))
        side.text = arena_bytes(arena, loaded_text(&loaded));
    return side;
}

/* "A -> B"; or one of them, where they are the same or the change has only one side. */
static const char *both(Arena *arena, const Change *change, const char *before, const char *after)
{
    if (!change->before.place || !change->after.place || text_equal(before, after))
        return change->after.place ? after : before;
    return arena_printf(arena, "%s -> %s", before, after);
}

static const char *size_of(Arena *arena, const Side *side)
{
    const char *picture = picture_describe(arena, side->bytes),
               *size = wording_rough_size(arena, side->size);
    return picture ? arena_printf(arena, "%s of %s", picture, size) : size;
}

static const char *digest_of(Arena *arena, const Side *side)
{
    return side->is_whole ? arena_printf(arena, "%.16s", digest_sha256(arena, side->bytes))
                          : "not taken";
}

static void describe_bytes(Arena *arena, ShownChange *shown, const Side *old, const Side *new)
{
    const Change *change = shown->change;
    strings_printf(arena, &shown->facts, "%s",
                   both(arena, change, size_of(arena, old), size_of(arena, new)));
    shown->is_picture = picture_describe(arena, (change->after.place ? new : old)->bytes);
    if (change->is_secret)
        strings_printf(arena, &shown->facts, "a secret, which is not read");
    else if (shown->is_stale)
        strings_printf(arena, &shown->facts, "not readable as the rehearsal had it");
    else if (picture_describe(arena, new->bytes) && change->after.digest)
        strings_printf(arena, &shown->details, "open %s", change->after.file);
    else if (change->after.place ? new->is_whole : old->is_whole)
        strings_printf(arena, &shown->details, "SHA-256 %s",
                       both(arena, change, digest_of(arena, old), digest_of(arena, new)));
}

static const char *time_of(Arena *arena, const struct stat *info)
{
    char text[64] = "out of range";
    struct tm parts;
    if (localtime_r(&info->st_mtime, &parts))
        (void)strftime(text, sizeof text, "%F %T", &parts);
    return arena_strdup(arena, text);
}

static void describe_info(Arena *arena, ShownChange *shown)
{
    const Change *change = shown->change;
    const Content *before = &change->before, *after = &change->after;
    const struct stat *was = before->info, *is = after->info;
    unsigned type = shown_content(change)->mode & S_IFMT, mode = after->mode & ALLPERMS;
    unsigned unusual = S_ISUID | S_ISGID | S_ISVTX | (S_ISDIR(type) ? 0 : S_IXUSR);
    if (shown_content(change)->link)
        strings_printf(arena, &shown->facts, "a link to %s",
                       both(arena, change, before->link, after->link));
    else if (!S_ISDIR(type) && !S_ISREG(type))
        strings_printf(arena, &shown->facts, "%s",
                       S_ISFIFO(type) ? "a FIFO" : "a socket or device");
    if (change->linked.place)
        strings_printf(arena, &shown->facts, "a hard link to %s",
                       shown_path(arena, change->root, change, change->linked.file));
    if (before->place && after->place && before->mode != after->mode)
        strings_printf(arena, &shown->facts, "mode %03o -> %03o", before->mode & ALLPERMS, mode);
    else if (!before->place && !S_ISLNK(type) && (mode & unusual || (is && mode & S_IWOTH)))
        strings_printf(arena, &shown->facts, "mode %03o", mode);
    if (was && is && was->st_gid != is->st_gid)
        strings_printf(arena, &shown->facts, "group %u -> %u", was->st_gid, is->st_gid);
    if (was && is && clock_compare(was->st_mtim, is->st_mtim) && !shown_has_new_bytes(change))
        strings_printf(arena, &shown->facts, "time %s",
                       both(arena, change, time_of(arena, was), time_of(arena, is)));
}

static Bytes masked(Arena *arena, const char *path, Bytes text)
{
    return codefile_mask(arena, path, table_file_mask(arena, path, text));
}

/* Lines are matched as they are, so that a new secret in the place of an old one shows as an edit.
 * They are masked with their whole file, which alone tells a string from code. */
static void make_hunks(Arena *arena, ShownChange *shown, const DiffPair *pair)
{
    AUTO_ARENA Arena scratch = {0};
    Diff diff = {0};
    Bytes old = masked(&scratch, shown->change->from, pair->old),
          new = masked(&scratch, shown->change->path, pair->new);
    size_t counts[DIFF_ADDED + 1] = {0};
    bool has_mask = false, is_table = table_file_is_named(shown->change->path);
    VEC_EACH (line, &pair->diff) {
        Bytes was = line->kind == DIFF_ADDED ? line->text : line_take_whole(&old),
              text = line->kind == DIFF_REMOVED ? line->text : line_take_whole(&new);
        /* A table that loses its header still holds its secrets. */
        if (line->kind == DIFF_REMOVED || (is_table && bytes_equal(text, line->text)))
            text = was;
        counts[line->kind]++;
        has_mask |= !bytes_equal(text, line->text);
        VEC_PUSH(&scratch, &diff, (DiffLine){line->kind, line->number, text});
    }
    shown->hunks = diff_hunks(arena, &diff);
    shown->is_masked = has_mask && !bytes_equal(shown->hunks, diff_hunks(&scratch, &pair->diff));
    size_t lines = counts[DIFF_ADDED] + counts[DIFF_REMOVED];
    if (shown_content(shown->change)->link)
        return;
    if (shown->change->before.place && shown->change->after.place)
        shown->size = arena_printf(arena, "+%zu -%zu", counts[DIFF_ADDED], counts[DIFF_REMOVED]);
    else
        shown->size = lines ? text_counted(arena, lines, "line", "lines") : "empty";
}

/* A side that git cannot give is shown as unread. */
static void fetch_all(Arena *arena, const GitCall *git, ShownChange *list, size_t count,
                      size_t limit)
{
    AUTO_ERROR Error unread = {0};
    Change *copies = arena_alloc(arena, count * sizeof *copies);
    for (size_t at = 0; at < count; at++)
        if (list[at].change) {
            copies[at] = *list[at].change;
            list[at].change = &copies[at];
        }
    (void)changes_fetch(arena, git, copies, count, limit, NULL, &unread);
}

void shown_read(Arena *arena, const GitCall *git, ShownChange *list, size_t count, size_t limit)
{
    AUTO_ARENA Arena scratch = {0};
    fetch_all(arena, git, list, count, limit);
    DiffPair *pairs = arena_alloc(&scratch, count * sizeof *pairs);
    for (size_t at = 0; at < count; at++) {
        ShownChange *shown = &list[at];
        const Change *change = shown->change;
        pairs[at].old = pairs[at].new = bytes_of("");
        if (!change || !shown_has_new_bytes(change))
            continue;
        Side old = read_side(&scratch, change, &change->before, limit),
             new = read_side(&scratch, change, &change->after, limit);
        shown->is_stale = old.is_stale || new.is_stale;
        shown->is_text = old.is_text && new.is_text;
        if (!shown->is_text && S_ISREG(shown_content(change)->mode))
            describe_bytes(arena, shown, &old, &new);
        /* New text is to be seen even where there is nothing to compare it with. */
        if (new.text.data)
            pairs[at] = (DiffPair){old.text.data ? old.text : bytes_of(""), new.text};
    }
    diff_pairs(&scratch, pairs, count);
    for (size_t at = 0; at < count; at++) {
        if (list[at].is_text || pairs[at].old.size || pairs[at].new.size)
            make_hunks(arena, &list[at], &pairs[at]);
        if (list[at].change)
            describe_info(arena, &list[at]);
    }
}
