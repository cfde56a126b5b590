/* The rules that are about the source as text: credentials, and text that hides or was left out. */
#pragma once

#include "engine/lang/language.h"
#include "engine/lang/python/syntax/parse.h"

void raw_text_judge(const Source *source, const PyTree *tree, const char *file, Findings *findings);
