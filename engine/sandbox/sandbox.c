#include "engine/sandbox/sandbox.h"

#include "engine/sandbox/family.h"

#include <unistd.h>

Tracee *sandbox_thread(const Sandbox *sandbox, pid_t thread)
{
    VEC_EACH (each, &sandbox->threads)
        if (each->id == thread)
            return each;
    return NULL;
}

bool sandbox_holds(const Sandbox *sandbox, pid_t process)
{
    /* One that has ended is still there until its parent has heard of it. */
    if (sandbox->plan->kind == PLAN_REHEARSAL)
        return sandbox_thread(sandbox, process) ||
               (process > 0 && sandbox_thread(sandbox, family_parent(process)));
    return sandbox->plan->kind == PLAN_CHECK ? process > 0 && getpgid(process) == sandbox->leader
                                             : family_holds(process);
}

Strings sandbox_layers(Arena *arena, const Sandbox *sandbox)
{
    const char *const all[] = {"landlock", "seccomp", sandbox->namespaces ? "namespaces" : NULL,
                               NULL};
    Strings layers = {0};
    if (sandbox->plan->kind != PLAN_NO_WALLS)
        strings_add_words(arena, &layers, all);
    return layers;
}
