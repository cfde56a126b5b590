#include "engine/lang/intake/decode.h"

#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"

typedef struct {
    const char *names; /* Python's, without - and _, parted by spaces */
    const char *iconv_name;
    bool plain; /* an ASCII byte always means itself */
} Coding;

/* Numbered families are in find_coding. */
static const Coding codings[] = {
    {"utf8 utf u8 utf8sig cp65001", "UTF-8", true},
    {"ascii usascii us 646", "ASCII", true},
    {"latin1 latin l1 isolatin1 iso8859 8859 cp819", "ISO-8859-1", true},
    {"latin2 l2", "ISO-8859-2", true},
    {"latin5 l5", "ISO-8859-9", true},
    {"latin9 l9", "ISO-8859-15", true},
    {"cyrillic", "ISO-8859-5", true},
    {"greek", "ISO-8859-7", true},
    {"koi8r", "KOI8-R", true},
    {"koi8u", "KOI8-U", true},
    {"macroman macintosh", "MACINTOSH", true},
    {"maccyrillic", "MAC-CYRILLIC", true},
    {"tis620", "TIS-620", true},
    {"eucjp ujis", "EUC-JP", true},
    {"euckr korean", "EUC-KR", true},
    {"gb2312 euccn chinese", "EUC-CN", true},
    {"shiftjis sjis cp932 ms932 mskanji", "CP932"}, /* iconv's SJIS reads \ as a yen sign */
    {"gbk cp936 ms936", "GBK"},
    {"cp949 uhc ms949", "CP949"},
    {"iso2022jp", "ISO-2022-JP"},
    {"utf7 u7 unicode11utf7", "UTF-7"},
};

static Coding find_coding(Arena *arena, const char *name)
{
    const char *lower = text_lower(arena, bytes_of(name));
    const char *folded = text_replace(arena, bytes_of(lower), bytes_of("_"), "-").data;
    const char *bare = text_replace(arena, bytes_of(folded), bytes_of("-"), "").data;
    /* CPython ignores a suffix on these, as in Emacs's utf-8-unix. */
    bool is_latin = path_matches_any(folded, "latin-1-* iso-8859-1-* iso-latin-1-*");
    const char *key = text_starts(folded, "utf-8-") ? "utf8" : is_latin ? "latin1" : bare;
    for (size_t i = 0; i < ARRAY_LEN(codings); i++)
        if (text_is_among(key, codings[i].names))
            return codings[i];

    Bytes number = bytes_of(bare);
    if (line_take(&number, "iso8859"))
        return (Coding){NULL, arena_printf(arena, "ISO-8859-%s", number.data), true};
    if (!line_take(&number, "cp") && !line_take(&number, "windows"))
        return (Coding){NULL, folded};
    bool plain = text_is_among(number.data, "437 737 775 850 852 855 857 858 860 861 862 863 865 "
                                            "866 869 874 1250 1251 1252 1253 1254 1255 1256 1257");
    return (Coding){NULL, arena_printf(arena, "CP%s", number.data), plain};
}

/* PEP 263: a comment on line 1, or on line 2 if line 1 holds no code. */
static const char *declared_coding(Arena *arena, Bytes text)
{
    static Pattern coding = {"coding[:=][ \\t]*+([\\w.-]++)"};
    Bytes line;
    for (int number = 1; number <= 2 && line_next(&text, &line); number++) {
        line_take_any(&line, " \t\f");
        if (line.size && !line_starts(line, "#"))
            break;
        const char *name = line_has(line, "coding") ? pattern_group(arena, &coding, line) : NULL;
        if (name)
            return name;
    }
    return NULL;
}

static bool decode_declared(Arena *arena, Coding coding, Source *source, Error *error)
{
    AUTO_BUF Buf out = {0};
    Bytes raw = source->text;
    size_t converted = text_convert(&out, "UTF-8", raw, coding.iconv_name);
    source->coding_hides = !coding.plain || converted == SIZE_MAX;
    if (converted == raw.size && !memchr(buf_text(&out), '\0', out.size)) {
        source->text = text_with_newlines(arena, arena_bytes(arena, buf_bytes(&out)));
        return true;
    }
    /* Python may read this otherwise, which coding_hides says. */
    if (source->coding_hides && text_valid_size(raw) == raw.size)
        return true;
    if (converted == SIZE_MAX)
        return error_set(error,
                         "its coding line names %.40s, which this system cannot decode; save it as "
                         "UTF-8 and remove that line",
                         source->coding);
    return error_set(error,
                     "line %zu is not in %.40s, which its coding line names; save it as UTF-8 and "
                     "remove that line",
                     line_number_at(raw, converted), source->coding);
}

static bool check_is_text(Bytes bytes, Error *error)
{
    if (bytes.size > INTAKE_LIMIT)
        return error_advise(error, REMEDY_FILE,
                            "the input is larger than the limit of 8 MB; check the code alone, "
                            "and give its data");
    if (line_starts(bytes, "\xff\xfe") || line_starts(bytes, "\xfe\xff"))
        return error_set(error, "the input is UTF-16, which Python cannot run; save it as UTF-8");
    if (memchr(bytes.data, '\0', bytes.size))
        return error_set(error, "the input holds NUL bytes, so it is a binary file or UTF-16; give "
                                "Python source, saved as UTF-8");
    return true;
}

bool intake_decode(Arena *arena, Bytes bytes, Source *source, Error *error)
{
    if (!bytes.size)
        bytes = bytes_of("");
    if (!check_is_text(bytes, error))
        return false;
    Source decoded = {&language_python, .bytes = arena_bytes(arena, bytes)};
    decoded.text = decoded.bytes;
    bool marked = line_take(&decoded.text, BYTE_ORDER_MARK);
    decoded.text = text_with_newlines(arena, decoded.text);

    const char *name = declared_coding(arena, decoded.text);
    Coding coding = name ? find_coding(arena, name) : codings[0];
    if (text_equal(coding.iconv_name, "UTF-8")) {
        size_t good = text_valid_size(decoded.text);
        if (good < decoded.text.size)
            return error_set(error,
                             "line %zu is not UTF-8 (byte 0x%02x); save it as UTF-8, or name its "
                             "encoding on the first line, as in # coding: cp1252",
                             line_number_at(decoded.text, good),
                             (unsigned char)decoded.text.data[good]);
    } else if (marked) {
        return error_set(error,
                         "it starts with UTF-8's byte order mark but its coding line names %.40s, "
                         "which Python refuses; remove that line",
                         name);
    } else {
        decoded.coding = name;
        if (!decode_declared(arena, coding, &decoded, error))
            return false;
    }
    *source = decoded;
    return true;
}
