/* Shows the selected picture of the Changes page in the desktop's viewer. */
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/change/picture.h"
#include "engine/change/stage.h"
#include "tui/review/handlers.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_PICTURE = 64 << 20, PICTURE_START = 4096 };

/* The selected row's file as it will be, or else as it is; NULL unless that may be read. */
static const char *selected_file(const ChangesPage *page)
{
    ChangeRow row = changes_page_row(page);
    if (row.kind != ROW_CHANGE)
        return row.kind == ROW_PICTURE ? page->pictures.items[row.item].path : NULL;
    const Change *change = changes_page_items(page, row).items.items[0]->change;
    const Content *content = shown_content(change);
    return content->place == CONTENT_ON_DISK && S_ISREG(content->mode) && !change->is_secret
               ? content->file
               : NULL;
}

/* By its bytes, since a name could get any program started on it. */
bool viewer_can_show(const ChangesPage *page)
{
    AUTO_ARENA Arena arena = {0};
    char start[PICTURE_START];
    const char *file = selected_file(page);
    AUTO_CLOSE int fd = file ? file_open_unnoticed(file) : -1;
    ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start);
    return size > 0 && picture_describe(&arena, (Bytes){start, (size_t)size});
}

/* The viewer is nobody's child here, and outlives the console. */
static bool start_viewer(const char *path)
{
    const Launch viewer = {(const char *[]){"xdg-open", path, NULL},
                           LAUNCH_FDS(LAUNCH_NOTHING, LAUNCH_NOTHING, LAUNCH_NOTHING),
                           .apart = true};
    int status = -1;
    pid_t pid = process_fork(0);
    if (pid == 0)
        _exit(process_start(&viewer) < 0);
    return pid > 0 && process_wait(pid, &status) && status == 0;
}

/* The viewer gets a copy with the right ending, so it cannot alter what would be applied. */
void viewer_open(Console *console, void *state)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf bytes = {0};
    const Review *review = state;
    AUTO_CLOSE int fd = file_open_unnoticed(selected_file(review->page_of_changes));
    const char *form = fd >= 0 && fd_read_all(fd, LARGEST_PICTURE, &bytes)
                           ? picture_describe(&arena, buf_bytes(&bytes))
                           : NULL;
    if (!form) {
        console_notify(console, ROLE_ERROR, "the picture cannot be read, or is over %s",
                       text_size(&arena, LARGEST_PICTURE));
        return;
    }
    const char *ending =
        text_lower(&arena, bytes_of(strchr(form, ' ') ? strchr(form, ' ') + 1 : form));
    const char *copy = stage_path(
        &arena, review->record.receipt.id,
        arena_printf(&arena, "view-%d.%s", review->page_of_changes->list.selected + 1, ending));
    if (!file_save(copy, buf_bytes(&bytes), S_IRUSR | S_IWUSR, true, &error))
        console_show_error(console, &error);
    else if (start_viewer(copy))
        console_notify(console, ROLE_NOTICE, "gave xdg-open the picture %s", copy);
    else
        console_notify(console, ROLE_ERROR, "there is no xdg-open to show it; the picture is %s",
                       copy);
}
