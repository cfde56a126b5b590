#include "engine/git/index.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/text.h"

#include <arpa/inet.h>

/* As gitformat-index(5) has them, for versions 2 and 3 with SHA-1. */
enum { HEADER = 12, MODE = 24, ID = 40, FLAGS = 60, NAME = 62, EXTENDED = 0x40, LENGTH = 0xfff };

bool git_index_has_path(const char *path)
{
    return text_ends(path, "/index") && strstr(path, "/.git/");
}

const char *git_index_digest(Arena *arena, int fd)
{
    AUTO_BUF Buf index = {0};
    AUTO_BUF Buf staged = {0};
    uint32_t header[3];
    if (!fd_read_all(fd, 256 << 20, &index) || index.size < HEADER)
        return NULL;
    memcpy(header, index.data, sizeof header);
    if (!text_starts(index.data, "DIRC") || ntohl(header[1]) < 2 || ntohl(header[1]) > 3)
        return NULL;
    size_t at = HEADER;
    for (uint32_t left = ntohl(header[2]); left; left--) {
        if (at + NAME + 2 > index.size)
            return NULL;
        const unsigned char *entry = (const unsigned char *)index.data + at;
        size_t name = NAME + (entry[FLAGS] & EXTENDED ? 2 : 0);
        size_t length = strlen(index.data + at + name);
        if (length != (size_t)((entry[FLAGS] << 8 | entry[FLAGS + 1]) & LENGTH))
            return NULL;
        buf_add(&staged, entry + MODE, sizeof(uint32_t));
        buf_add(&staged, entry + ID, name + length - ID);
        at += (name + length + 8) & ~(size_t)7;
    }
    /* A split index has more entries in another file. */
    return at > index.size || text_starts(index.data + at, "link")
               ? NULL
               : digest_sha256(arena, buf_bytes(&staged));
}
