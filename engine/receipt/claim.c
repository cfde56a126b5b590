#include "engine/receipt/claim.h"

#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

enum { LONGEST_NAME = 128, LONGEST_PURPOSE = 1024, LONGEST_READ = 64 * 1024 };

static Claim current;

void claim_set(Claim claim)
{
    current = claim;
}

/* Masked first, since half of a credential would not be recognised. */
static const char *kept(Arena *arena, const char *text, size_t longest)
{
    if (!text_or_null(text))
        return NULL;
    text = secrets_mask_text(arena, text_valid(arena, (Bytes){text, strnlen(text, LONGEST_READ)}));
    return text_or_null(text_trim(arena, text_valid(arena, (Bytes){text, strnlen(text, longest)})));
}

Claim claim_get(Arena *arena)
{
    return (Claim){
        kept(arena, current.agent, LONGEST_NAME), kept(arena, current.conversation, LONGEST_NAME),
        kept(arena, current.purpose, LONGEST_PURPOSE), kept(arena, current.folder, LONGEST_READ)};
}

const char *claim_product(const char *agent)
{
    static const struct {
        const char *product, *others;
    } names[] = {{"claude-code", "claude"},
                 {"codex", "codex-mcp-client"},
                 {"cursor", "cursor-agent cursor-vscode"},
                 {"gemini-cli", "gemini gemini-cli-mcp-client"}};
    for (size_t at = 0; text_or_null(agent) && at < ARRAY_LEN(names); at++)
        if (text_is_among(agent, names[at].others))
            return names[at].product;
    return agent;
}
