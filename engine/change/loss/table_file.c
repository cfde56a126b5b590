#include "engine/change/loss/table_file.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <csv.h>
#include <sys/param.h>

enum { LONGEST_FIELD = 64 << 20, SNIFFED = 4096 };

static const char CSV_DELIMITERS[] = ",;\t|";

static Bytes text_of(const DataTable *table)
{
    Bytes text = *(const Bytes *)table->source;
    line_take(&text, BYTE_ORDER_MARK);
    return text;
}

typedef struct {
    DataTable *table;
    size_t column;
    bool has_header;
} CsvReading;

static void take_field(void *data, size_t size, void *context)
{
    CsvReading *reading = context;
    (reading->has_header ? table_cell : table_name_column)(reading->table, reading->column++,
                                                           (Bytes){data ? data : "", size});
}

static void end_record(int end, void *context)
{
    (void)end;
    CsvReading *reading = context;
    if (reading->has_header)
        table_end_row(reading->table);
    *reading = (CsvReading){reading->table, .has_header = true};
}

static void *grow_field(void *memory, size_t size)
{
    return size > LONGEST_FIELD ? NULL : realloc(memory, size);
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

/* The one that its first line has most of, outside quotes. */
static unsigned char delimiter_of(Bytes text, const char *candidates)
{
    unsigned counts[UINT8_MAX + 1] = {0};
    bool quoted = false;
    for (size_t at = 0; at < MIN(text.size, SNIFFED) && (quoted || text.data[at] != '\n'); at++) {
        quoted ^= text.data[at] == '"';
        counts[(unsigned char)text.data[at]] += !quoted;
    }
    unsigned char best = (unsigned char)*candidates;
    for (const unsigned char *each = (const unsigned char *)candidates; *each; each++)
        best = counts[*each] > counts[best] ? *each : best;
    return best;
}

static bool read_delimited(DataTable *table, const char *delimiters)
{
    Bytes text = text_of(table);
    CsvReading reading = {table};
    struct csv_parser parser;
    if (csv_init(&parser, 0) != 0)
        return false;
    csv_set_delim(&parser, delimiter_of(text, delimiters));
    csv_set_space_func(&parser, is_space);
    csv_set_realloc_func(&parser, grow_field);
    csv_set_blk_size(&parser, text.size / 1024 % LONGEST_FIELD / 2 + SNIFFED);
    bool whole =
        csv_parse(&parser, text.data, text.size, take_field, end_record, &reading) == text.size &&
        csv_fini(&parser, take_field, end_record, &reading) == 0;
    csv_free(&parser);
    return whole;
}

static bool read_csv(DataTable *table)
{
    return read_delimited(table, CSV_DELIMITERS);
}

static bool read_tsv(DataTable *table)
{
    return read_delimited(table, "\t");
}

/* Takes a name or a value off an object's members, with the mark after it. They are only told
 * apart here, since parsing them is ten times slower and would decide nothing. */
static Bytes take_json(const char **next, const char *end)
{
    const char *start = *next, *at = start;
    for (int depth = 0; at < end && (depth || (*at != ',' && *at != ':' && *at != '}')); at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at == '"')
            while (at + 1 < end && *++at != '"')
                at += *at == '\\' && at + 1 < end;
    }
    *next = at < end ? at + 1 : end;
    while (start < at && (unsigned char)*start <= ' ')
        start++;
    while (start < at && (unsigned char)at[-1] <= ' ')
        at--;
    Bytes value = {start, (size_t)(at - start)};
    if (value.size > 1 && *start == '"')
        return (Bytes){start + 1, value.size - 2};
    return line_is(value, "null") ? bytes_of("") : value;
}

static bool read_json_lines(DataTable *table)
{
    Bytes text = text_of(table);
    for (Bytes line; line_next(&text, &line);) {
        const char *at = line.data, *end = at + line.size;
        while (at < end && (unsigned char)*at <= ' ')
            at++;
        if (at == end)
            continue;
        for (at = *at == '{' ? at + 1 : end; at < end;) {
            Bytes name = take_json(&at, end);
            if (at < end && at[-1] == ':')
                table_cell(table, table_column(table, name), take_json(&at, end));
        }
        table_end_row(table);
    }
    return true;
}

static bool (*reader_for(const char *path))(DataTable *)
{
    static const struct {
        const char *ending;
        bool (*read)(DataTable *);
    } formats[] = {{".csv", read_csv},
                   {".tsv", read_tsv},
                   {".jsonl", read_json_lines},
                   {".ndjson", read_json_lines}};
    for (size_t at = 0; at < ARRAY_LEN(formats); at++)
        if (!strcasecmp(text_or_empty(strrchr(path, '.')), formats[at].ending))
            return formats[at].read;
    return NULL;
}

bool table_file_is_named(const char *path)
{
    return reader_for(path);
}

DataTable table_file_read(Arena *arena, const char *path, const Bytes *text)
{
    DataTable table = {arena, reader_for(path), text};
    return table.read && table_survey(&table) ? table : (DataTable){arena};
}

/* libcsv does not say where a field stands. As there, a quote counts only in a field that starts
 * with one. */
static Bytes field_at(Bytes text, size_t start, char delimiter)
{
    size_t end = start;
    bool may_quote = true;
    for (bool quoted = false; end < text.size; end++) {
        char byte = text.data[end];
        if (!quoted && (byte == delimiter || byte == '\n' || byte == '\r'))
            break;
        may_quote &= quoted || byte == '"' || byte == ' ';
        quoted ^= may_quote && byte == '"';
    }
    return (Bytes){text.data + start, end - start};
}

Bytes table_file_mask(Arena *arena, const char *path, Bytes text)
{
    __auto_type read = reader_for(path);
    if (read != read_csv && read != read_tsv)
        return text;
    char delimiter = (char)delimiter_of(text, read == read_csv ? CSV_DELIMITERS : "\t");
    bool is_secret[TABLE_MOST_COLUMNS + 1] = {0}, in_header = true;
    AUTO_BUF Buf out = {0};
    for (size_t at = 0, column = 0; at < text.size;) {
        Bytes field = field_at(text, at, delimiter);
        if (in_header)
            is_secret[column] |= secrets_is_name(arena_text(arena, field));
        bool hides = !in_header && is_secret[column] && field.size;
        buf_add_text(&out, hides ? "MASKED_SECRET" : "");
        for (size_t end = at + field.size; at < end; at++)
            if (!hides || text.data[at] == '\n')
                buf_add_char(&out, text.data[at]);
        if (at == text.size)
            break;
        buf_add_char(&out, text.data[at]);
        column = text.data[at++] == delimiter ? MIN(column + 1, TABLE_MOST_COLUMNS) : 0;
        in_header &= column > 0;
    }
    return arena_bytes(arena, buf_bytes(&out));
}
