/* Tells whether a file is still the one that was seen, without reading it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zero for a file that is not there, or is out of reach. */
typedef struct {
    uint64_t device, inode, size, changed_ns;
} FileStamp;

/* Follows links. */
FileStamp stamp_take(const char *path);
bool stamp_holds(FileStamp stamp, const char *path);

/* Whether it was changed so lately that one more change might leave the same stamp. */
bool stamp_is_wet(FileStamp stamp);
