/* What an agent may ask of GitHub: read, open a pull request from its branch, and comment. It is an
 * allow-list, so what it cannot read is refused. */
#pragma once

#include "net/proxy/forge_request.h"

/* NULL if the request may go. Otherwise one sentence that says why not, for forge_refused. */
const char *github_refusal(const ForgeScope *scope, const Request *request);
