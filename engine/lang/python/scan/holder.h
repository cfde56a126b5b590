/* Objects that a library makes to hold the snippet's values, and the defaults that fill them. */
#pragma once

#include "engine/lang/python/scan/state.h"

/* For rows: SimpleNamespace, namedtuple, and a field or option that has a default. */
Fold holder_namespace, holder_tuple_class, holder_field;

/* From a list, alone or paired with types, or from one text with commas or spaces between them.
 * Empty unless all are known. */
Strings holder_names(Scan *scan, Value names);

/* A named tuple as a list of its fields. Any other value is given back. */
Value holder_as_tuple(Scan *scan, Value value);

/* For rows: argparse and click. All of a program's parsers share one set of options. */
Fold holder_add_option, holder_options;

/* What the option of this name may hold, if its default is text; else absent. */
Value holder_option(Scan *scan, const Symbol *name);
