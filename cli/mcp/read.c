/* read_file and list_dir. Each gives a page, and says in brackets what it left out. */
#include "cli/mcp/files.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

enum { PAGE_LINES = 2000, PAGE_BYTES = 64 * 1024, MOST_ENTRIES = 100000 };

static size_t count_given(const ToolUse *use, const char *name, size_t otherwise)
{
    size_t count = (size_t)json_number_value(json_object_get(use->arguments, name));
    return count ? count : otherwise;
}

typedef struct {
    size_t first, most;
    size_t seen, shown;
} Page;

static Page page_asked(const ToolUse *use)
{
    size_t most = count_given(use, "limit", PAGE_LINES);
    return (Page){count_given(use, "offset", 1), MIN(most, PAGE_LINES)};
}

/* Counts a line, and starts it if it belongs on the page. The first always does, however long. */
static bool page_takes(Page *page, Buf *out, size_t size)
{
    if (++page->seen != page->first + page->shown || page->shown == page->most ||
        (page->shown && out->size + size > PAGE_BYTES))
        return false;
    buf_add_text(out, page->shown++ ? "\n" : "");
    return true;
}

static void page_end(const Page *page, Buf *out, const char *things)
{
    size_t next = page->first + page->shown;
    if (!page->seen)
        buf_add_text(out, "[empty]");
    else if (!page->shown)
        buf_printf(out, "[the offset is past the end; %s: %zu]", things, page->seen);
    else if (next <= page->seen)
        buf_printf(out, "\n[%s %zu to %zu of %zu; go on with offset %zu]", things, page->first,
                   next - 1, page->seen, next);
}

static void add_lines(ToolUse *use, Bytes text)
{
    Page page = page_asked(use);
    line_take(&text, BYTE_ORDER_MARK);
    for (Bytes line; line_next(&text, &line);) {
        size_t size = line.size - (line.data[line.size] && line_ends(line, "\r"));
        if (!page_takes(&page, &use->text, size))
            continue;
        buf_printf(&use->text, "%zu: %.*s", page.seen, (int)MIN(size, PAGE_BYTES), line.data);
        if (size > PAGE_BYTES)
            buf_printf(&use->text, "\n[%zu more bytes of this line are not shown]",
                       size - PAGE_BYTES);
    }
    page_end(&page, &use->text, "lines");
}

static bool read_text(RootFile *file, Buf *content)
{
    if (!files_read(file, content))
        return errno == EFBIG ? root_fail(file, "file is too large", "The limit is 8 MB.")
                              : root_fail(file, strerror(errno), NULL);
    return strlen(buf_text(content)) == content->size ||
           root_fail(file, "not a text file", "It is binary, or in UTF-16 or UTF-32.");
}

static bool read_file(ToolUse *use, Error *error)
{
    AUTO_ROOT_FILE RootFile file;
    AUTO_BUF Buf content = {0};
    if (!files_find(use, ROOT_READ, &file) || !files_is_regular(&file) ||
        !read_text(&file, &content))
        return files_give_up(use, &file, error);
    const char *text = buf_text(&content);
    Bytes masked = files_masked(&use->arena, &file, buf_bytes(&content));
    add_lines(use, masked);
    if (!text_equal(masked.data, text))
        buf_add_text(&use->text, "\n[credentials in this file are masked]");
    if (!text_equal(text_valid(&use->arena, buf_bytes(&content)), text))
        buf_add_text(&use->text, "\n[this file is not UTF-8: other bytes are shown as U+FFFD]");
    if (strstr(text, "\r\n"))
        buf_add_text(&use->text, "\n[lines end in CR LF]");
    return files_record(use, ATTEMPT_READ, NULL, 0, error);
}

static const char *mark_of(DIR *folder, const struct dirent *entry)
{
    struct stat info = {.st_mode = DTTOIF((unsigned)entry->d_type)};
    if (entry->d_type == DT_UNKNOWN)
        (void)fstatat(dirfd(folder), entry->d_name, &info, AT_SYMLINK_NOFOLLOW);
    mode_t mode = info.st_mode;
    return S_ISDIR(mode) ? "/" : S_ISLNK(mode) ? " (link)" : S_ISREG(mode) ? "" : " (special)";
}

static bool read_entries(Arena *arena, RootFile *file, Strings *entries)
{
    if (!S_ISDIR(file->info.st_mode))
        return root_fail(file, "not a folder", "read_file shows a file.");
    AUTO_FOLDER DIR *folder = opendir(fd_path(arena, file->fd));
    if (!folder)
        return root_fail(file, strerror(errno), NULL);
    for (const struct dirent *entry; entries->len <= MOST_ENTRIES && (entry = folder_next(folder));)
        VEC_PUSH(arena, entries,
                 arena_printf(arena, "%s%s", entry->d_name, mark_of(folder, entry)));
    strings_sort(entries);
    return entries->len <= MOST_ENTRIES ||
           root_fail(file, "folder is too large", "The limit is 100,000 entries.");
}

static bool list_dir(ToolUse *use, Error *error)
{
    AUTO_ROOT_FILE RootFile file;
    Strings entries = {0};
    if (!files_find(use, ROOT_READ, &file) || !read_entries(&use->arena, &file, &entries))
        return files_give_up(use, &file, error);
    Page page = page_asked(use);
    VEC_EACH (entry, &entries)
        if (page_takes(&page, &use->text, strlen(*entry)))
            text_add_visible(&use->text, secrets_mask(&use->arena, bytes_of(*entry)), false);
    page_end(&page, &use->text, "entries");
    return files_record(use, ATTEMPT_LISTED, NULL, 0, error);
}

const Tool tool_read_file = {
    .name = "read_file",
    .description = "Read a text file under the root. Each line comes as `NUMBER: TEXT`, up to 2000 "
                   "at a time. Secret files are closed, and credentials in others are masked.",
    .parameters = PARAMETERS({"path", PARAMETER_WORD, true, "The file, relative to the root."},
                             {"offset", PARAMETER_COUNT, false, "The first line to give, from 1."},
                             {"limit", PARAMETER_COUNT, false, "The most lines to give."}),
    .run = read_file,
};

const Tool tool_list_dir = {
    .name = "list_dir",
    .description = "List a folder under the root, one name a line. A folder's name ends in `/`.",
    .parameters = PARAMETERS(
        {"path", PARAMETER_WORD, false, "The folder, relative to the root. Default: the root."},
        {"offset", PARAMETER_COUNT, false, "The first entry to give, from 1."},
        {"limit", PARAMETER_COUNT, false, "The most entries to give."}),
    .run = list_dir,
};
