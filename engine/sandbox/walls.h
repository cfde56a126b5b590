/* The walls that the witness keeps: what may become of a stopped call. Only this folder includes
 * it.
 *
 * Other threads can change a caller's memory, descriptors and files after the witness has looked.
 * So a call continues only if its registers decide it, or if a wall of the kernel's covers every
 * value that it could have by then. Otherwise the witness refuses it, or carries it out itself. */
#pragma once

#include "engine/sandbox/address.h"
#include "engine/sandbox/call.h"

/* files.c */
Answer files_open(Call *call);
Answer files_remove(Call *call);
Answer files_move(Call *call);
/* Opens anew the very file of an O_PATH descriptor. */
int files_reopen(int handle, uint64_t flags);
bool files_identify(int handle, FileIdentity *identity);

/* opener.c */
bool opener_prepare(Sandbox *sandbox, Error *error);
bool opener_is_needed(const Call *call);
Answer opener_open(Call *call);
Answer opener_confine(Call *call);

/* stand_ins.c. Each lets the call continue unless it is about such a place. */
Answer stand_ins_open(Call *call, const Target *target);
const char *stand_ins_shared_memory(Call *call, const Target *target);

/* attributes.c */
Answer attributes_change(Call *call);

/* sockets.c */
void sockets_prepare(Sandbox *sandbox);
Answer sockets_make(Call *call);
Answer sockets_pair(Call *call);
Answer sockets_bind(Call *call);
Answer sockets_name(Call *call);
Answer sockets_listen(Call *call);
Answer sockets_connect(Call *call);
/* Puts a copy of `ours` in the place of the socket that the call names. Returns the call's errno:
 * for a connect that is `pending`, the one that its caller expects. */
int sockets_swap(Call *call, int ours, bool pending);

/* tcp.c, for NETWORK_PROXY. */
Answer tcp_make(int flags);
Answer tcp_bind(Call *call, const struct sockaddr_in *address);
Answer tcp_connect(Call *call, const struct sockaddr_in *address, const char *name);
bool tcp_is_local(const struct sockaddr_in *address);

/* processes.c */
Answer processes_fork(Call *call);
Answer processes_exec(Call *call);
Answer processes_affect(Call *call);
Answer processes_control(Call *call);

/* deputy.c: work that is done with the caller's rights. It returns as a system call does. */
typedef int Task(void *context);
/* As the caller's user, which differs from the witness's only under root. */
int deputy_act(Call *call, Task *task, void *context);
/* Also in its folder, with its umask and behind the plan's own Landlock ruleset. */
int deputy_act_confined(Call *call, Task *task, void *context);
/* The same for an open that may wait. It answers the call by itself. */
Answer deputy_reopen_later(Call *call, int handle);
