#include "tui/review/handlers.h"
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/change/details.h"
#include "engine/change/picture.h"
#include "engine/change/stage.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_PICTURE = 64 << 20, PICTURE_START = 4096 };

bool changes_in_diff(const Review *review)
{
    return review->focused && review_shown_changes(review) && review->page_of_changes->in_diff;
}

/* Through the view where it can be, so that its code follows the selection. */
static void forward(void *review, Act act)
{
    if (((Review *)review)->focused)
        ((Review *)review)->console->current->view->move(review, act);
    else
        changes_page_act(review_shown_changes(review), act);
}

static void comment(Console *console, void *review)
{
    (void)console;
    AUTO_ARENA Arena arena = {0};
    ChangesPage *page = review_shown_changes(review);
    changes_page_fill_diff(page);
    const DiffView *diff = &page->diff;
    const ViewedLine *line = diff->lines.len ? &diff->lines.items[diff->cursor.line] : NULL;
    CommentPlace place = changes_page_place(page, line);
    place.code = line ? details_clipped(&arena, line->text) : "";
    comment_ask(review, place);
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
static bool on_picture(const ChangesPage *page)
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

void review_offer(const Review *review, Offers *offers)
{
    const ChangesPage *page = review_shown_changes(review);
    bool on_change = page && review->focused && changes_page_row(page).kind != ROW_PICTURE;
    const Handler rows[] = {
        {ACT_EXPLAIN, review->loaded, explain_open, .refusal = review_refusal(review)},
        {ACT_NEXT_PAGE, review->loaded, .run_act = review_move},
        {ACT_PREVIOUS_PAGE, review->loaded, .run_act = review_move},
        {ACT_UNDO_APPLY, review->record.applied.state == APPLY_DONE, apply_ask_to_undo},
        {ACT_COMMENT, on_change && changes_page_row(page).kind == ROW_CHANGE, comment},
        {ACT_OPEN_PICTURE, page && on_picture(page), open_picture},
        {ACT_OPEN_CHANGE, on_change && !page->in_diff, .run_act = forward},
        {ACT_BACK, changes_in_diff(review), .run_act = forward},
        {ACT_LEAVE_OUT, on_change && page->boxes == BOXES_TO_APPLY, .run_act = forward},
        {ACT_FOLD, on_change && page->groups[changes_page_row(page).fold].words.text,
         .run_act = forward},
        {ACT_NEXT_HUNK, page != NULL, .run_act = forward},
        {ACT_PREVIOUS_HUNK, page != NULL, .run_act = forward},
        {ACT_NEXT_FILE, page != NULL, .run_act = forward},
        {ACT_PREVIOUS_FILE, page != NULL, .run_act = forward},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
    decide_offer(review, offers);
    proof_offer(review, offers);
}
