/* The judges of a check's calls. */
#pragma once

#include "engine/check/cage/reports.h"

Observer cage_observer(const CageRequest *request);

/* The refusal of a call whose arguments could not be read, by errno. Unless the call would have
 * failed by itself, that blocks. */
int cage_unreadable(Call *call);

/* The judges of the topics, by file. */
Judge files_judge_open, files_judge_probe, files_judge_make, files_judge_remove, files_judge_move,
    files_judge_attributes, files_judge_input;
Judge network_judge_socket, network_judge_address;
Judge processes_judge_fork, processes_judge_exec, processes_judge_exit, processes_judge_affect;
