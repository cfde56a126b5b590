/* Whole files and descriptors. On failure errno holds the cause as well as the error. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/buf.h"
#include "engine/base/error.h"

#include <poll.h>
#include <stdint.h>
#include <sys/types.h>

#define AUTO_CLOSE CLEANUP(fd_close)

/* Closes it unless it is negative, and sets it to -1. errno is kept. */
void fd_close(int *fd);

/* Appends what one read gives, and returns as that does. */
ssize_t fd_read_some(int fd, Buf *out);

/* Appends everything up to the end. Fails with EFBIG as soon as there is more than `limit`. */
bool fd_read_all(int fd, size_t limit, Buf *out);
bool fd_write_all(int fd, Bytes bytes);

/* Also closes it, which is when a network file system says that it is full. */
bool fd_write_and_close(int fd, Bytes bytes);

/* Deadlines are by clock_ms, and passing one fails with ETIMEDOUT. `events` are poll's. */
bool fd_wait(int fd, short events, int64_t deadline);

/* As fd_read_all. It also ends once `writer`, a pidfd or -1, has ended and nothing waits. */
bool fd_read_by(int fd, int writer, int64_t deadline, size_t limit, Buf *out);

/* A file with no name that holds these bytes, open at its start; or -1. */
int fd_in_memory(Bytes bytes);

/* A path that leads to this open descriptor; and where the kernel says its file is, or NULL. */
char *fd_path(Arena *arena, int fd);
char *fd_real_path(Arena *arena, int fd);

bool file_read(const char *path, size_t limit, Buf *out, Error *error);

/* For a file that need not be there. Its data is NULL if it cannot be read. */
Bytes file_content(Arena *arena, const char *path, size_t limit);

/* Makes a file that must not exist yet. It is not synced. */
bool file_create(const char *path, Bytes bytes, mode_t mode, Error *error);

/* Writes a synced sibling and renames it, so the path holds the old bytes or all of the new.
 * Without `overwrite`, fails with EEXIST if the path exists. */
bool file_save(const char *path, Bytes bytes, mode_t mode, bool overwrite, Error *error);

/* The two halves of file_save, for a caller with work in between. The first gives the sibling's
 * path; the second removes it if it cannot be renamed. */
const char *file_draft(Arena *arena, const char *path, Bytes bytes, mode_t mode, Error *error);
bool file_publish(const char *draft, const char *path, bool overwrite, Error *error);

/* What the umask leaves of a new file's mode. */
mode_t file_usual_mode(void);

/* openat2, with its RESOLVE_ flags. The descriptor closes at exec. */
int file_open_resolving(int folder, const char *path, uint64_t flags, uint64_t resolve);

/* To read, through no link. It never waits, and an owner leaves the time of last use as it is. */
int file_open_unnoticed(const char *path);

/* What the link holds, or NULL. `folder` is as for openat. */
char *file_read_link(Arena *arena, int folder, const char *path);

/* The absolute path with every link resolved, or NULL if it does not exist. */
char *file_real_path(Arena *arena, const char *path);
