/* The rules that are about the source as text: credentials, and text that hides or was left out. */
#pragma once

#include "engine/lang/language.h"

/* `secrets` are those that its language finds in its text. */
void raw_text_judge(const Source *source, SecretList secrets, const char *file, Findings *findings);
