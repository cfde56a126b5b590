/* The policy that an agent starts under: the user's, with the hosts that they agree to. */
#pragma once

#include "engine/policy/policy.h"

typedef enum { OFFER_NOBODY_TO_ASK, OFFER_DECLINED, OFFER_ACCEPTED } OfferAnswer;

typedef struct {
    const char *policy; /* as for policy_load */
    Strings argv;
    Strings services; /* for this run */
    OfferAnswer (*ask)(const void *context, const char *question);
    const void *context;
    void (*notify)(const char *words);
} Offer;

/* If the command is a known agent that cannot reach its model, offers to add its hosts to the
 * policy's file. */
bool offer_load_policy(const Offer *offer, Policy *policy, Error *error);
