#include "engine/change/to_patch.h"

#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/shown.h"
#include "engine/policy/secrets/secrets.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>

enum { MOST_READ = 32 << 20, BATCH_FILES = 500, BATCH_BYTES = 8 << 20, MOST_PASSES = 100 };

/* git follows a patch in order, so a name is freed before it is taken. */
typedef enum { TURN_REMOVALS, TURN_OTHERS, TURN_REPOSITORIES, TURN_COUNT } Turn;

typedef struct {
    const Change *change;
    const char *path, *from; /* as the patch has them */
    const Strings *details;
    Turn turn;
    const char *barred; /* why git is to do none of it; or NULL */
} Item;

typedef struct {
    Arena arena;
    const char *base;
    PatchWriter *write;
    const GitCall *git;
    VEC(Item) items;
    Map old_names, new_names; /* to changes */
    Map unfreed, around;      /* files that the patch fails to take away, and their folders */
    PatchGaps gaps;
} Writing;

static const char *const MASKED = "a secret in it is masked";

static bool is_in_git(const char *path)
{
    return strcasestr(path, "/.git/") || !strncasecmp(path, ".git/", strlen(".git/")) ||
           !strcasecmp(path_base(path), ".git");
}

static bool is_masked(const char *name)
{
    AUTO_ARENA Arena arena = {0};
    return secrets_find(&arena, bytes_of(name)).len;
}

static void add_item(Writing *patch, const Change *change, const Strings *details)
{
    Item item = {change, shown_path(&patch->arena, patch->base, change, change->path),
                 shown_path(&patch->arena, patch->base, change, change->from), details,
                 change->kind == CHANGE_REMOVED ? TURN_REMOVALS : TURN_OTHERS};
    if (is_in_git(item.path) || is_in_git(item.from)) {
        item.turn = TURN_REPOSITORIES;
        item.barred = "git takes no patch for its own files";
    } else if (is_masked(item.path) || is_masked(item.from)) {
        item.barred = MASKED;
    }
    VEC_PUSH(&patch->arena, &patch->items, item);
}

/* A patch knows no folders, so each file that a renamed one takes along is renamed by itself.
 * `place` is where the folder lies now: before the apply or after it. */
static void add_carried(Writing *patch, const char *place, const char *from, const char *path)
{
    Arena *arena = &patch->arena;
    Strings names = {0};
    DIR *folder = strlen(path) < PATH_MAX ? opendir(place) : NULL;
    FOLDER_EACH (entry, folder)
        VEC_PUSH(arena, &names, arena_strdup(arena, entry->d_name));
    folder_close(&folder);
    VEC_EACH (name, &names) {
        const char *file = path_join(arena, place, *name);
        Change carried = {"/", path_join(arena, path, *name), .kind = CHANGE_RENAMED,
                          .from = path_join(arena, from, *name)};
        const Change *old = map_get(&patch->old_names, bytes_of(carried.from)),
                     *new = map_get(&patch->new_names, bytes_of(carried.path));
        struct stat info;
        if (lstat(file, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode) && old == new && (!old || old->kind == CHANGE_MODE)) {
            add_carried(patch, file, carried.from, carried.path);
        } else if (!old && !new) {
            carried.before = carried.after = (Content){CONTENT_ON_DISK, info.st_mode, .file = file};
            add_item(patch, ARENA_COPY(arena, &carried), NULL);
        }
    }
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const Item *)a)->path, ((const Item *)b)->path);
}

static void add_items(Writing *patch, const Changes *changes, const Rehearsed *rehearsed)
{
    Arena *arena = &patch->arena;
    VEC_EACH (change, &changes->list) {
        if (change->before.place)
            *map_put(arena, &patch->old_names, bytes_of(change_old_path(arena, change))) = change;
        if (change->after.place)
            *map_put(arena, &patch->new_names, bytes_of(change_path(arena, change))) = change;
    }
    for (size_t at = 0; at < changes->list.len; at++) {
        const Change *change = &changes->list.items[at];
        add_item(patch, change,
                 at < rehearsed->changes.len ? &rehearsed->changes.items[at].details : NULL);
        if (change->kind != CHANGE_RENAMED || !S_ISDIR(change->after.mode))
            continue;
        const char *from = change_old_path(arena, change), *path = change_path(arena, change);
        struct stat info;
        bool waits = lstat(from, &info) == 0 && info.st_ino == change->before.info->st_ino;
        add_carried(patch, waits ? from : path, from, path);
    }
    VEC_SORT(&patch->items, by_path);
}

