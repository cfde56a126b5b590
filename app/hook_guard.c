#include "app/hook_guard.h"

#include "app/hook_commands.h"
#include "app/hook_settings.h"
#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/syntax.h"
#include "engine/policy/shared_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

/* Settings may be edited, so long as the hook runs as before. Every other place is closed. */
typedef struct {
    const char *what;
    const char *path, *real;
    bool is_settings;
} Guarded;

typedef VEC(Guarded) GuardedList;

typedef struct {
    Arena *arena;
    Map *texts; /* by path; "" for what is no link */
} Links;

/* The places share most of their folders. */
static const char *read_once(const void *context, Arena *scratch, const char *path)
{
    const Links *links = context;
    char *text = map_get(links->texts, bytes_of(path));
    if (!text) {
        text = arena_strdup(links->arena, text_or_empty(file_read_link(scratch, AT_FDCWD, path)));
        *map_put(links->arena, links->texts, arena_bytes(links->arena, bytes_of(path))) = text;
    }
    return text_or_null(text);
}

static GuardedList guarded_places(Arena *arena, const Policy *policy, const char *folder)
{
    GuardedList list = {0};
    if (policy->path)
        VEC_PUSH(arena, &list, (Guarded){"the policy", policy->path});
    VEC_PUSH(arena, &list, (Guarded){"the policy", policy_locate(arena, NULL)});
    VEC_PUSH(arena, &list, (Guarded){"the policy's folder", policy->places.config});
    Strings database = places_database_files(arena, policy->places.database);
    VEC_EACH (file, &database)
        VEC_PUSH(arena, &list, (Guarded){"the database", *file});
    VEC_PUSH(arena, &list, (Guarded){"the database's folder", policy->places.data});
    VEC_PUSH(arena, &list, (Guarded){"the hook's program", link_resolve(arena, "/proc/self/exe")});
    for (const HookAgent *agent = hook_agents; agent->name; agent++)
        for (const char *const *file = agent->files; *file; file++) {
            const char *local = path_join(arena, folder, path_join(arena, agent->folder, *file));
            VEC_PUSH(arena, &list,
                     (Guarded){.path = hook_agent_file(arena, agent, *file), .is_settings = true});
            VEC_PUSH(arena, &list, (Guarded){.path = local, .is_settings = true});
        }
    Links links = {arena, &(Map){0}};
    VEC_EACH (place, &list)
        place->real = link_resolve_by(arena, place->path, read_once, &links, NULL);
    return list;
}

/* A name from a shell command may be a pattern. What is removed takes all under it along. */
static bool reaches(const Effects *effects, const FileEffect *file, const Guarded *place)
{
    bool removes = file->kind == FILE_REMOVED;
    VEC_EACH (search, &effects->searches)
        if (text_equal(search->found, file->name) && access(place->real, F_OK) == 0 &&
            (file_search_may_find(search, place->path, removes) ||
             file_search_may_find(search, place->real, removes)))
            return true;
    int flags = FNM_PATHNAME | FNM_PERIOD | (removes ? FNM_LEADING_DIR : 0);
    if (path_within(file->name, place->path) || path_within(file->path, place->real))
        return true;
    bool above = removes && path_within(place->real, file->path);
    return (above || fnmatch(file->name, place->path, flags) == 0 ||
            fnmatch(file->path, place->real, flags) == 0) &&
           access(place->real, F_OK) == 0;
}

static bool is_named_as_settings(Arena *arena, const char *path)
{
    for (const HookAgent *agent = hook_agents; agent->name; agent++)
        for (const char *const *file = agent->files; *file; file++)
            if (text_ends(path, arena_printf(arena, "/%s/%s", agent->folder, *file)))
                return true;
    return false;
}

static const char *guard_settings(Arena *arena, const FileEffect *file, const char *path)
{
    const char *why;
    Bytes before = effects_read_disk(arena, path, HOOK_SETTINGS_LIMIT, &why);
    bool unknown = file->kind == FILE_UNKNOWN || file->kind == FILE_BAD_EDIT;
    if (!why && !unknown && hook_settings_agree(before, file->after))
        return NULL;
    if (file->after.data || file->kind == FILE_REMOVED)
        return arena_printf(arena, "change the hook's own entry or switch it off (%s)", path);
    return arena_printf(
        arena,
        "change %s, which can hold the hook's own entry or switch it off, in a way that cannot be "
        "checked first (an exact edit of its other settings is fine)",
        path);
}

static const char *guard_file(Effects *effects, const FileEffect *file, const GuardedList *places)
{
    Arena *arena = &effects->arena;
    VEC_EACH (place, places) {
        if (!reaches(effects, file, place))
            continue;
        const char *deed = place->is_settings
                               ? guard_settings(arena, file, place->path)
                               : arena_printf(arena, "change %s (%s)", place->what, place->path);
        if (deed)
            return deed;
    }
    if (shared_files_holds(file->name) || shared_files_holds(file->path))
        return arena_printf(arena, "change the project's signers or shared approvals (%s)",
                            file->name);
    if (shell_has_gap(file->name) && (text_ends(file->name, "/cagecheck/policy.ini") ||
                                      strstr(file->name, "/cagecheck/audit.db")))
        return arena_printf(arena, "change the policy or the database (%s)", file->name);
    if (text_ends(file->name, GAP "/cagecheck"))
        return "change the hook's program";
    return is_named_as_settings(arena, file->name) || is_named_as_settings(arena, file->path)
               ? guard_settings(arena, file, file->path)
               : NULL;
}

const char *hook_guard(Effects *effects, const Policy *policy)
{
    const char *deed = NULL;
    VEC_EACH (call, &effects->own_calls)
        deed = deed ? deed : hook_command_deed(&effects->arena, call, effects->folder);
    if (deed || !effects->files.len)
        return deed;
    GuardedList places = guarded_places(&effects->arena, policy, effects->folder);
    VEC_EACH (file, &effects->files)
        deed = deed ? deed : guard_file(effects, *file, &places);
    return deed;
}
