/* The layout of the database, and the steps that bring an older one up to it. */
#pragma once

#include "db/handle.h"

/* "CAGE", in the file's header. */
#define SCHEMA_APPLICATION_ID 0x43414745

/* Makes the layout in an empty database and migrates an older one, all or nothing. Fails for a
 * newer one. A reader who cannot change an older one gets a migrated copy of it. */
bool schema_prepare(Db *db, DbUse use, Error *error);

/* Fails, with the way out, if this program is too old for that format. */
bool schema_accepts(const Db *db, int64_t format, Error *error);
