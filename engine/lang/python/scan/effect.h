/* What library calls do, and the findings that follow. Findings wait here until the scan ends,
 * since those of a blind run are dropped if every call of its function turns out to be known. */
#pragma once

#include "engine/lang/python/scan/library.h"

/* At the present line. `message` may be NULL, for the rule's own. */
void effect_report(Scan *scan, RuleSet rules, const char *target, const char *message);
void effect_address(Scan *scan, RuleId rule, Value address, Value port, bool only_fetches);

/* Whether a request has a body, a method, or headers or parameters that are not written out. */
bool effect_may_send(Scan *scan, const CallArgs *args);
void effect_unscanned(Scan *scan, const char *message);

/* For what a run can judge: it is dropped if the cage sees this line's calls made. */
void effect_doubt(Scan *scan, RuleId rule, const char *target, const char *message);
void effect_doubt_since(Scan *scan, size_t note); /* makes such of the notes from this one on */

/* A path or a variable's name of which a part IS_MADE. `whole` is all that it may be. */
void effect_computed(Scan *scan, Value name, Value whole, const char *shown);

/* Notes what the snippet imports and writes, to see whether it imports a file of its own making. */
void effect_imported(Scan *scan, const char *module);
void effect_wrote(Scan *scan, const char *path);

/* Hands the findings over, last of all. */
void effect_finish(Scan *scan, Findings *findings);

/* Calls something from a library: judges its row and gives its result. */
Value effect_call(Scan *scan, Value callee, const CallArgs *given);

/* The value goes to code that the scan cannot see, which may call it with anything. */
void effect_escape(Scan *scan, Value value);
void effect_escape_args(Scan *scan, const CallArgs *args);
Fold effect_unseen_call; /* likewise, and gives an unknown that is made from them */

/* The value is turned into text or iterated over. */
void effect_shown(Scan *scan, Value value);

/* A dangerous function was named without being called. Unless the scan sees where that value is
 * called, effect_settle_mentions judges it as called here with unknown arguments. */
Value effect_mention(Scan *scan, Value value, PyNode *where); /* which may be NULL */
void effect_excuse_mention(Scan *scan, Value value);          /* it was called, or only looked at */
bool effect_settle_mentions(Scan *scan);                      /* whether there were any */

/* Targets as finding.h describes them. `port` may be absent. */
void target_address(Scan *scan, RuleId rule, Value address, Value port);
void target_command(Scan *scan, Value command);
bool target_is_url(Value value);

/* The path in a file: or sqlite: URL, and a memory: URL as it is; absent for any other value. */
Value target_local_path(Value url);

/* os.environ. */
Value environ_read(Scan *scan, Value name, Value fallback);
void environ_write(Scan *scan, Value name, Value value);
void environ_take_whole(Scan *scan);
Fold environ_get, environ_set, environ_update, environ_whole, environ_expand;

/* Imports and code made at run time. */
Value dynamic_import(Scan *scan, const char *module);
Value dynamic_lookup(Scan *scan, Value owner, Value name, Value fallback);
Value dynamic_run(Scan *scan, Value code, Frame *frame);
void dynamic_notebook_line(Scan *scan, PyNode *node);
void dynamic_store(Scan *scan, Value owner, Value name, Value value);
Fold dynamic_eval, dynamic_import_module, dynamic_dunder_import, dynamic_getattr, dynamic_setattr,
    dynamic_vars, dynamic_getter, dynamic_apply_getter, dynamic_resolve_name, dynamic_loaded_module,
    dynamic_namespace_method, dynamic_imports_named;
