/* The one way to run git: through no shell, with no terminal and for a bounded time. Unless a call
 * says otherwise, git has none of the user's hooks or configuration but what the caller hands in.
 */
#pragma once

#include "engine/base/process.h"

#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In a `git_dir`, it stands in for the user's global file. Unlike `settings`, it also reaches the
 * git that serves a repository on this machine. */
#define GIT_CALL_GLOBAL "global"

typedef struct {
    const char *folder;  /* where it starts; NULL for "/" */
    const char *git_dir; /* or NULL, for git to find it */
    Strings settings;    /* KEY=VALUE pairs as two items each. They reach no command line */
    Strings variables;   /* NAME=VALUE, added last */
    bool as_configured;  /* the user's configuration is read after all, but for a file monitor */
    bool as_user;        /* so is every GIT_ variable */
    int seconds;         /* 0 for GIT_CALL_SECONDS */
    bool (*last_step)(const void *context); /* as in a Launch */
    const void *context;
} GitCall;

#define GIT_AS_USER(folder) ((GitCall){folder, .as_user = true})

enum { GIT_CALL_SECONDS = 300, GIT_LIST_LIMIT = 256 * 1024 * 1024 };

static inline int git_call_seconds(const GitCall *call)
{
    return call->seconds ? call->seconds : GIT_CALL_SECONDS;
}

typedef struct {
    Buf out, said;
    int exit; /* -1 unless it ended by itself */
    bool timed_out;
} GitAnswer;

#define AUTO_GIT_ANSWER CLEANUP(git_answer_free)

/* Any exit but 0 fails, with git's last words, from which a URL's credentials are removed. */
bool git_call(const GitCall *call, const char *const *words, Bytes input, size_t limit,
              GitAnswer *answer, Error *error);

/* The output is in the arena; its data is NULL on failure. The second has no input. */
Bytes git_call_fed(Arena *arena, const GitCall *call, const char *const *words, Bytes input,
                   Error *error);
Bytes git_call_text(Arena *arena, const GitCall *call, const char *const *words, Error *error);

/* The same for an answer of one line, without its end. */
const char *git_call_line(Arena *arena, const GitCall *call, const char *const *words,
                          Error *error);

/* The same for its lines, none on failure; and for a call that only does something. */
bool git_call_lines(Arena *arena, const GitCall *call, const char *const *words, Strings *lines,
                    Error *error);
bool git_call_quietly(const GitCall *call, const char *const *words, Error *error);

void git_call_set(Arena *arena, GitCall *call, const char *key, const char *value);

/* Its arguments and environment, for a caller that starts git with streams of its own. */
Launch git_call_launch(Arena *arena, const GitCall *call, const char *const *words);

void git_answer_free(GitAnswer *answer);

/* In the quotes and escapes that git reads in a configuration file and in a list of paths. */
const char *git_quoted(Arena *arena, const char *text);

/* The text without the user, password and query of each URL in it. */
const char *git_scrub(Arena *arena, const char *text);

/* The next three ask as the user. */

/* For output in which a NUL ends each field. They are in the arena. */
bool git_fields(Arena *arena, const char *folder, const char *const *words, Strings *fields,
                Error *error);

/* For an answer of one line. NULL on failure. */
const char *git_line(Arena *arena, const char *folder, const char *const *words, Error *error);

/* The top of the working tree that holds this folder, with every link resolved. NULL if there is
 * none. */
const char *git_root(Arena *arena, const char *folder, Error *error);

/* The same by names alone, for an absolute and normal path: the nearest folder that has a .git. */
const char *git_nearest_root(Arena *arena, const char *folder);
