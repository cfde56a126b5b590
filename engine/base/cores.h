#pragma once

#include <stddef.h>

/* How many processes can run at full speed: the cores allowed, within a container's CPU quota. */
size_t cores_usable(void);
