#include "tui/review/changes_keys.h"

#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/change/details.h"
#include "engine/change/picture.h"
#include "engine/change/stage.h"
#include "tui/review/apply.h"
#include "tui/review/comment.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_PICTURE = 64 << 20, PICTURE_START = 4096 };

static bool is_shown(void *review)
{
    return review_shown_changes(review) != NULL;
}

static bool has_focus(void *review)
{
    return is_shown(review) && ((Review *)review)->focused;
}

bool changes_in_diff(void *review)
{
    return has_focus(review) && review_shown_changes(review)->in_diff;
}

static bool on_change(void *review)
{
    return has_focus(review) && changes_page_row(review_shown_changes(review)).kind != ROW_PICTURE;
}

static bool can_open(void *review)
{
    return on_change(review) && !changes_in_diff(review);
}

static bool can_leave_out(void *review)
{
    return on_change(review) && review_shown_changes(review)->boxes == BOXES_TO_APPLY;
}

static bool in_group(void *review)
{
    const ChangesPage *page = review_shown_changes(review);
    return on_change(review) && page->groups[changes_page_row(page).fold].words.text;
}

/* Through the view where it can be, so that its code follows the selection. */
static void forward(void *review, Act act)
{
    if (has_focus(review))
        ((Review *)review)->console->current->view->move(review, act);
    else
        changes_page_act(review_shown_changes(review), act);
}

static bool on_file(void *review)
{
    return has_focus(review) && changes_page_row(review_shown_changes(review)).kind == ROW_CHANGE;
}

static void comment(Console *console, void *review)
{
    AUTO_ARENA Arena arena = {0};
    ChangesPage *page = review_shown_changes(review);
    changes_page_fill_diff(page);
    const DiffView *diff = &page->diff;
    const ViewedLine *line = diff->lines.len ? &diff->lines.items[diff->cursor.line] : NULL;
    CommentPlace place = changes_page_place(page, line);
    place.code = line ? details_clipped(&arena, line->text) : "";
    comment_ask(console, review, place);
}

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
static bool on_picture(void *review)
{
    AUTO_ARENA Arena arena = {0};
    char start[PICTURE_START];
    const char *file = is_shown(review) ? selected_file(review_shown_changes(review)) : NULL;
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
static void open_picture(Console *console, void *state)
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

const Handler changes_handlers[] = {
    {ACT_UNDO_APPLY, apply_ask_to_undo, .applies = apply_is_done},
    {ACT_COMMENT, comment, .applies = on_file},
    {ACT_OPEN_PICTURE, open_picture, .applies = on_picture},
    {ACT_OPEN_CHANGE, .applies = can_open, .run_act = forward},
    {ACT_BACK, .applies = changes_in_diff, .run_act = forward},
    {ACT_LEAVE_OUT, .applies = can_leave_out, .run_act = forward},
    {ACT_FOLD, .applies = in_group, .run_act = forward},
    {ACT_NEXT_HUNK, .applies = is_shown, .run_act = forward},
    {ACT_PREVIOUS_HUNK, .applies = is_shown, .run_act = forward},
    {ACT_NEXT_FILE, .applies = is_shown, .run_act = forward},
    {ACT_PREVIOUS_FILE, .applies = is_shown, .run_act = forward},
    {0},
};
