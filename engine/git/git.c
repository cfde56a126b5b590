#include "engine/git/git.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *git_quoted(Arena *arena, const char *text)
{
    Bytes inner = text_replace(arena, bytes_of(text), bytes_of("\\"), "\\\\");
    inner = text_replace(arena, inner, bytes_of("\""), "\\\"");
    return arena_printf(arena, "\"%s\"", text_replace(arena, inner, bytes_of("\n"), "\\n").data);
}

const char *git_scrub(Arena *arena, const char *text)
{
    AUTO_BUF Buf out = {0};
    for (const char *mark; (mark = strstr(text, "://"));) {
        buf_add(&out, text, (size_t)(mark - text) + strlen("://"));
        text = mark + strlen("://");
        const char *user = memrchr(text, '@', strcspn(text, " \n"));
        text = user ? user + 1 : text;
        size_t kept = strcspn(text, "? \n'");
        buf_add(&out, text, kept);
        text += kept + strcspn(text + kept, " \n'");
    }
    buf_add_text(&out, text);
    return arena_strdup(arena, buf_text(&out));
}

/* ssh and hooks state the cause first, and git what followed from it. Advice comes after both. */
static const char *cause_in(Arena *arena, Bytes said)
{
    AUTO_BUF Buf cause = {0};
    Strings lines = text_split(arena, said, '\n');
    VEC_EACH (line, &lines) {
        bool fatal = text_starts(*line, "fatal: ");
        const char *words = fatal ? *line + strlen("fatal: ") : *line;
        size_t size = strlen(words);
        while (size && strchr(" \r.", words[size - 1]))
            size--;
        if (size && !text_starts(words, "hint: "))
            buf_printf(&cause, "%s%.*s", cause.size ? "; " : "", (int)size, words);
        if (fatal)
            break;
    }
    return cause.size ? git_scrub(arena, buf_text(&cause)) : "git gave no reason";
}

/* Of git's own variables, only those that say how a server is reached. */
static bool is_inherited(const GitCall *call, const char *variable)
{
    return !text_starts(variable, "GIT_") || call->as_user ||
           path_matches_any(variable, "GIT_SSH* GIT_ASKPASS=* GIT_SSL_* GIT_PROXY* GIT_HTTP_* "
                                      "GIT_EXEC_PATH=* GIT_ALLOW_PROTOCOL=*") ||
           (call->as_configured && path_matches_any(variable, "GIT_CONFIG_* GIT_CEILING_*"));
}

static Strings environment_of(Arena *arena, const GitCall *call)
{
    static const char *const fixed[] = {"GIT_TERMINAL_PROMPT=0",    "GCM_INTERACTIVE=never",
                                        "GIT_NO_REPLACE_OBJECTS=1", "GIT_DEFAULT_REF_FORMAT=files",
                                        "GIT_ATTR_NOSYSTEM=1",      "LANGUAGE=C"};
    Strings all = {0};
    for (char **variable = environ; *variable; variable++)
        if (is_inherited(call, *variable))
            VEC_PUSH(arena, &all, *variable);
    for (size_t at = 0; !call->as_user && at < ARRAY_LEN(fixed); at++)
        process_set_variable(arena, &all, fixed[at]);
    if (!call->as_configured && !call->as_user) {
        process_set_variable(arena, &all, "GIT_CONFIG_NOSYSTEM=1");
        process_set_variable(
            arena, &all,
            call->git_dir
                ? arena_printf(arena, "GIT_CONFIG_GLOBAL=%s/" GIT_CALL_GLOBAL, call->git_dir)
                : "GIT_CONFIG_GLOBAL=/dev/null");
        process_set_variable(arena, &all,
                             arena_printf(arena, "GIT_CONFIG_COUNT=%zu", call->settings.len / 2));
        for (size_t at = 0; at < call->settings.len; at++)
            process_set_variable(arena, &all,
                                 arena_printf(arena, "GIT_CONFIG_%s_%zu=%s",
                                              at % 2 ? "VALUE" : "KEY", at / 2,
                                              call->settings.items[at]));
    }
    VEC_EACH (variable, &call->variables)
        process_set_variable(arena, &all, *variable);
    VEC_PUSH(arena, &all, NULL);
    return all;
}

