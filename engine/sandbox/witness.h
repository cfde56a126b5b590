/* The witness answers each call that the filter stops, from one table. */
#pragma once

#include "engine/sandbox/call.h"

/* Answers the next stopped call, and says what kind it was. */
CallKind witness_serve(Sandbox *sandbox);
/* Gives the answer to a call that came by another way. */
Answer witness_judge(Sandbox *sandbox, const Notice *notice);
/* For a thread that is stopped as a call of its own finds no file: has it make that again, if the
 * observer aims it elsewhere. */
void witness_retry(Sandbox *sandbox, const Notice *notice);
/* For a view: hands the call on to the observer and the walls. */
Answer witness_pass(Call *call);
