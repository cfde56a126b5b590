#include "tui/views/check/draft.h"

#include "app/saved_text.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/places.h"
#include "engine/receipt/redact.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Masking can make a text longer than a snippet may be. */
enum { SLOTS = 32, DRAFT_LIMIT = 2 * INTAKE_LIMIT };

static const char *folder(Arena *arena)
{
    return path_join(arena, places_find(arena).data, SAVED_DRAFTS);
}

static const char *slot_path(Arena *arena, int slot, const char *suffix)
{
    return arena_printf(arena, "%s/%d.%s", folder(arena), slot, suffix);
}

/* In nanoseconds; 0 if the slot holds no draft. */
static int64_t saved_at(int slot)
{
    AUTO_ARENA Arena arena = {0};
    struct stat status;
    if (stat(slot_path(&arena, slot, "py"), &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
}

/* A record lock, which a forked check does not inherit. Closing any descriptor of the file drops
 * it, so this is never asked for the console's own slot. */
static Draft lock_slot(int slot)
{
    AUTO_ARENA Arena arena = {0};
    int fd = open(slot_path(&arena, slot, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && lockf(fd, F_TLOCK, 0) == 0)
        return (Draft){slot, fd};
    fd_close(&fd);
    return (Draft){0};
}

static bool is_left_over(const Draft *draft, int slot)
{
    if (slot == draft->slot || !saved_at(slot))
        return false;
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int fd = open(slot_path(&arena, slot, "lock"), O_RDWR | O_CLOEXEC);
    return fd < 0 ? errno == ENOENT : lockf(fd, F_TEST, 0) == 0;
}

bool draft_take_next(Draft *draft, Buf *text)
{
    int newest = 0;
    for (int slot = 1; !draft->slot && slot <= SLOTS; slot++)
        if (is_left_over(draft, slot) && (!newest || saved_at(slot) > saved_at(newest)))
            newest = slot;
    int first = draft->slot ? draft->slot + 1 : newest;
    for (int step = 0; first && step < SLOTS; step++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_ERROR Error unreadable = {0};
        int slot = (first - 1 + step) % SLOTS + 1;
        Draft taken = is_left_over(draft, slot) ? lock_slot(slot) : (Draft){0};
        if (taken.slot &&
            file_read(slot_path(&arena, slot, "py"), DRAFT_LIMIT, text, &unreadable)) {
            draft_release(draft);
            *draft = taken;
            return true;
        }
        buf_free(text);
        draft_release(&taken);
    }
    return false;
}

int draft_count_others(const Draft *draft)
{
    int count = 0;
    for (int slot = 1; slot <= SLOTS; slot++)
        count += is_left_over(draft, slot);
    return count;
}

/* An empty slot, or else that of the oldest draft. */
bool draft_claim(Draft *draft, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (draft->slot)
        return true;
    if (!folder_make(folder(&arena), error))
        return false;
    for (int slot = 1; slot <= SLOTS && (!draft->slot || saved_at(draft->slot)); slot++) {
        if (draft->slot && saved_at(slot) >= saved_at(draft->slot))
            continue;
        Draft taken = lock_slot(slot);
        if (taken.slot) {
            draft_release(draft);
            *draft = taken;
        }
    }
    return draft->slot || error_set(error, "cannot lock a file in %s: %m", folder(&arena));
}

bool draft_save(Draft *draft, Bytes text, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!text.size)
        return !draft->slot || unlink(slot_path(&arena, draft->slot, "py")) == 0 ||
               errno == ENOENT ||
               error_set(error, "cannot remove %s: %m", slot_path(&arena, draft->slot, "py"));
    return draft_claim(draft, error) && file_save(slot_path(&arena, draft->slot, "py"),
                                                  redact_source(&arena, text), 0600, true, error);
}

void draft_release(Draft *draft)
{
    if (draft->slot)
        fd_close(&draft->lock);
    *draft = (Draft){0};
}
