#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"

#include <ctype.h>

enum { MOST_WORDS = 200 };

static const char *const default_ports[][2] = {{"http://", ":80"},
                                               {"https://", ":443"},
                                               {"ws://", ":80"},
                                               {"wss://", ":443"},
                                               {"ftp://", ":21"}};

static bool starts(Value text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.kind == VALUE_TEXT && text.size >= size && !strncasecmp(text.text, prefix, size);
}

/* The length of "scheme://", or 0. */
static size_t scheme_size(Bytes text)
{
    size_t size = 0;
    while (size < text.size && (isalnum((unsigned char)text.data[size]) || text.data[size] == '+'))
        size++;
    bool found = size && text.size >= size + 3 && memcmp(text.data + size, "://", 3) == 0;
    return found ? size + 3 : 0;
}

bool target_is_url(Value value)
{
    return value.kind == VALUE_TEXT && scheme_size(hole_bytes(value));
}

Value target_local_path(Value url)
{
    size_t start = url.kind == VALUE_TEXT ? scheme_size(hole_bytes(url)) : 0;
    /* fsspec and Celery keep these in the process. With "::", fsspec chains another place on. */
    if (starts(url, "memory://") && !hole_holds(url, "::"))
        return url;
    if (start && (starts(url, "sqlite") || starts(url, "duckdb")))
        start += start < url.size; /* the third slash is not part of the path */
    else if (starts(url, "file://localhost/"))
        start = strlen("file://localhost");
    else if (starts(url, "file:"))
        start = start ? start : strlen("file:");
    else
        return ABSENT;
    const char *path = url.text + start, *query = memchr(path, '?', url.size - start);
    size_t size = query ? (size_t)(query - path) : url.size - start;
    bool doubled = size && *path == '/' && hole_starts_absolute((Bytes){path + 1, size - 1});
    return hole_view(path + doubled, size - doubled, 0);
}

/* HOST or HOST:PORT, without the user's name and password. */
static const char *url_address(Scan *scan, const char *url)
{
    AUTO_BUF Buf host = {0};
    for (const char *at = url + scheme_size(bytes_of(url)); *at && !strchr("/?#", *at);) {
        size_t size = text_starts(at, FINDING_UNKNOWN) ? strlen(FINDING_UNKNOWN) : 1;
        buf_add(&host, at, size);
        if (*at == '@')
            buf_resize(&host, 0);
        at += size;
    }
    if (!host.size)
        return FINDING_UNKNOWN;
    const char *bracket = strrchr(host.data, ']');
    bool has_port =
        strchr(bracket ? bracket : host.data, ':') || text_ends(host.data, FINDING_UNKNOWN);
    for (size_t i = 0; i < ARRAY_LEN(default_ports) && !has_port; i++)
        if (starts(hole_literal(url), default_ports[i][0]))
            buf_add_text(&host, default_ports[i][1]);
    return arena_strdup(&scan->arena, host.data);
}

static const char *address_text(Scan *scan, Value host, Value port)
{
    if (host.kind != VALUE_TEXT && port.kind != VALUE_INTEGER)
        return FINDING_UNKNOWN;
    const char *shown = host.kind == VALUE_TEXT ? hole_show(scan, host) : FINDING_UNKNOWN;
    /* A connection string can hold a password. */
    if (target_is_url(host) || text_starts(shown, FINDING_UNKNOWN "/"))
        return url_address(scan, shown);
    if (strpbrk(shown, "=@"))
        return FINDING_UNKNOWN;
    if (value_is_nothing(port))
        return *shown ? shown : FINDING_UNKNOWN;
    return arena_printf(&scan->arena, strchr(shown, ':') ? "[%s]:%s" : "%s:%s",
                        *shown ? shown : "0.0.0.0", hole_show(scan, port));
}

void target_address(Scan *scan, RuleId rule, Value address, Value port)
{
    const Values *pair = collection_exact(address);
    if (pair && pair->len >= 2) {
        address = pair->items[0];
        port = pair->items[1];
    }
    VALUE_EACH (host, address) {
        VALUE_EACH (number, port)
            if (scan_can_go_on(scan))
                effect_report(scan, RULE_BIT(rule), address_text(scan, *host, *number), NULL);
    }
}

static const char *command_line(Scan *scan, Value command)
{
    if (command.kind == VALUE_TEXT && command.size)
        return hole_show(scan, command);
    const Values *words = collection_exact(command);
    if (!words && command.kind == VALUE_LIST && command.list->head)
        return arena_printf(&scan->arena, "%s " FINDING_UNKNOWN,
                            hole_show(scan, command.list->items.items[0]));
    if (!words || !words->len)
        return FINDING_UNKNOWN;
    Strings shown = {0};
    for (size_t i = 0; i < words->len && i <= MOST_WORDS; i++)
        VEC_PUSH(&scan->arena, &shown,
                 i < MOST_WORDS ? hole_show(scan, words->items[i]) : FINDING_UNKNOWN);
    return policy_command_line(&scan->arena, &shown);
}

void target_command(Scan *scan, Value command)
{
    VALUE_EACH (one, command)
        effect_report(scan, RULE_BIT(RULE_SUBPROCESS), command_line(scan, *one), NULL);
}
