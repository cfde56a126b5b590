/* Which packages are wanted, and for what. */
#pragma once

#include "engine/check/cage/interpreter.h"
#include "engine/policy/grant.h"
#include "engine/policy/policy.h"

typedef struct {
    const Policy *policy;
    Strings packages; /* requirements that a person has confirmed */
    Interpreter python;
    Strings folders;  /* of the code, whose author chose every program in them */
    GrantList grants; /* an index may keep its wheels at a host among these */

    /* Is told several times a second how long an installation has run; or NULL. */
    void (*on_progress)(void *context, int64_t ms);
    void *context;
} PackageRequest;
