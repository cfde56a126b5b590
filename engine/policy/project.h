/* The repository that code belongs to. Its top stands for the working folder: all of it can be read
 * and imported but for what is closed, and none of it can be changed. */
#pragma once

#include "engine/base/map.h"
#include "engine/policy/boundary.h"
#include "engine/policy/inputs.h"

enum { PROJECT_MOST_FILES = 500000 };

typedef struct {
    const char *root; /* with links resolved */
    const char *file; /* where the snippet stands, from the root */
    const Policy *policy;
    const Inputs *inputs; /* each hides the project's file of the same name */
    Strings ours;         /* CageCheck's own files */
    Strings aliases;      /* other names of secrets, by links of either kind */
    Map clear;            /* see project_is_clear */
} Project;

/* The folder with links resolved. NULL if it is none, or is too wide to be a project. */
const char *project_root(Arena *arena, const Policy *policy, const char *folder, Error *error);

/* Where code that was read from `path` stands in the project. Code from elsewhere, or with a NULL
 * path, is snippet.py at the top. */
const char *project_place(Arena *arena, const char *root, const char *path);

/* Borrows the policy and the inputs. */
bool project_open(Arena *arena, const Policy *policy, const Inputs *inputs, const char *folder,
                  Project *project, Error *error);

/* Walks the tree for aliases, which must be known before a wall opens onto it. */
bool project_survey(Arena *arena, Project *project, Error *error);

/* Whether nothing at or under this absolute path may be read. */
bool project_is_closed(const Project *project, const char *path);

/* Whether the survey saw all that is under this folder, and none of it is closed. */
bool project_is_clear(const Project *project, const char *folder);

/* As boundary_judge, for any path, knowing what the project holds. */
RuleSet project_judge(const Project *project, const char *path, Access access, bool own);

/* Whether what broke these rules is a write into the project, which may be NULL. */
bool project_would_change(const Project *project, RuleSet broken, const char *path);
