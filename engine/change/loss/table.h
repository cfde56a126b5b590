/* Compares two versions of a table, whatever their format. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/map.h"
#include "engine/change/loss/impact.h"
#include "engine/change/loss/tally.h"

typedef struct {
    const char *name;
    Tally values;
    bool is_secret;    /* by its name, which a sample lacks */
    uint64_t distinct; /* not counting an empty one */
    size_t pair;       /* the number that it shares with its match in the other version, or 0 */
} TableColumn;

/* Set the first three, and leave the rest zero. Without `read` there is no such table. */
typedef struct DataTable {
    Arena *arena;
    /* Gives the table_ functions below all of its rows, each time alike. */
    bool (*read)(struct DataTable *table);
    const void *source;

    VEC(TableColumn) columns;
    uint64_t rows, digest;
    Map numbers;
    struct TableMatching *matching;
} DataTable;

enum { TABLE_MOST_COLUMNS = 4096 };

/* For `read`. The first gives the number of the column of this name, and adds it if need be. The
 * second names one that it knows by its number, each in turn. */
size_t table_column(DataTable *table, Bytes name);
void table_name_column(DataTable *table, size_t column, Bytes name);
void table_cell(DataTable *table, size_t column, Bytes value);
void table_end_row(DataTable *table);

/* Reads it once, for its columns and counts. */
bool table_survey(DataTable *table);

/* Both were surveyed. Adds to `loss` what `data_loss` says of it, and gives how many rows or values
 * that is. The impact's names are set. */
uint64_t table_compare(DataTable *before, DataTable *after, TableImpact *impact, Strings *loss);
