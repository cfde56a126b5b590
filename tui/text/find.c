#include "tui/text/find.h"

#include <strings.h>

size_t find_text(Bytes text, size_t from, const char *wanted, bool backwards)
{
    size_t size = strlen(wanted);
    if (!size || size > text.size)
        return text.size;
    bool exact = strpbrk(wanted, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    size_t starts = text.size - size + 1;
    /* Backwards, it ends by passing zero. */
    for (size_t at = backwards ? (from < starts ? from : starts) - 1 : from; at < starts;
         backwards ? at-- : at++)
        if ((text.data[at] | ' ') == (*wanted | ' ') &&
            (exact ? strncmp : strncasecmp)(text.data + at, wanted, size) == 0)
            return at;
    return text.size;
}

size_t find_round(Bytes text, size_t from, const char *wanted, bool backwards)
{
    size_t at = find_text(text, from, wanted, backwards);
    return at < text.size ? at : find_text(text, backwards ? text.size : 0, wanted, backwards);
}
