/* The loop of `cagecheck mcp`. A check runs in a process of its own, and all else is done as it is
 * read, so file attempts happen, and are recorded, in the order in which they were asked. */
#pragma once

#include "cli/mcp/tool.h"

/* Serves until standard input has ended and all that was read is answered. */
bool mcp_serve(Desk *desk, Error *error);