/* Its old name, if it has one to give up, is then still taken. */
static void bar(Writing *patch, Item *item, const char *why)
{
    item->barred = why;
    if (!item->change->before.place || text_ends(item->from, "/") ||
        (item->change->after.place && text_equal(item->from, item->path)))
        return;
    map_add(&patch->arena, &patch->unfreed, bytes_of(item->from));
    for (const char *slash = item->from; (slash = strchr(slash + 1, '/'));)
        map_add(&patch->arena, &patch->around, (Bytes){item->from, (size_t)(slash - item->from)});
}

static bool is_taken(const Writing *patch, const char *path)
{
    for (const char *end = path; *end;)
        if (end = strchrnul(end + 1, '/'),
            map_get(&patch->unfreed, (Bytes){path, (size_t)(end - path)}))
            return true;
    return map_get(&patch->around, bytes_of(path));
}

/* git refuses a whole patch for one name that is taken. A longer chain than this bars them all. */
static void bar_what_has_no_room(Writing *patch)
{
    VEC_EACH (item, &patch->items)
        if (item->barred)
            bar(patch, item, item->barred);
    bool goes_on = patch->unfreed.len;
    for (int pass = 1; goes_on; pass++) {
        goes_on = false;
        VEC_EACH (item, &patch->items)
            if (!item->barred && item->turn == TURN_OTHERS &&
                (pass == MOST_PASSES || is_taken(patch, item->path))) {
                bar(patch, item, "the patch cannot free its name");
                goes_on = true;
            }
    }
}

PRINTF_LIKE(3) static void say(const Writing *patch, PatchLine kind, const char *format, ...)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf note = {0};
    va_list args;
    va_start(args, format);
    Bytes line = bytes_of(arena_vprintf(&arena, format, args));
    va_end(args);
    if (kind == PATCH_NOTE)
        text_add_visible(&note, secrets_mask(&arena, line), false);
    patch->write(kind, kind == PATCH_NOTE ? buf_bytes(&note) : line);
}

/* As git spells a name: in C's quotes, unless every character of it is plain. */
static const char *quoted(Arena *arena, const char *prefix, const char *path)
{
    AUTO_BUF Buf out = {0};
    for (Bytes rest = bytes_of(path); rest.size;) {
        int32_t codepoint;
        size_t length = text_next(rest, &codepoint);
        for (size_t at = 0; at < length; at++)
            buf_printf(&out,
                       codepoint < 0 || text_is_hidden(codepoint) ? "\\%03o"
                       : strchr("\"\\", *rest.data)               ? "\\%c"
                                                                  : "%c",
                       (uint8_t)rest.data[at]);
        rest = line_skip(rest, length);
    }
    bool is_plain = out.size == strlen(path) && *path != ' ' && !text_ends(path, " ");
    return arena_printf(arena, is_plain ? "%s%s" : "\"%s%s\"", prefix, buf_text(&out));
}

static unsigned git_mode(const Content *content)
{
    return S_ISLNK(content->mode) ? S_IFLNK : S_IFREG | (content->mode & S_IXUSR ? 0755 : 0644);
}

static void write_header(Arena *arena, const Writing *patch, const Item *item, bool has_hunks)
{
    const Content *before = &item->change->before, *after = &item->change->after;
    const char *a = quoted(arena, "a/", item->from), *b = quoted(arena, "b/", item->path);
    bool stays = before->place && after->place, moves = !text_equal(item->from, item->path);
    if (stays && !has_hunks && !moves && git_mode(before) == git_mode(after))
        return;
    say(patch, PATCH_HEADER, "diff --git %s %s", a, b);
    if (!stays) {
        say(patch, PATCH_HEADER, "%s file mode %o", after->place ? "new" : "deleted",
            git_mode(shown_content(item->change)));
    } else if (git_mode(before) != git_mode(after)) {
        say(patch, PATCH_HEADER, "old mode %o", git_mode(before));
        say(patch, PATCH_HEADER, "new mode %o", git_mode(after));
    }
    if (moves) {
        say(patch, PATCH_HEADER, "rename from %s", quoted(arena, "", item->from));
        say(patch, PATCH_HEADER, "rename to %s", quoted(arena, "", item->path));
    }
    /* Without it, git renames a link as a file. */
    if (stays && S_ISLNK(after->mode))
        say(patch, PATCH_HEADER, "index 0000000..0000000 %o", S_IFLNK);
    if (!has_hunks)
        return;
    a = before->place ? a : "/dev/null";
    b = after->place ? b : "/dev/null";
    say(patch, PATCH_HEADER, "--- %s%s", a, strchr(a, ' ') ? "\t" : "");
    say(patch, PATCH_HEADER, "+++ %s%s", b, strchr(b, ' ') ? "\t" : "");
}

