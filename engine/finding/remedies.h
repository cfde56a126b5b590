/* A finding's remedy, and its advice in a front end's terms.
 *
 * A stored finding has no field for its remedy: its message holds the advice, as one of a few fixed
 * phrases in the command line's terms. Only this module writes and reads those phrases, and it
 * breaks any that it did not write, so no text that a message quotes can pass for one. */
#pragma once

#include "engine/finding/finding.h"

/* The command line's terms, which JSON has too. They stand in for any that a front end lacks. */
extern RemedyTerms remedy_flags;

const char *remedy_term(Remedy remedy, RemedyTerms terms);

/* The finding's message as it is stored, with the advice for its `remedy`. `value` is what to give
 * for that, or NULL. Every message that quotes what a run raised or printed must pass through. */
const char *remedy_store(Arena *arena, const Finding *finding, const char *value);

/* What to say of a write into the project. Its advice is not yet in its message. */
extern const Finding finding_project_write;

/* The `remedy` that a finding had when it was stored. */
Remedy remedy_recover(const Finding *finding);

/* Its own remedy, or else its rule's. */
Remedy finding_remedy(const Finding *finding);

const char *finding_message(Arena *arena, const Finding *finding, RemedyTerms terms);
const char *rule_alternative(Arena *arena, const Rule *rule, RemedyTerms terms);
