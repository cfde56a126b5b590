/* What a person can supply or choose to get past an error or a finding. The engine says what to do
 * ("name another interpreter"), and each front end adds by what means, in its own terms. */
#pragma once

typedef enum {
    REMEDY_NONE,
    REMEDY_PYTHON,       /* choose an interpreter */
    REMEDY_PROJECT,      /* name the code's project */
    REMEDY_FILE,         /* supply an input file */
    REMEDY_FILE_COPY,    /* the same, for the code to change */
    REMEDY_STDIN,        /* supply standard input */
    REMEDY_ARGUMENTS,    /* supply arguments */
    REMEDY_PYTEST,       /* have its tests run */
    REMEDY_OBSERVE,      /* have it run though the scan blocks it */
    REMEDY_SOURCE,       /* supply the original of a masked source */
    REMEDY_ROOT,         /* name the folder that is served */
    REMEDY_REPOSITORY,   /* name a repository */
    REMEDY_SECRET,       /* grant one secret */
    REMEDY_WITH_SECRETS, /* leave every secret in reach */
    REMEDY_FOLDER,       /* name a folder to rehearse in */
    REMEDY_TRY,          /* rehearse it */
    REMEDY_REVIEW,       /* review what waits in the Queue */
    REMEDY_PICK,         /* choose among the blocks of an answer */
    REMEDY_INTO,         /* name where an answer's code is to be written */
    REMEDY_COUNT
} Remedy;

/* A front end's terms, each of which ends a sentence: "with --python", "in the run options".
 * Those of REMEDY_FILE_COPY and REMEDY_PYTEST are its subject, so a bare name. NULL where the
 * front end has no such means. */
typedef const char *const RemedyTerms[REMEDY_COUNT];
