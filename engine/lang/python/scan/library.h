/* Everything that is not the snippet's own, as a tree of dotted names that grows as the snippet
 * reaches into it, joined to the call tables. */
#pragma once

#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/state.h"

struct Library {
    const char *name;   /* "os.path.join" */
    const char *member; /* "join" */
    Library *parent, *top;
    PackageTrust trust;  /* of a top package that is imported */
    const CallRow *call; /* or NULL */
    CallOwner *rows;     /* or NULL */
    Map members;
    Library *result; /* of calling it; NULL until asked */
    unsigned depth;
    bool known;     /* the tables say something of it or its members */
    bool sensitive; /* a module in which an unknown name may be anything dangerous */
    bool unbound;   /* a method taken from its class, so the receiver comes first */
    bool has_alias; /* the snippet has reached it under another name */
    bool in_client; /* reached from a CALL_CLIENT's result */
};

/* Stands for a module that cannot be named. */
#define LIBRARY_NAMELESS "?"

void library_start(Scan *scan);

static inline Value library_value(Library *library)
{
    return (Value){.kind = VALUE_LIBRARY, .library = library};
}

static inline bool library_is(Value value, const Library *library)
{
    return value.kind == VALUE_LIBRARY && value.library == library;
}

Library *library_named(Scan *scan, const char *dotted);
Value library_value_of(Scan *scan, const char *dotted);
Library *library_member(Scan *scan, Library *owner, Bytes name);
Library *library_member_named(Scan *scan, Library *owner, Symbol *name); /* the same, and faster */
Value library_attribute(Scan *scan, Library *owner, Symbol *name);

/* What the name means as an attribute of an unknown receiver, if that has a `call`. */
Library *library_guess(Scan *scan, Symbol *name);

/* What calling it gives, or NULL if the tables say nothing of that. */
Library *library_result(Scan *scan, Library *callee);

/* `bound`, together with what the name means where it is not bound. */
Value library_unbound_name(Scan *scan, Symbol *symbol, Value bound);

bool library_is_imported(const Scan *scan, const char *module);
