/* What the boot script says. */
#pragma once

#include "engine/check/cage/state.h"

#define REPORT_PREFIX "/.cagecheck/"
int reports_receive(Call *call, char *text);
Announcement *reports_announcement(Cage *cage, pid_t thread);
void reports_announce(Announcement *slot, Caller caller, const char *subject);

/* Who makes this call about this subject: a file's last name, "/network", "/process" or "/stdin".
 * Unless `keep`, the announcement is used up. */
Caller reports_caller(Call *call, const char *subject, bool keep);
