#include "app/grants.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/base/link.h"

static Status run(const Args *args, Error *error)
{
    Arena *arena = args->arena;
    const char *named = args_value(args, "in");
    const char *folder =
        link_resolve(arena, places_absolute(arena, places_find(arena).home, named ? named : "."));
    bool forgets = args_has(args, "forget");
    GrantList saved;
    if (!grants_saved(arena, folder, &saved, error) ||
        (forgets && saved.len && !grants_forget(folder, error)))
        return STATUS_FAILED;
    VEC_EACH (grant, &saved)
        output_line("%s%s", forgets ? "forgot " : "", grant_spell(arena, grant));
    if (!saved.len)
        output_message("no grant is saved for %s; `cagecheck try --save` saves some", folder);
    return STATUS_YES;
}

const Command cmd_grants = {
    .name = "grants",
    .summary = "List or forget the grants that are saved for a folder",
    .details = "They serve the console, and `try` at a terminal without --json.",
    .options = OPTIONS({"in", "DIR", "the folder (default: this one)", .kind = ARG_FOLDER},
                       {"forget", NULL, "remove them all"}),
    .run = run,
};
