#include "engine/git/objects.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/packet.h"
#include "engine/base/text.h"

#include <limits.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/socket.h>

enum { MOST_AHEAD = 16, LONGEST_HEADER = 2 * PATH_MAX, START = 4096 };

static bool ask(Arena *arena, const GitCall *call, const char *const *words, const Strings *lines,
                char end, Strings *pieces, Error *error)
{
    AUTO_BUF Buf input = {0};
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    VEC_EACH (line, lines)
        buf_printf(&input, "%s\n", *line);
    if (!git_call(call, words, buf_bytes(&input), GIT_LIST_LIMIT, &answer, error))
        return false;
    *pieces = text_split(arena, buf_bytes(&answer.out), end);
    return true;
}

/* A line such as "ID blob 12", which is cut up in place. */
static GitObject read_header(char *line, const char *name)
{
    bool is_missing = text_ends(line, " missing");
    const char *id = strsep(&line, " "), *type = strsep(&line, " ");
    return line && !is_missing ? (GitObject){id, type, strtoull(line, NULL, 10), name}
                               : (GitObject){.name = name};
}

bool objects_find(Arena *arena, const GitCall *call, const Strings *names, GitObjects *objects,
                  Error *error)
{
    Strings lines = {0};
    if (names->len && !ask(arena, call, GIT_WORDS("cat-file", "--batch-check", "--buffer"), names,
                           '\n', &lines, error))
        return false;
    for (size_t at = 0; at < lines.len && at < names->len; at++) {
        GitObject object = read_header((char *)lines.items[at], names->items[at]);
        if (object.type)
            VEC_PUSH(arena, objects, object);
    }
    return true;
}

static bool start(ObjectReader *reader)
{
    AUTO_ARENA Arena arena = {0};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    AUTO_CLOSE int far = ends[1];
    Launch launch = git_call_launch(&arena, reader->git, GIT_WORDS("cat-file", "--batch"));
    pid_t pid =
        process_start(&(Launch){launch.argv, launch.envp, LAUNCH_FDS(far, far, LAUNCH_NOTHING),
                                .apart = true, SIGTERM, launch.last_step, launch.context});
    if (pid < 0)
        fd_close(&ends[0]);
    reader->channel = ends[0];
    reader->pid = MAX(pid, 0);
    return pid > 0;
}

/* git is kept busy, but is never sent so much that this would wait. A line's end would make two
 * questions of a name, so such a one is asked as the empty name, which nothing has. */
static bool ask_ahead(ObjectReader *reader)
{
    AUTO_BUF Buf lines = {0};
    size_t end = MIN(reader->names.len, reader->given + MOST_AHEAD);
    if (reader->asked > reader->given + MOST_AHEAD / 2)
        return true;
    for (; reader->asked < end; reader->asked++) {
        const char *name = reader->names.items[reader->asked];
        buf_printf(&lines, "%s\n", strpbrk(name, "\r\n") || strlen(name) > PATH_MAX ? "" : name);
    }
    return !lines.size || packet_send(reader->channel, buf_bytes(&lines), -1, 0);
}

static bool hear_more(ObjectReader *reader, int64_t deadline)
{
    reader->has_timed_out = !fd_wait(reader->channel, POLLIN, deadline);
    return !reader->has_timed_out && fd_read_some(reader->channel, &reader->heard) > 0;
}

/* Each is a header, its bytes and a newline. */
static bool hear(ObjectReader *reader, size_t limit, GitObject *object)
{
    Buf *heard = &reader->heard;
    int64_t deadline = clock_ms() + 1000 * (int64_t)git_call_seconds(reader->git);
    size_t header;
    while ((header = strcspn(buf_text(heard), "\n")) == heard->size)
        if (header > LONGEST_HEADER || !hear_more(reader, deadline))
            return false;
    heard->data[header++] = '\0';
    reader->used = header;
    if (text_ends(heard->data, " missing"))
        return true;
    size_t whole = strtoull(text_or_empty(strrchr(heard->data, ' ')), NULL, 10);
    size_t size = whole <= limit ? whole : MIN(limit, START);
    for (reader->used += size + 1; heard->size < reader->used;)
        if (!hear_more(reader, deadline))
            return false;
    heard->data[header + size] = '\0';
    *object = read_header(heard->data, object->name);
    object->bytes = (Bytes){heard->data + header, size};
    return whole <= limit;
}

bool objects_next(ObjectReader *reader, size_t limit, GitObject *object)
{
    if (reader->given == reader->names.len)
        return false;
    if (reader->is_cut)
        objects_close(reader);
    buf_drop(&reader->heard, reader->used);
    *object = (GitObject){.name = reader->names.items[reader->given]};
    reader->is_cut = reader->has_timed_out || !(reader->pid || start(reader)) ||
                     !ask_ahead(reader) || !hear(reader, limit, object);
    reader->given++;
    return true;
}

GitObject objects_get(ObjectReader *reader, const char *name, size_t limit)
{
    GitObject object = {0};
    reader->names = (Strings){&name, 1};
    reader->asked = reader->given = 0;
    objects_next(reader, limit, &object);
    reader->names.items = NULL;
    return object;
}

bool objects_is_whole_blob(const GitObject *object)
{
    return text_equal(object->type, "blob") && object->bytes.size == object->size;
}

void objects_close(ObjectReader *reader)
{
    if (reader->pid) {
        kill(-reader->pid, SIGKILL);
        process_wait(reader->pid, NULL);
        fd_close(&reader->channel);
    }
    buf_free(&reader->heard);
    *reader = (ObjectReader){reader->git, reader->names, reader->given, reader->given,
                             reader->has_timed_out};
}

bool objects_diff(Arena *arena, const GitCall *call, const char *const *words, const Strings *input,
                  TreeChanges *changes, Error *error)
{
    Strings argv = {0}, fields = {0};
    strings_add_words(arena, &argv, GIT_WORDS(words[0], "-r", "-z", "--raw", "--no-abbrev"));
    strings_add_words(arena, &argv, words + 1);
    VEC_PUSH(arena, &argv, NULL);
    if (!ask(arena, call, argv.items, input, '\0', &fields, error))
        return false;
    const char *commit = NULL;
    for (size_t at = 0; at < fields.len; at++) {
        if (fields.items[at][0] != ':') {
            commit = fields.items[at];
            continue;
        }
        Strings about = text_split(arena, bytes_of(fields.items[at] + 1), ' ');
        bool is_renamed = about.len == 5 && about.items[4][0] == 'R';
        at += 1 + is_renamed;
        if (about.len != 5 || at >= fields.len)
            return error_set(error, "cannot read git's list of changes");
        VEC_PUSH(arena, changes,
                 (TreeChange){commit, (unsigned)strtoul(about.items[0], NULL, 8),
                              (unsigned)strtoul(about.items[1], NULL, 8), about.items[2],
                              about.items[3], fields.items[at], about.items[4][0] == 'U',
                              fields.items[at - is_renamed]});
    }
    return true;
}

const char *objects_base(Arena *arena, const GitCall *call, const char *one, const char *other,
                         Error *error)
{
    AUTO_ERROR Error unrelated = {0};
    const char *id = git_call_line(arena, call, GIT_WORDS("merge-base", one, other), &unrelated);
    return id ? id
              : git_call_line(arena, call, GIT_WORDS("hash-object", "-t", "tree", "--stdin"),
                              error);
}
