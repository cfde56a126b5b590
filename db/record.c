#include "db/record.h"

#include <strings.h>

static const char *const states[] = {"undecided", "approved", "rejected"};

void record_free(Record *record)
{
    receipt_free(&record->receipt);
    *record = (Record){0};
}

const char *decision_state_name(DecisionState state)
{
    return states[state];
}

bool decision_state_find(const char *name, DecisionState *state)
{
    for (DecisionState each = 0; each < ARRAY_LEN(states); each++) {
        if (strcasecmp(states[each], name) == 0) {
            *state = each;
            return true;
        }
    }
    return false;
}
