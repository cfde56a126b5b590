/* The view's answers by kind of call, each for a place inside. Only this folder includes it. */
#pragma once

#include "engine/shadow/contents.h"

typedef Answer Handler(Shadow *shadow, Call *call, Place *place);

/* looking.c */
Handler looking_stat, looking_access, looking_read_link, looking_list, looking_get_folder,
    looking_lock;
/* Has the kernel make the call on the file that stands for the node. */
Handler looking_by_kernel;

/* opening.c */
Handler opening_open;
/* Whether it is a folder outside that the plan lets the code read, and so list as it is. */
bool opening_is_readable_way(const Call *call, const Node *node);
/* What a new file of the caller's gets of a mode there. */
mode_t opening_masked(Shadow *shadow, Call *call, const Place *place, mode_t mode);

/* naming.c. A move has two places. */
Handler naming_make, naming_remove, naming_rename, naming_link, naming_bind;
/* Whether a name can be added there. */
int naming_refuses_new(Shadow *shadow, const Place *place);
int naming_refuses_emptying(Shadow *shadow, Node *node);
int naming_refuses_change(Shadow *shadow, const Node *node);

/* altering.c */
Handler altering_truncate, altering_mode, altering_owner, altering_times, altering_attributes;

/* programs.c: follows `#!` lines, and leaves the place of the program that the kernel is to run. */
int programs_find(Shadow *shadow, Call *call, Place *place);
