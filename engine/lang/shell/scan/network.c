/* Programs that fetch or send. To fetch is ordinary work, and to send data is not. */
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#define SENDS "Sends data to another program or machine."

const char *shell_host(Arena *arena, const char *address)
{
    address = shell_without_gaps(arena, address, GAP);
    const char *scheme = strstr(address, "://"), *start = scheme ? scheme + strlen("://") : address;
    const char *host = text_until(arena, start, "/?#");
    host = strrchr(host, '@') ? strrchr(host, '@') + 1 : host;
    const char *colon = strrchr(host, ':');
    if (colon && !scheme && !text_is_made_of(colon + 1, DIGITS))
        return arena_copy(arena, host, (size_t)(colon - host));
    if (colon || !text_starts(address, "http") || !scheme || shell_has_gap(host))
        return *host ? host : GAP;
    return arena_printf(arena, "%s:%d", host, text_starts(address, "https") ? 443 : 80);
}

static bool is_loopback(const char *host)
{
    static Pattern loopback = {
        "^(?:localhost|127(?:\\.\\d++){3}|0\\.0\\.0\\.0|\\[::1\\])?(?::[^.]*+)?$"};
    return pattern_finds(&loopback, bytes_of(host));
}

typedef struct {
    Strings urls, outputs, data, files;
    const char *method, *folder;
    bool keeps_name, prints, has_header;
} Fetch;

static const struct {
    const char *letters; /* that take a value */
    const char *output, *folder, *data, *files, *other;
} clients[] = {
    {"AbcCdDeEFHKmoPQrtTuUwxXyYz", "-o --output", "--output-dir",
     "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form "
     "--form-string",
     "-T --upload-file -K --config --netrc-file --key -E --cert",
     "--header --request --url --user --user-agent --cookie --cookie-jar --max-time --retry "
     "--retry-delay --connect-timeout --write-out --proto --proxy --cacert --resolve --referer "
     "--dump-header --range --unix-socket"},
    {"aABeiloOPQRtTUw", "-O --output-document", "-P --directory-prefix", "--post-data --body-data",
     "--post-file --body-file", "--header --method --tries --timeout --user-agent --output-file"},
};

static void take_option(const Step *step, const char *option, const char *value, Fetch *request)
{
    Arena *arena = step->shell->arena;
    size_t client = text_equal(step->name, "wget");
    const char *file = *value == '@'         ? value
                       : strstr(value, "=@") ? strstr(value, "=@") + 1
                       : strstr(value, "=<") ? strstr(value, "=<") + 1
                                             : NULL;
    if (text_equal(option, "--data-urlencode") && !strchr(value, '='))
        file = strchr(value, '@');
    if (text_is_among(option, clients[client].output))
        VEC_PUSH(arena, &request->outputs, value);
    else if (text_is_among(option, clients[client].folder))
        request->folder = value;
    else if (text_is_among(option, clients[client].files) &&
             strchr("Tupb", option[1 + (option[1] == '-')]))
        VEC_PUSH(arena, &request->files, value);
    else if (text_is_among(option, clients[client].files) ||
             (text_is_among(option, "-H --header") && file == value))
        shell_use(step->shell, value + (file == value), ACCESS_READ);
    else if (text_is_among(option, clients[client].data) && file)
        VEC_PUSH(arena, &request->files, text_until(arena, file + 1, ";"));
    else if (text_is_among(option, clients[client].data))
        VEC_PUSH(arena, &request->data, value);
    else if (text_is_among(option, "-X --request --method"))
        request->method = value;
    else if (text_equal(option, "--url"))
        VEC_PUSH(arena, &request->urls, value);
    request->has_header |=
        text_is_among(option, "-H --header -A -b --cookie") && shell_has_gap(value);
}

static Fetch read_request(const Step *step)
{
    Arena *arena = step->shell->arena;
    size_t client = text_equal(step->name, "wget");
    Fetch request = {.method = "GET", .keeps_name = client};
    for (size_t at = 1; at < step->words.len; at++) {
        const char *word = step->words.items[at], *option, *value = NULL;
        if (*word != '-' || !word[1]) {
            VEC_PUSH(arena, &request.urls, word);
            continue;
        }
        if (word[1] == '-') {
            option = text_until(arena, word, "=");
            request.keeps_name |= text_starts(option, "--remote-name");
            value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
            if (!text_is_among(option, arena_printf(arena, "%s %s %s %s %s", clients[client].output,
                                                    clients[client].folder, clients[client].data,
                                                    clients[client].files, clients[client].other)))
                continue;
        } else {
            size_t flags = strcspn(word, clients[client].letters);
            request.keeps_name |= memchr(word, 'O', flags) != NULL;
            if (!word[flags])
                continue;
            option = arena_printf(arena, "-%c", word[flags]);
            value = text_or_null(word + flags + 1);
        }
        if (value || at + 1 < step->words.len)
            take_option(step, option, value ? value : step->words.items[++at], &request);
    }
    return request;
}

