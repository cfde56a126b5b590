/* The statements of Python, JavaScript or a shell script, told by their lines and margins. That is
 * enough to say what a block defines, and to put one definition in the place of another. Private to
 * engine/lang/intake. */
#pragma once

#include "engine/lang/intake/lines.h"
#include "engine/lang/language.h"

typedef enum {
    UNIT_ACTION,
    UNIT_GUARD, /* if __name__ == "__main__": */
    UNIT_IDLE,  /* a docstring, an export or an ellipsis */
    UNIT_IMPORT,
    UNIT_VALUE,
    UNIT_FUNCTION,
    UNIT_CLASS,
} UnitKind;

typedef struct {
    UnitKind kind;
    Bytes name; /* that it defines; or empty */
    Bytes text; /* its whole lines, within the text that was given */
    Bytes head; /* the same without decorators */
} Unit;

typedef VEC(Unit) Units;

/* Those at the margin of the first. */
Units units_read(Arena *arena, const Language *language, Bytes text);

/* Those of a class. */
Units units_within(Arena *arena, const Language *language, const Unit *unit);

bool units_have(const Units *units, UnitKind kind);
bool units_act(const Units *units);
bool unit_is_definition(const Unit *unit);

/* How many define this name. `found` is the last. */
size_t units_find(const Units *units, Bytes name, const Unit **found);
