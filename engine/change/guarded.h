/* A change to who may sign approvals, or to a revocation. It is no code, and is held anyway. */
#pragma once

#include "engine/change/changes.h"

/* What is judged, and so approved: a text that shows the change and names the commit that last made
 * one there. No other change has that text, so the approval that once let a signer in cannot let
 * them in again. The set has a `base`. */
bool guarded_describe(const Changes *changes, const Change *change, Bytes *text, Error *error);
