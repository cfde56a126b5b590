/* `cagecheck-net chat`: one question to an OpenAI-compatible service. engine/explain/service.h says
 * what it is given and what it tells. */
#pragma once

/* The exit status. */
int chat_main(void);
