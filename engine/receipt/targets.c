#include "engine/receipt/targets.h"

#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/receipt/whereabouts.h"

enum { LONGEST = 1024, MOST_LEVELS = 32 };

const char *targets_spell(Arena *arena, const char *text)
{
    return text ? text_visible(arena, arena_copy(arena, text, strnlen(text, LONGEST))) : NULL;
}

static void add_level(Targets *targets, const char *start, size_t size)
{
    if (!size || map_get(&targets->seen, (Bytes){start, size}))
        return;
    char *level = arena_copy(targets->arena, start, size);
    *map_put(targets->arena, &targets->seen, bytes_of(level)) = level;
    VEC_PUSH(targets->arena, &targets->levels, level);
}

/* HOST or HOST:PORT, of that or of a URL. */
static const char *site_of(Arena *arena, const char *text)
{
    const char *scheme = strstr(text, "://");
    text = scheme ? scheme + strlen("://") : text;
    const char *end = text + strcspn(text, "/?#"), *user = memrchr(text, '@', (size_t)(end - text));
    text = user ? user + 1 : text;
    return text_lower(arena, (Bytes){text, (size_t)(end - text)});
}

static void add_domains(Targets *targets, const char *site)
{
    const char *port = strrchr(site, ':');
    bool has_port = port && (port[-(port > site)] == ']' || port == strchr(site, ':'));
    char *host = arena_copy(targets->arena, site, has_port ? (size_t)(port - site) : strlen(site));
    if (text_ends(host, ".") || text_ends(host, "]"))
        host[strlen(host) - 1] = '\0';
    host += *host == '[';
    bool is_address = text_is_made_of(host, DIGITS ".") || strchr(host, ':');
    for (int level = 0; host && level < MOST_LEVELS; level++) {
        add_level(targets, host, strlen(host));
        host = is_address ? NULL : strchr(host, '.');
        host = host ? host + 1 : NULL;
    }
}

static void add_folders(Targets *targets, const char *path)
{
    const char *slash = path;
    for (int level = 0; level < MOST_LEVELS && (slash = strchr(slash, '/')); level++, slash++)
        add_level(targets, path, slash == path ? 1 : (size_t)(slash - path));
}

void targets_add(Targets *targets, const char *target, TargetKind kind, const char *folder,
                 bool stopped)
{
    Arena *arena = targets->arena;
    if (!text_or_null(target))
        return;
    if (text_equal(target, "~") || text_starts(target, "~/"))
        target = places_absolute(arena, places_find(arena).home, target);
    kind = *target == '/' ? TARGET_PATH : kind;
    if (kind == TARGET_PATH && folder && !text_starts(target, FINDING_UNKNOWN))
        target = path_join(arena, folder, target);
    target = targets_spell(arena, kind == TARGET_PATH   ? path_normal(arena, target)
                                  : kind == TARGET_HOST ? site_of(arena, target)
                                                        : target);
    add_level(targets, target, strlen(target));
    if (kind == TARGET_PATH)
        add_folders(targets, target);
    else if (kind == TARGET_HOST)
        add_domains(targets, target);
    else /* a command's program */
        add_level(targets, target, strcspn(target, " "));
    if (stopped && *target && !text_equal(target, FINDING_UNKNOWN))
        strings_add_once(arena, &targets->stopped, target);
}

static TargetKind kind_of(RuleId rule)
{
    const RuleSet of_paths = RULE_BIT(RULE_SECRET_PATH_READ) | RULE_BIT(RULE_DESTRUCTIVE_CALL) |
                             RULE_BIT(RULE_OUTSIDE_READ) | RULE_BIT(RULE_OUTSIDE_WRITE) |
                             RULE_BIT(RULE_DATA_LOSS) | RULE_BIT(RULE_RUNS_LATER);
    return rule == RULE_NETWORK_CONNECT || rule == RULE_NETWORK_LISTEN ? TARGET_HOST
           : of_paths & RULE_BIT(rule)                                 ? TARGET_PATH
                                                                       : TARGET_NAME;
}

void targets_of_receipt(Targets *targets, const Receipt *receipt)
{
    const char *folder = whereabouts_folder(receipt);
    VEC_EACH (finding, &receipt->findings)
        targets_add(targets, finding->target, kind_of(finding->rule), folder,
                    finding->action != ACTION_NOTE);
    if (receipt->kind == RECEIPT_COMMAND) {
        VEC_EACH (refused, &receipt->command->refusals)
            targets_add(targets, refused->target, kind_of(refused->rule), folder, true);
        VEC_EACH (path, &receipt->command->runs_later)
            targets_add(targets, *path, TARGET_PATH, folder, false);
    }
    if (receipt->kind == RECEIPT_REHEARSAL)
        VEC_EACH (change, &receipt->rehearsal->changes) {
            targets_add(targets, change->path, TARGET_PATH, folder, false);
            targets_add(targets, change->from, TARGET_PATH, folder, false);
        }
    if (receipt->kind == RECEIPT_REHEARSAL)
        VEC_EACH (request, &receipt->rehearsal->traffic.requests)
            targets_add(targets, request->url, TARGET_HOST, NULL,
                        request->outcome != REQUEST_ANSWERED);
}

Strings targets_meant(Arena *arena, const char *text)
{
    const char *path = places_absolute(arena, places_find(arena).home, text);
    /* What is gone may have lain behind a link too. */
    const char *folder = file_real_path(arena, path_folder(arena, path));
    bool is_site = strstr(text, "://") || !strchr(text, '/');
    const char *all[] = {text, is_site ? site_of(arena, text) : path_normal(arena, text), path,
                         file_real_path(arena, path),
                         folder ? path_join(arena, folder, path_base(path)) : NULL};
    Strings meant = {0};
    for (size_t at = 0; at < ARRAY_LEN(all); at++)
        if (all[at])
            strings_add_once(arena, &meant, targets_spell(arena, all[at]));
    return meant;
}
