#include "engine/repo/git.h"

#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

#include <string.h>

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
const char *git_cause(Arena *arena, Bytes said)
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

bool git_run(const char *folder, const char *const *words, size_t limit, Buf *out, Error *error)
{
    static const char *const first[] = {"git",
                                        "--no-optional-locks",
                                        "--literal-pathspecs",
                                        "--no-replace-objects",
                                        "-c",
                                        "core.fsmonitor=false",
                                        "-C"};
    AUTO_ARENA Arena arena = {0};
    Strings argv = {0};
    for (size_t at = 0; at < ARRAY_LEN(first); at++)
        VEC_PUSH(&arena, &argv, first[at]);
    VEC_PUSH(&arena, &argv, folder);
    strings_add_words(&arena, &argv, words);
    VEC_PUSH(&arena, &argv, NULL);
    AUTO_BUF Buf said = {0};
    ProcessTalk talk = {.limit = limit, .out = out, .said = &said};
    return process_ask((Launch){argv.items}, &talk, error) &&
           (talk.status == 0 ||
            error_set(error, "git %s: %s", words[0], git_cause(&arena, buf_bytes(&said))));
}

bool git_fields(Arena *arena, const char *folder, const char *const *words, Strings *fields,
                Error *error)
{
    AUTO_BUF Buf out = {0};
    if (!git_run(folder, words, GIT_LIST_LIMIT, &out, error))
        return false;
    Bytes all = arena_bytes(arena, buf_bytes(&out));
    for (size_t at = 0; at < all.size; at += strlen(all.data + at) + 1)
        VEC_PUSH(arena, fields, all.data + at);
    return true;
}

const char *git_line(Arena *arena, const char *folder, const char *const *words, Error *error)
{
    enum { LONGEST = 64 * 1024 };
    AUTO_BUF Buf out = {0};
    if (!git_run(folder, words, LONGEST, &out, error))
        return NULL;
    return arena_copy(arena, buf_text(&out), out.size - text_ends(buf_text(&out), "\n"));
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
