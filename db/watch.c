#include "db/watch.h"

#include "db/sql.h"
#include "engine/base/path.h"

#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

int watch_open(void)
{
    return inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

/* A write to the log comes before its commit can be read, so the sign is the touch in
 * transaction_end. The folder is watched since the file may be replaced. */
bool watch_arm(int fd, const Db *db)
{
    AUTO_ARENA Arena arena = {0};
    char events[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
    (void)!read(fd, events, sizeof events);
    const char *file = sqlite3_db_filename(db->sqlite, "main");
    return inotify_add_watch(fd, path_folder(&arena, file), IN_ATTRIB) >= 0;
}
