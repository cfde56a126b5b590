#include "engine/check/cage/caller.h"

#include "engine/base/text.h"

bool caller_is(Caller caller, const char *word)
{
    return caller.via && text_is_among(word, caller.via);
}

bool caller_is_importing(Caller caller)
{
    return text_equal(caller.via, "import") || (caller.via && text_starts(caller.via, "import "));
}
