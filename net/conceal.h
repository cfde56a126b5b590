/* Keeps the services' keys out of any text. */
#pragma once

#include "engine/explain/service.h"

/* A copy with MASKED_KEY for each key, and for any run of 16 or more of its characters. A key that
 * is NULL, or too short to be more than a placeholder, changes nothing. */
const char *conceal(Arena *arena, const char *text, const ServiceKeys *keys);
