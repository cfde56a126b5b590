/* SARIF 2.1.0, with what GitHub code scanning needs. Each input gives a part, which a worker can
 * pass on as JSON, and the parts make one log. The caller owns every result. */
#pragma once

#include "engine/check/check.h"
#include "engine/receipt/json.h"

/* The folder that URIs under this operand start from: the repository that the user stands in if it
 * holds the operand, else the operand's own, else the working folder or the operand's folder.
 * `known` keeps git's answers between calls, and starts empty. */
const char *sarif_root(Arena *arena, const char *operand, Strings *known);

/* `root` is NULL for an input that is no file. */
json_t *sarif_part(const char *root, const CheckRequest *request, const Receipt *receipt);
json_t *sarif_failed_part(const char *root, const char *name, const char *message);

json_t *sarif_log(void);

/* Takes over the part. Fails for what is none. */
bool sarif_add(json_t *log, json_t *part);
