/* The repositories that a set of changes touches or lies in, and what they can restore. */
#pragma once

#include "engine/change/loss/future.h"
#include "engine/change/loss/impact.h"
#include "engine/policy/policy.h"

/* Set the first two, and leave the rest zero. */
typedef struct {
    const Future *future;
    const Policy *policy;
    Map by_folder, by_key;
    VEC(struct Repository *) all;
} Repositories;

/* A real file of which something would be lost. */
typedef struct {
    const char *path;
    bool wants_committed;
    bool is_restorable; /* git will still have these very bytes */
    Bytes committed;    /* else, if wanted, as HEAD has it. Its data is NULL if it is not known */
} Restorable;

/* What a change leaves, which a checkout or a merge may have brought. */
typedef struct {
    const char *file;
    bool *was_in_git;
} NewBytes;

/* Whether the change lies in a repository's own folder, in which case it is noted. */
bool repositories_note(Repositories *repositories, const Change *change);

/* Puts the question to the file's repository, if it has one. It must outlast the answer. */
void repositories_ask(Repositories *repositories, Restorable *file);

/* Asks the repository of `path`, if that was noted, whether it had these bytes already. */
void repositories_ask_whence(Repositories *repositories, const char *path, NewBytes bytes);

/* Answers the questions, and adds those that were noted to the impacts, in their arena. */
void repositories_judge(Repositories *repositories, Arena *arena, Impacts *impacts);