static void write_hunks(Arena *arena, const Writing *patch, Bytes hunks, bool as_notes)
{
    Strings lines = text_split(arena, hunks, '\n');
    VEC_EACH (line, &lines) {
        char sign = **line;
        patch->write(sign == '+'   ? PATCH_ADDED
                     : sign == '-' ? PATCH_REMOVED
                     : sign == ' ' ? PATCH_SAME
                                   : PATCH_RANGE,
                     bytes_of(as_notes ? arena_printf(arena, "# %s", *line) : *line));
    }
}

static void write_item(Writing *patch, Item *item, const ShownChange *shown)
{
    AUTO_ARENA Arena arena = {0};
    const Change *change = item->change;
    unsigned mode = shown_content(change)->mode;
    bool is_file = S_ISREG(mode) || S_ISLNK(mode);
    bool lacks_bytes = shown_has_new_bytes(change) && (!shown->is_text || shown->is_masked);
    /* A file that is there on both sides can still be renamed, and given its mode. */
    bool has_header =
        is_file && !item->barred && (!lacks_bytes || (change->before.place && change->after.place));
    const char *why = item->barred ? item->barred : shown->is_masked ? MASKED : NULL;
    if (is_file && (item->barred || lacks_bytes))
        ++*(why == MASKED     ? &patch->gaps.masked
            : shown->is_stale ? &patch->gaps.stale
                              : &patch->gaps.others);
    if (!has_header && !item->barred)
        bar(patch, item, "it is no text");

    Strings facts = {0};
    strings_add_all(&arena, &facts, &shown->facts);
    strings_add_all(&arena, &facts, &shown->details);
    if (why && item->turn != TURN_REPOSITORIES)
        strings_printf(&arena, &facts, "not in the patch, since %s", why);
    bool has_details = item->details && item->details->len;
    if (facts.len || !has_header || has_details)
        say(patch, PATCH_NOTE, "# %s %s%s%s", shown_verb_name(shown_verb(change)),
            shown_name(&arena, patch->base, change), facts.len ? ": " : "",
            text_join_all(&arena, &facts, "; "));
    if (has_details)
        VEC_EACH (line, item->details)
            say(patch, PATCH_NOTE, "#   %s", *line);
    bool has_hunks = has_header && !lacks_bytes && shown->hunks.size;
    if (has_header)
        write_header(&arena, patch, item, has_hunks);
    write_hunks(&arena, patch, shown->hunks, !has_hunks);
}

static size_t size_to_read(const Content *content)
{
    return content->info ? (size_t)content->info->st_size : 0;
}

static void write_turn(Writing *patch, Turn turn)
{
    for (size_t next = 0; next < patch->items.len;) {
        AUTO_ARENA Arena arena = {0};
        ShownChange shown[BATCH_FILES];
        Item *items[BATCH_FILES];
        size_t count = 0, bytes = 0;
        for (; next < patch->items.len && count < BATCH_FILES && bytes < BATCH_BYTES; next++) {
            Item *item = items[count] = &patch->items.items[next];
            if (item->turn != turn)
                continue;
            shown[count++] = (ShownChange){item->change};
            bytes += size_to_read(&item->change->before) + size_to_read(&item->change->after);
        }
        shown_read(&arena, patch->git, shown, count, MOST_READ);
        for (size_t at = 0; at < count; at++)
            write_item(patch, items[at], &shown[at]);
    }
}

PatchGaps changes_to_patch(const Changes *changes, const Rehearsed *rehearsed, PatchWriter *write)
{
    Writing patch = {.write = write, &changes->git};
    Strings roots = {0};
    VEC_EACH (change, &changes->list)
        strings_add_once(&patch.arena, &roots, change->root);
    /* In a part of a repository, git still reads names from its top, and skips all others. */
    const char *folder = shown_base(&patch.arena, &roots),
               *top = git_nearest_root(&patch.arena, folder);
    patch.base = top ? top : folder;
    if (rehearsed->folders.len > 1 || !text_equal(patch.base, folder))
        say(&patch, PATCH_NOTE, "# Paths are from %s", patch.base);
    add_items(&patch, changes, rehearsed);
    for (Turn turn = 0; turn < TURN_COUNT; turn++) {
        if (turn == TURN_OTHERS)
            bar_what_has_no_room(&patch);
        write_turn(&patch, turn);
    }
    arena_free(&patch.arena);
    return patch.gaps;
}
