#include "engine/workspace/agent_origin.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <string.h>

#define START AGENT_ORIGIN " "
#define MIDDLE " in "

const char *agent_origin(Arena *arena, const Workspace *workspace)
{
    return arena_printf(arena, START "%s" MIDDLE "%s", secrets_mask_text(arena, workspace->branch),
                        secrets_mask_text(arena, workspace->repo));
}

bool agent_origin_read(Arena *arena, const char *origin, AgentName *name)
{
    if (!text_starts(origin, START))
        return false;
    const char *branch = origin + strlen(START), *middle = strstr(branch, MIDDLE);
    if (middle)
        *name = (AgentName){arena_copy(arena, branch, (size_t)(middle - branch)),
                            middle + strlen(MIDDLE)};
    return middle;
}
