#include "engine/change/loss/loaded.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_COPIED = 64 << 10, MOST_CONVERTED = 256 << 20, SNIFFED = 8000 };

Loaded loaded_of(Content content)
{
    Loaded loaded = {bytes_of("")};
    if (S_ISREG(content.mode) && content.place == CONTENT_IN_MEMORY)
        return (Loaded){content.bytes, true};
    AUTO_CLOSE int fd = S_ISREG(content.mode) && content.place == CONTENT_ON_DISK
                            ? open(content.file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                            : -1;
    struct stat info;
    if (fd < 0 || fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return loaded;
    (void)fcntl(fd, F_SETFL, O_NOATIME); /* which only its owner can ask */
    size_t size = (size_t)info.st_size;
    char *data = size > MOST_COPIED ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0)
                                    : buf_reserve(&loaded.own, size + 1);
    loaded.is_mapped = size > MOST_COPIED && data != MAP_FAILED;
    loaded.was_read = size > MOST_COPIED ? loaded.is_mapped : read(fd, data, size) == info.st_size;
    if (loaded.was_read)
        loaded.bytes = (Bytes){data, size};
    return loaded;
}

void loaded_free(Loaded *loaded)
{
    if (loaded->is_mapped)
        munmap((void *)loaded->bytes.data, loaded->bytes.size);
    buf_free(&loaded->own);
    buf_free(&loaded->converted);
}

Bytes loaded_text(Loaded *loaded)
{
    Bytes bytes = loaded->bytes;
    if (!loaded->converted.size && bytes.size <= MOST_CONVERTED &&
        (line_starts(bytes, "\xff\xfe") || line_starts(bytes, "\xfe\xff")) &&
        text_convert(&loaded->converted, "UTF-8", bytes, "UTF-16") != bytes.size)
        buf_free(&loaded->converted);
    return loaded->converted.size ? buf_bytes(&loaded->converted) : bytes;
}

/* As git tells them apart, but a short run of random bytes may lack a NUL. */
bool loaded_is_text(Bytes bytes)
{
    size_t size = MIN(bytes.size, SNIFFED), controls = 0;
    for (size_t at = 0; at < size; at++) {
        unsigned char byte = (unsigned char)bytes.data[at];
        controls += byte < '\b' || (byte > '\r' && byte < '\033');
    }
    return !memchr(bytes.data, '\0', size) && controls * 32 <= size;
}

bool loaded_is_database(Bytes bytes)
{
    return line_starts(bytes, "SQLite format 3") && !loaded_is_text(bytes);
}

uint64_t content_size(Content content)
{
    struct stat info;
    if (!S_ISREG(content.mode) || content.place == CONTENT_IN_GIT)
        return 0;
    if (content.place == CONTENT_IN_MEMORY)
        return content.bytes.size;
    if (content.info)
        return (uint64_t)content.info->st_size;
    return lstat(content.file, &info) == 0 ? (uint64_t)info.st_size : 0;
}
