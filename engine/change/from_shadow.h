/* What a rehearsal left, as the difference between its view and the real folders. */
#pragma once

#include "engine/change/changes.h"
#include "engine/shadow/tree.h"

/* Adds the changes, folders before what they hold, and tells the shadow's listener of each that
 * is not exact. They outlast the shadow, but not its store. */
void changes_from_shadow(Changes *changes, Shadow *shadow);
