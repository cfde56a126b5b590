#include "engine/base/link.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fcntl.h>
#include <limits.h>

void link_step_back(Buf *path)
{
    const char *slash = path->size ? memrchr(path->data, '/', path->size) : NULL;
    buf_resize(path, slash ? (size_t)(slash - path->data) : 0);
}

const char *link_resolve_by(Arena *arena, const char *path, LinkReader *read, const void *context,
                            Strings *ways)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf done = {0};
    const char *start = path[0] == '/' ? NULL : file_real_path(&scratch, ".");
    char *rest = path_join(&scratch, start ? start : "/", path);
    if (ways)
        VEC_PUSH(arena, ways, "/");
    int links = 0;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (text_equal(part, ".."))
            link_step_back(&done);
        if (!*part || text_equal(part, ".") || text_equal(part, ".."))
            continue;
        buf_add_char(&done, '/');
        buf_add_text(&done, part);
        if (done.size >= PATH_MAX)
            continue;
        if (ways)
            VEC_PUSH(arena, ways, arena_strdup(arena, done.data));
        const char *text = links < MOST_LINKS ? read(context, &scratch, done.data) : NULL;
        if (!text)
            continue;
        links++;
        rest = arena_printf(&scratch, "%s/%s", text, rest ? rest : "");
        link_step_back(&done);
        if (text[0] == '/')
            buf_resize(&done, 0);
    }
    return arena_strdup(arena, done.size ? done.data : "/");
}

static const char *read_real(const void *context, Arena *arena, const char *path)
{
    (void)context;
    return file_read_link(arena, AT_FDCWD, path);
}

const char *link_resolve_noting(Arena *arena, const char *path, Strings *ways)
{
    return link_resolve_by(arena, path, read_real, NULL, ways);
}

const char *link_resolve(Arena *arena, const char *path)
{
    return link_resolve_noting(arena, path, NULL);
}
