/* A rehearsal's packages: those that are granted, and those that it would need. */
#pragma once

#include "engine/rehearsal/code.h"

/* Lays the granted ones over its Python, and installs them first if they are not cached. */
bool try_packages_provide(const GivenCode *given, const Code *code, RehearsalRequest *run,
                          Rehearsed *rehearsed, Findings *findings, Error *error);

/* Those that the code names, and that no grant has. */
Strings try_packages_named(Arena *arena, const Source *source, const GrantList *grants);

/* For code that did not run to a good end: adds those to what it needs, or else the likely one for
 * a module that is missing. */
void try_packages_offer(const Code *code, const Findings *findings, Rehearsed *rehearsed);
