/* Objects that a library makes to hold the snippet's values, and the defaults that fill them. */
#pragma once

#include "engine/lang/python/scan/state.h"

/* For rows: SimpleNamespace, namedtuple, and a field or option that has a default. */
Fold record_namespace, record_tuple_class, record_field;

/* From a list, alone or paired with types, or from one text with commas or spaces between them.
 * Empty unless all are known. */
Strings record_names(Scan *scan, Value names);

/* A named tuple as a list of its fields. Any other value is given back. */
Value record_as_tuple(Scan *scan, Value value);

/* For rows: argparse and click. All of a program's parsers share one set of options. */
Fold record_add_option, record_options;

/* What the option of this name may hold, if its default is text; else absent. */
Value record_option(Scan *scan, const Symbol *name);
