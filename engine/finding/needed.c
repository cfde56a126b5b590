#include "engine/finding/needed.h"

#include "engine/base/line.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

#include <sys/stat.h>
#include <unistd.h>

bool needed_for_host(Arena *arena, GrantKind kind, const char *target, Grant *grant)
{
    enum { NAMES_PORT = 53 };
    Host host;
    if (!host_read(arena, target, &host) || host.port == NAMES_PORT)
        return false;
    host.port = host.port == HTTP_PORT || host.port == HTTPS_PORT ? 0 : host.port;
    *grant = (Grant){kind, host_spell(arena, host)};
    return true;
}

bool needed_host_is_unknown(const Finding *finding)
{
    return finding->rule == RULE_NETWORK_CONNECT &&
           (!finding->target || strstr(finding->target, FINDING_UNKNOWN));
}

void needed_add_written_hosts(Arena *arena, const FindingList *findings, Bytes text,
                              GrantList *grants)
{
    enum { MOST_WRITTEN = 4 };
    static Pattern program = {"\\b(?:curl|wget|clone|ls-remote)\\b"};
    static Pattern url = {"(?:(?<!\\S)#[^\\n]*+|\\b(?:echo|printf)\\b[^\\n;|&(`]*+)(*SKIP)(*F)|"
                          "\\bhttps?://(?:[^\\s/@]*+@)?([\\w.-]++(?::\\d++)?+)(?![:$%{])"};
    bool connects = pattern_finds(&program, text);
    VEC_EACH (finding, findings)
        connects |= needed_host_is_unknown(finding);
    if (!connects || grant_any_host(grants))
        return;
    PatternMatch match;
    Grant grant;
    for (size_t most = grants->len + MOST_WRITTEN;
         grants->len < most && pattern_take(&url, &text, &match);)
        if (needed_for_host(arena, GRANT_NET, arena_text(arena, match.group[1]), &grant))
            grant_add(arena, grants, grant);
}

/* The cage sees an address, and a grant goes by the name that the code has for it. */
static const char *as_named(Arena *arena, const char *target, Bytes text)
{
    if (!text_starts(target, "127.0.0.1:") && !text_starts(target, "[::1]:"))
        return target;
    const char *named = arena_printf(arena, "localhost%s", strrchr(target, ':'));
    if (memmem(text.data, text.size, target, strlen(target)))
        return target;
    if (*target == '[')
        return named;
    for (char **entry = environ; *entry; entry++)
        if (strstr(*entry, named))
            return named;
    return memmem(text.data, text.size, "localhost", strlen("localhost")) ? named : target;
}

const char *needed_path(Arena *arena, const Finding *finding, const char *start)
{
    char *path = path_normal(arena, path_join(arena, start, text_or_empty(finding->target)));
    char *unknown = access(path, F_OK) < 0 ? strpbrk(path, "<*?[") : NULL; /* or a pattern */
    if (unknown)
        *unknown = '\0';
    return link_resolve(arena, unknown ? path_folder(arena, path) : path);
}

bool needed_for(Arena *arena, const Finding *finding, const char *start, Bytes text, Grant *grant)
{
    struct stat info;
    if (finding->action == ACTION_NOTE || !finding->target)
        return false;
    switch (finding->rule) {
    case RULE_NETWORK_CONNECT:
        return needed_for_host(arena, GRANT_NET,
                               finding->source == SEEN_BY_CAGE
                                   ? as_named(arena, finding->target, text)
                                   : finding->target,
                               grant);
    case RULE_SECRET_ENV_READ:
        *grant = (Grant){GRANT_SECRET, finding->target};
        return text_is_made_of(finding->target, NAME_LETTERS);
    case RULE_SECRET_PATH_READ:
        *grant = (Grant){GRANT_SECRET, needed_path(arena, finding, start)};
        return finding->action == ACTION_BLOCK && !grant_is_of_system(grant->value) &&
               stat(grant->value, &info) == 0 && S_ISREG(info.st_mode);
    case RULE_OUTSIDE_READ:
        *grant = (Grant){GRANT_READ, needed_path(arena, finding, start)};
        return !grant_is_of_system(grant->value) && stat(grant->value, &info) == 0;
    default:
        return false;
    }
}
