/* Calls into packages of which the tables say nothing, and so may do anything. */
#pragma once

#include "engine/lang/python/scan/library.h"

/* Sets the standing of the top package of an imported module, or of a name in one. */
void package_note_import(Scan *scan, const char *module);

/* Doubts the present line if it calls into such a package. Gives what stands for the result, whose
 * methods lead there too, or else an absent value. */
Value package_call(Scan *scan, Library *callee);

/* A function that is handed to other code will be called there. */
void package_pass(Scan *scan, const CallArgs *args);

/* What any use of it gives, likewise, without the doubt. */
Value package_result(Scan *scan, Library *used);
