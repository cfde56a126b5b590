/* A rehearsal's way to its granted hosts, and the names of those that it asks for in vain. */
#pragma once

#include "engine/rehearsal/state.h"

/* Last of the plan, and before its view is made. Without a granted host, no proxy starts. */
bool network_plan(Rehearsal *rehearsal, Error *error);

/* The observer's `connect` and `question`. */
bool network_connect(void *context, int connection, const char *destination);
void network_question(Call *call, int asked, const char *server);

/* Answers the questions that wait. */
void network_poll(Rehearsal *rehearsal);

/* Before the code opens this file outside: a list of authorities gains the proxy's own. */
void network_see_open(Rehearsal *rehearsal, const char *path);

void network_close(Rehearsal *rehearsal);
