#pragma once
#include "app/check.h"
#include "app/replay.h"
#include "app/run.h"
#define audit_check check_and_record
#define audit_replay replay_record
#define audit_run run_and_record
