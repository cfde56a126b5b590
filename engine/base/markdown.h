/* Untrusted text in Markdown, where it can become no markup, link or HTML. What a terminal would
 * obey or hide is spelled out, and text past `most` bytes is left off. */
#pragma once

#include "engine/base/arena.h"

const char *markdown_span(Arena *arena, const char *untrusted, size_t most);

/* The text for a code block. Sets the fence that holds it, and whether it is only the start. */
const char *markdown_block(Arena *arena, const char *untrusted, size_t most, const char **fence,
                           bool *cut);
