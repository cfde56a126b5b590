/* What a rehearsal's grants mean for its findings, and which more it would need. */
#pragma once

#include "engine/rehearsal/rehearsal.h"

/* Reads the granted secrets, and gives the request their placeholders and files. Drops what the
 * scan said against the grants. */
bool granted_prepare(RehearsalRequest *request, Findings *findings, Error *error);

/* Whether nothing blocks it but hosts that only a run can name. */
bool granted_may_run(const FindingList *findings);

/* Holds each new file in which a placeholder stands. */
void granted_judge_changes(const RehearsalRequest *request, const Changes *changes,
                           Findings *findings);

GrantList granted_needs(const RehearsalRequest *request, const Findings *findings,
                        const Traffic *traffic, bool has_run);
