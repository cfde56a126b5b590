/* How the console words a remedy: as the key that leads to it. */
#pragma once

#include "engine/finding/remedies.h"

extern RemedyTerms console_terms;