static Strings arguments_of(Arena *arena, const GitCall *call, const char *const *words)
{
    Strings argv = {0};
    VEC_PUSH(arena, &argv, "git");
    if (call->as_user || call->as_configured)
        strings_add_words(arena, &argv, GIT_WORDS("-c", "core.fsmonitor=false"));
    if (call->as_user)
        strings_add_words(
            arena, &argv,
            GIT_WORDS("--no-optional-locks", "--literal-pathspecs", "--no-replace-objects"));
    strings_add_words(arena, &argv, GIT_WORDS("-C", call->folder ? call->folder : "/"));
    if (call->git_dir)
        strings_printf(arena, &argv, "--git-dir=%s", call->git_dir);
    strings_add_words(arena, &argv, words);
    VEC_PUSH(arena, &argv, NULL);
    return argv;
}

Launch git_call_launch(Arena *arena, const GitCall *call, const char *const *words)
{
    return (Launch){arguments_of(arena, call, words).items, environment_of(arena, call).items,
                    .last_step = call->last_step, .context = call->context};
}

void git_call_set(Arena *arena, GitCall *call, const char *key, const char *value)
{
    VEC_PUSH(arena, &call->settings, key);
    VEC_PUSH(arena, &call->settings, value);
}

bool git_call(const GitCall *call, const char *const *words, Bytes input, size_t limit,
              GitAnswer *answer, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Launch launch = git_call_launch(&arena, call, words);
    /* A session of its own has no terminal on which ssh could ask for a passphrase. */
    launch.apart = true;
    launch.orphan_signal = SIGTERM;
    ProcessTalk talk = {input, limit, git_call_seconds(call), &answer->out, &answer->said};
    bool ended = process_ask(launch, &talk, error);
    answer->exit = ended && WIFEXITED(talk.status) ? WEXITSTATUS(talk.status) : -1;
    answer->timed_out = !ended && errno == ETIMEDOUT;
    if (ended)
        return answer->exit == 0 ||
               error_set(error, "%s%s",
                         call->as_user ? arena_printf(&arena, "git %s: ", words[0]) : "",
                         cause_in(&arena, buf_bytes(&answer->said)));
    if (errno == EFBIG)
        return error_set(error, "git printed more than %zu bytes", limit);
    if (answer->timed_out)
        return error_set(error, "git gave no answer in %d seconds", talk.seconds);
    if (errno == ENOENT || errno == EACCES)
        return error_set(error, "cannot start git: %m; install it");
    return false;
}

Bytes git_call_fed(Arena *arena, const GitCall *call, const char *const *words, Bytes input,
                   Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    return git_call(call, words, input, GIT_LIST_LIMIT, &answer, error)
               ? arena_bytes(arena, buf_bytes(&answer.out))
               : (Bytes){0};
}

Bytes git_call_text(Arena *arena, const GitCall *call, const char *const *words, Error *error)
{
    return git_call_fed(arena, call, words, bytes_of(""), error);
}

bool git_call_lines(Arena *arena, const GitCall *call, const char *const *words, Strings *lines,
                    Error *error)
{
    Bytes text = git_call_text(arena, call, words, error);
    *lines = text_split(arena, text, '\n');
    return text.data != NULL;
}

bool git_call_quietly(const GitCall *call, const char *const *words, Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    return git_call(call, words, bytes_of(""), GIT_LIST_LIMIT, &answer, error);
}

void git_answer_free(GitAnswer *answer)
{
    buf_free(&answer->out);
    buf_free(&answer->said);
}

bool git_fields(Arena *arena, const char *folder, const char *const *words, Strings *fields,
                Error *error)
{
    Bytes all = git_call_text(arena, &GIT_AS_USER(folder), words, error);
    *fields = text_split(arena, all, '\0');
    return all.data != NULL;
}

const char *git_call_line(Arena *arena, const GitCall *call, const char *const *words, Error *error)
{
    Bytes line = git_call_text(arena, call, words, error);
    return line.data ? arena_copy(arena, line.data, line.size - text_ends(line.data, "\n")) : NULL;
}

const char *git_line(Arena *arena, const char *folder, const char *const *words, Error *error)
{
    return git_call_line(arena, &GIT_AS_USER(folder), words, error);
}

const char *git_root(Arena *arena, const char *folder, Error *error)
{
    const char *top = git_line(arena, folder, GIT_WORDS("rev-parse", "--show-toplevel"), error);
    const char *real = top ? file_real_path(arena, top) : NULL;
    if (!real) {
        const char *place = file_real_path(arena, folder);
        error_set(error, "%s is in no git repository that can be read (%s)", place ? place : folder,
                  top ? "it has no working tree" : error->message);
    }
    return real;
}

const char *git_nearest_root(Arena *arena, const char *folder)
{
    struct stat info;
    for (; lstat(path_join(arena, folder, ".git"), &info) < 0; folder = path_folder(arena, folder))
        if (text_equal(folder, "/"))
            return NULL;
    return folder;
}
