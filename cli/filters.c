#include "cli/filters.h"

#include "app/query.h"

bool filters_read(const Args *args, HistoryFilter *filter, Error *error)
{
    VEC_EACH (given, &args->options) {
        const char *name = given->option->name;
        if (strcmp(name, "search") == 0) {
            if (!query_read(args->arena, given->value, ZONE_UTC, filter, error))
                return false;
        } else if (query_is_key(name) &&
                   !query_set(args->arena, name, given->value, ZONE_UTC, filter, error)) {
            return error_set(error, "--%s %s", name, error->message);
        }
    }
    return true;
}
