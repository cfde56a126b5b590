/* The registries that the user's own package tools are set to use. Private to hosts.c. */
#pragma once

#include "engine/egress/hosts.h"

/* Adds the hosts of an ecosystem's list, such as "@npm", and the variables that name them. */
bool registries_add(Arena *arena, const char *list, Hosts *hosts, Error *error);
