/* What a receipt says besides its findings, the same in text and in Markdown. It is untrusted. */
#pragma once

#include "app/record.h"

typedef struct {
    const char *label, *text;
} Fact;

typedef VEC(Fact) Facts;

/* How it was checked. Several in a row may have one label. */
Facts receipt_facts(Arena *arena, const Receipt *receipt);

/* The command that replays it. */
const char *receipt_facts_replay(Arena *arena, const Receipt *receipt);

/* That another check blocked the same bytes, or NULL. */
const char *receipt_facts_warning(Arena *arena, const Record *record);
