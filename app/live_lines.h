/* What a rehearsal prints, in whole and masked lines as it comes. They are still untrusted. */
#pragma once

#include "engine/policy/secrets/secrets.h"
#include "engine/rehearsal/rehearsal.h"

/* A front end's own state starts with one, and is its onlooker's context. */
typedef struct {
    SecretsKnown known;
    Buf waiting[2]; /* by stream */
} LiveLines;

/* The credentials in the code and its arguments are masked wherever it prints them. The caller adds
 * the onlooker's other callbacks. */
Onlooker live_lines_start(LiveLines *live, Bytes code, const Strings *args);

/* Those that have come, each as a terminal would leave it. With `all`, an unended one too. */
Strings live_lines_take(LiveLines *live, Arena *arena, bool all);

void live_lines_free(LiveLines *live);
