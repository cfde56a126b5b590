#include "engine/policy/shared_files.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

bool shared_files_holds(const char *path)
{
    return strstr(path, SHARED_FOLDER) &&
           (path_within(path, SHARED_FOLDER) ||
            path_matches_any(path, "?*/" SHARED_FOLDER " ?*/" SHARED_FOLDER "/*"));
}

bool shared_files_is_guarded(const char *path, bool was_there)
{
    return text_equal(path, SHARED_SIGNERS) ||
           (was_there && text_starts(path, SHARED_APPROVALS "/") &&
            text_ends(path, SHARED_REVOKED));
}
