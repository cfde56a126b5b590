/* Finds a policy's file and reads it. */
#include "engine/policy/policy.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <sys/stat.h>

enum { POLICY_LIMIT = 256 * 1024 };

static bool is_name(const char *choice)
{
    return !strchr(choice, '/') && !text_ends(choice, ".ini");
}

const char *policy_locate(Arena *arena, const char *choice)
{
    Places places = places_find(arena);
    if (choice && !is_name(choice))
        return places_absolute(arena, places.home, choice);
    return arena_printf(arena, "%s/%s.ini", places.config, choice ? choice : "policy");
}

/* A link to nothing, at the path or above it, stands for a policy that has gone missing. */
static const char *dangling_link(Arena *arena, const char *path)
{
    struct stat status;
    while (lstat(path, &status) != 0 && !text_equal(path, "/"))
        path = path_folder(arena, path);
    return stat(path, &status) != 0 ? path : NULL;
}

/* `text` stays empty for a default policy that does not exist, and `found` says so. */
static bool read_policy(const char *choice, const char *path, Buf *text, bool *found, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    struct stat status;
    *found = stat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
    if (!*found) {
        const char *link = dangling_link(&arena, path);
        if (link)
            return error_set(error,
                             "cannot read the policy: %s is a link to nothing; mend it or "
                             "remove it",
                             link);
        if (choice && is_name(choice))
            return error_set(error,
                             "there is no policy named \"%s\": %s does not exist; make it, or "
                             "write a file here as ./%s",
                             choice, path, choice);
        return !choice || error_set(error, "the policy %s does not exist; check the path", path);
    }
    if (!file_read(path, POLICY_LIMIT, text, error))
        return error_set(error, "%s; nothing is checked until this policy can be read",
                         error->message);
    if (strlen(buf_text(text)) != text->size)
        return error_set(error, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    return true;
}

bool policy_load(const char *choice, Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    const char *path = policy_locate(&arena, choice);
    bool found;
    if (!read_policy(choice, path, &text, &found, error) ||
        !policy_parse(buf_text(&text), found ? path : NULL, policy, error))
        return false;
    if (choice) {
        const char *name = path_base(path);
        size_t suffix = text_ends(name, ".ini") ? strlen(".ini") : 0;
        policy->name = arena_copy(&policy->arena, name, strlen(name) - suffix);
    }
    return true;
}

void policy_free(Policy *policy)
{
    if (!policy)
        return;
    arena_free(&policy->arena);
    *policy = (Policy){0};
}
