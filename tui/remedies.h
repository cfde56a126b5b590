/* How the console words a remedy: as the key that leads to it. */
#pragma once

#include "engine/base/remedy.h"

extern RemedyTerms console_terms;
