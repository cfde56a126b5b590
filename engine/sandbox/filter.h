/* The seccomp wall: the tables of syscalls.h and command_calls.h, compiled when CageCheck is built.
 */
#pragma once

#include "engine/sandbox/command_calls.h"
#include "engine/sandbox/plan.h"

#include <linux/seccomp.h>

/* The filter for this plan, on this kernel and under whatever filter this process has. */
unsigned filter_choose(const Plan *plan, int landlock_abi);

/* Puts it on the calling process, for good. Returns the listener, 0 for a filter that has none, or
 * -1 with errno set. */
int filter_load(unsigned filter);

/* The instructions of a second filter, which is no wall. It stops a traced thread, with this mark,
 * at each call that names a file, lists a folder or traces. */
enum { FILTER_FOLLOWER_MARK = 0xcace };
void filter_write_for_follower(Buf *program);

/* The call's row. One that has none gets a row with only a kind. */
const WatchedCall *filter_row(const struct seccomp_data *call);
const WatchedCall *filter_native_row(int number);
