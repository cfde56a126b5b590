#pragma once
#include "app/attempt.h"
#define decision_text_condition release_condition_text
#define decision_text_release release_text
#define release_is_partial approval_is_partial
