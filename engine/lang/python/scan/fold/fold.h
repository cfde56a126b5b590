/* Works out text and paths from their parts. Each Fold here is for a PURE row unless it says so. */
#pragma once

#include "engine/lang/python/scan/state.h"

/* Text */
Fold fold_concatenate, fold_str, fold_chr, fold_number, fold_first, fold_second, fold_shown;
Fold fold_text_join, fold_text_replace, fold_text_strip, fold_text_case, fold_text_split,
    fold_text_recode, fold_text_affix, fold_text_partition, fold_text_restyle;

/* Whether it is a name from a listing, or digits, with no folder before it. */
bool fold_is_bare_name(Value text);

/* Formatting. A field that is not `plain` has a conversion or a width, and so is unknown. */
Value fold_field(Scan *scan, Value value, bool plain);
Value fold_formatted(Scan *scan, Value value, Value format); /* which may be absent */
Value fold_percent(Scan *scan, Value format, Value values);
Fold fold_format, fold_template, fold_substitute;

/* The text with each $name and ${name} replaced by what `lookup` gives, and if `doubles`, $$ by $.
 */
typedef Value FoldLookup(Scan *scan, const CallArgs *args, Value name);
Value fold_dollars(Scan *scan, Value text, bool doubles, FoldLookup *lookup, const CallArgs *args);

/* Paths. The path is the receiver if there is one, else the first argument. */
bool fold_looks_like_a_path(Value value);
Value fold_flagged(Value value, unsigned flags);      /* text gets these, and stays whose it was */
Value fold_subject(Scan *scan, const CallArgs *args); /* that path, as text */
Value fold_expand_home(Scan *scan, Value text);
Value fold_join(Scan *scan, Value folder, Value path);
Value fold_path_attribute(Scan *scan, Value path, const char *name); /* or absent */
Fold fold_path, fold_path_join, fold_same_path, fold_expanduser, fold_absolute, fold_dirname,
    fold_basename, fold_split, fold_splitext, fold_with_name, fold_with_suffix, fold_relative;

/* What file calls give. */
Fold fold_opened, fold_in_memory, fold_names_in, fold_paths_in, fold_walk, fold_glob,
    fold_temporary, fold_pruned;

/* These are not pure. */
Fold fold_constant, fold_home, fold_working_folder, fold_change_folder, fold_temp_folder,
    fold_own_pid, fold_decorator, fold_touched, fold_written, fold_archive, fold_date,
    fold_user_folder, fold_packages_folder;

/* For an unknown receiver, and not pure either. */
Fold fold_guessed_move, fold_guessed_delete, fold_guessed_save, fold_guessed_load;

/* For a call that has no row, of `library` or else of an unknown receiver. Its name says what it
 * does with a path that leads outside, which counts unless the run shows otherwise. */
void fold_guess_paths(Scan *scan, const CallArgs *args, const Library *library);
