/* What every file of db/ is given. db.h opens and closes one. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

#include <stdint.h>

typedef struct Db Db;

typedef enum { DB_READ, DB_WRITE } DbUse;

/* Of links in the chain, which count from 1. */
typedef VEC(int64_t) Positions;
