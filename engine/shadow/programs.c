/* The kernel can run only what is in the store, and would give a script that name. */
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/sandbox/redirect.h"
#include "engine/shadow/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_SCRIPTS = 5 };

int programs_find(Shadow *shadow, Call *call, Place *place)
{
    const char *name = text_or_empty(call_given(call, false));
    int folder = call_folder(call, false);
    if (folder != AT_FDCWD && *name != '/')
        name = arena_printf(&call->arena, "/dev/fd/%d%s%s", folder, *name ? "/" : "", name);
    for (int scripts = 0; !place->outside; scripts++) {
        int cause = scripts > MOST_SCRIPTS ? ELOOP : place_lacks(place);
        if (!cause)
            cause = S_ISREG(place->node->info.st_mode) ? tree_denies(shadow, place->node, X_OK)
                                                       : EACCES;
        AUTO_CLOSE int fd = cause ? -1 : contents_open(shadow, place, O_RDONLY);
        if (fd < 0)
            return cause ? cause : errno;
        if (!(name = redirect_add_interpreter(call, fd, name)))
            return contents_store(shadow, place->node, false);
        if (!*name)
            return ENOEXEC;
        *place = place_find(shadow, call, AT_FDCWD, name, true);
        place->is_native = false;
    }
    return 0;
}