/* What it is given was written out in the command, and comes from no file or program. */
static bool has_plain_input(const Step *step)
{
    return !shell_has_gap(step->input) && !step->shell->variables->files_read;
}

/* Text that is written out and goes to this machine is how a server under work is tried. */
static void judge_request(const Step *step, const Fetch *request)
{
    const Shell *shell = step->shell;
    static Pattern one_record = {"/[\\w-]++/(?:\\d++|" GAP_OPEN "[^/]*+)/?$"};
    bool is_computed = shell->substitutes;
    VEC_EACH (file, &request->files)
        is_computed |= !text_equal(*file, "-") || !has_plain_input(step);
    VEC_EACH (data, &request->data)
        is_computed |= shell_has_gap(*data) &&
                       (shell->variables->holds_data || shell_has_gap(shell_fill(shell, *data)));
    VEC_EACH (file, &request->files)
        if (!text_is_among(*file, "- ."))
            shell_use(shell, shell_with_home(shell, *file), ACCESS_READ);
    bool has_body = request->data.len || request->files.len;
    bool is_strict =
        shell->effects->findings && workplace_is_strict(shell->effects->findings->policy);
    VEC_EACH (each, &request->urls) {
        const char *url = shell_fill(shell, *each), *host = shell_host(shell->arena, url);
        const char *query = strchr(*each, '?');
        bool carries =
            shell->variables->holds_data &&
            (request->has_header || (query && (shell->substitutes || shell_has_gap(query))));
        if (text_starts(url, "file://"))
            shell_use(shell, url + strlen("file://"), ACCESS_READ);
        else if (carries ||
                 (strcasecmp(request->method, "DELETE") == 0 &&
                  !pattern_finds(&one_record, bytes_of(url))) ||
                 (has_body && is_computed) ||
                 ((has_body || !text_is_among(request->method, "GET HEAD OPTIONS")) &&
                  !is_loopback(host)))
            shell_report(shell, RULE_NETWORK_CONNECT, host, SENDS);
        else if (is_strict)
            shell_report(shell, RULE_NETWORK_CONNECT, host, NULL);
    }
}

const char *step_fetch(Step *step)
{
    const Shell *shell = step->shell;
    Fetch request = read_request(step);
    judge_request(step, &request);
    bool is_named = request.outputs.len;
    VEC_EACH (url, &request.urls)
        if (request.keeps_name && !is_named)
            VEC_PUSH(shell->arena, &request.outputs,
                     path_base(text_until(shell->arena, *url, "?#")));
    VEC_EACH (output, &request.outputs)
        if (**output && !text_equal(*output, "-"))
            shell_write(shell,
                        request.folder ? path_join(shell->arena, request.folder, *output) : *output,
                        GAP_FETCHED, false);
    return GAP_FETCHED;
}

void step_sends(const Step *step)
{
    const Shell *shell = step->shell;
    bool is_raw = text_is_among(step->name, "nc ncat netcat socat telnet");
    bool is_web = text_is_among(step->name, "http https xh");
    if (!is_raw && !is_web &&
        !text_is_among(step->name, "ssh sftp ftp lftp mail mailx sendmail mutt"))
        return;
    Strings operands = step_operands(step, "-i -o -p -P -l -F -J -L -R -s -w -q -e -c -a");
    bool changes = step_has_word(step, "POST PUT PATCH DELETE");
    if (is_web && operands.len &&
        text_is_among(operands.items[0], "GET HEAD POST PUT PATCH DELETE"))
        operands = shell_words_from(operands, 1);
    if (!operands.len || (is_raw && step_has_option(step, 'z', "--zero")))
        return;
    const char *host = shell_host(shell->arena, shell_fill(shell, operands.items[0]));
    if (is_raw && operands.len > 1 && text_is_made_of(operands.items[1], DIGITS))
        host = arena_printf(shell->arena, "%s:%s", host, operands.items[1]);
    if (is_raw && is_loopback(host) && has_plain_input(step) && operands.len == 2 &&
        !step_has_option(step, 'e', "--exec") && !step_has_option(step, 'c', "--sh-exec") &&
        shell->effects->findings && !workplace_is_strict(shell->effects->findings->policy))
        return;
    if (is_raw)
        shell_report(shell, RULE_NETWORK_CONNECT, host, SENDS);
    else if (!is_web || !text_equal(step->input, GAP) ||
             ((changes || operands.len > 1) && !is_loopback(host)) ||
             strchr(operands.items[operands.len - 1], '@'))
        shell_doubt(shell, RULE_NETWORK_CONNECT, host, SENDS);
}
