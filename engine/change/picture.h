/* Tells a picture by its first bytes. */
#pragma once

#include "engine/base/arena.h"

/* "640x480 PNG", or "WebP" where the start does not give the size; NULL for what is no picture. */
const char *picture_describe(Arena *arena, Bytes start);
