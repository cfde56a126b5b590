/* What a call that changes times or extended attributes asks for. Each sets errno on failure. */
#pragma once

#include "engine/sandbox/call.h"

/* As utimensat takes them. */
bool attributes_read_times(Call *call, struct timespec times[2]);

typedef struct {
    const char *name;
    char *data; /* NULL to remove it */
    size_t size;
    int flags;
} Attribute;

bool attributes_read_one(Call *call, Attribute *attribute);
/* Returns as setxattr does. */
int attributes_set_one(const char *file, const Attribute *attribute);
/* Whether it is an access list that says no more than a mode can, or its removal. */
bool attributes_is_only_a_mode(const Attribute *attribute);
