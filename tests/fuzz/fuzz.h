/* What libFuzzer calls in each target, and what the targets share. */
#pragma once

#include "engine/base/file.h"
#include "engine/base/subtree.h"
#include "engine/policy/policy.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_FILE "import os\n\n\ndef main():\n    total = 1\n    print(total)\n\n\nmain()\n"

static inline void fuzz_require(bool holds)
{
    if (!holds)
        abort();
}

/* With a NUL after it, and in a block of its own, so that a read past that is seen. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return memcpy(mem_require(calloc(1, size + 1)), data, size);
}

static inline void fuzz_leave_home(void)
{
    (void)subtree_erase(getenv("HOME"));
}

/* A temporary home for the rest of the process. Gives a project in it, which has main.py. */
static inline const char *fuzz_project(void)
{
    static char home[] = "/tmp/cagecheck-fuzz-XXXXXX", *project;
    if (project)
        return project;
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *file = NULL;
    fuzz_require(mkdtemp(home) && !setenv("HOME", home, 1) && !atexit(fuzz_leave_home) &&
                 !unsetenv("XDG_DATA_HOME") && !unsetenv("XDG_CONFIG_HOME") &&
                 asprintf(&project, "%s/work", home) > 0 && !mkdir(project, S_IRWXU) &&
                 asprintf(&file, "%s/main.py", project) > 0 &&
                 file_create(file, bytes_of(FUZZ_FILE), S_IRWXU, &error));
    return project;
}

static inline const Policy *fuzz_policy(void)
{
    static Policy policy;
    AUTO_ERROR Error error = {0};
    fuzz_require(policy.text || (fuzz_project() && policy_parse("", NULL, &policy, &error)));
    return &policy;
}
