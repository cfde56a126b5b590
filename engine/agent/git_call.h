/* Runs git for the supervisor: never in an agent's clone, with no terminal, for a bounded time, and
 * with none of the user's hooks or configuration but what the caller hands in. */
#pragma once

#include "engine/base/process.h"
#include "engine/repo/git.h"

/* In a `git_dir`, it stands in for the user's global file. Unlike `settings`, it also reaches the
 * git that serves a repository on this machine. */
#define GIT_CALL_GLOBAL "global"

typedef struct {
    const char *folder;  /* where it starts; NULL for "/" */
    const char *git_dir; /* or NULL, for git to find it */
    Strings settings;    /* KEY=VALUE pairs as two items each. They reach no command line */
    Strings variables;   /* NAME=VALUE, added last */
    bool as_configured;  /* the user's configuration is read after all */
    int seconds;         /* 0 for GIT_CALL_SECONDS */
} GitCall;

enum { GIT_CALL_SECONDS = 300 };

typedef struct {
    Buf out, said;
    int exit; /* -1 unless it ended by itself */
} GitAnswer;

#define AUTO_GIT_ANSWER CLEANUP(git_answer_free)

/* Any exit but 0 fails, with git's last words, from which a URL's credentials are removed. */
bool git_call(const GitCall *call, const char *const *words, Bytes input, size_t limit,
              GitAnswer *answer, Error *error);

/* With no input. The output is in the arena; its data is NULL on failure. */
Bytes git_call_text(Arena *arena, const GitCall *call, const char *const *words, Error *error);

void git_call_set(Arena *arena, GitCall *call, const char *key, const char *value);

/* Its arguments and environment, for a caller that starts git with streams of its own. */
Launch git_call_launch(Arena *arena, const GitCall *call, const char *const *words);

void git_answer_free(GitAnswer *answer);
