/* The policy that an agent starts under: the user's, with the hosts that they agree to. */
#pragma once

#include "engine/policy/policy.h"

typedef enum { PROMPT_NOBODY_TO_ASK, PROMPT_DECLINED, PROMPT_ACCEPTED } PromptAnswer;

typedef struct {
    const char *policy; /* as for policy_load */
    Strings argv;
    Strings services; /* for this run */
    PromptAnswer (*ask)(const void *context, const char *question);
    const void *context;
    void (*notify)(const char *words);
} PolicyPrompt;

/* If the command is a known agent that cannot reach its model, offers to add its hosts to the
 * policy's file. */
bool policy_prompt_load(const PolicyPrompt *prompt, Policy *policy, Error *error);
