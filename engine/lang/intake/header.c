/* The dependencies that a PEP 723 header lists. The answer only words a message. */
#include "engine/lang/intake/intake.h"

#include "engine/lang/intake/lines.h"

/* Well-known packages whose module has another name. */
static const struct {
    const char *module, *package;
} renamed[] = {
    {"yaml", "pyyaml"},
    {"PIL", "pillow"},
    {"bs4", "beautifulsoup4"},
    {"cv2", "opencv-python"},
    {"cv2", "opencv-python-headless"},
    {"sklearn", "scikit-learn"},
    {"skimage", "scikit-image"},
    {"dateutil", "python-dateutil"},
    {"dotenv", "python-dotenv"},
    {"docx", "python-docx"},
    {"jwt", "pyjwt"},
    {"serial", "pyserial"},
    {"psycopg2", "psycopg2-binary"},
    {"Crypto", "pycryptodome"},
    {"fitz", "pymupdf"},
    {"git", "gitpython"},
    {"attr", "attrs"},
};

static bool same_name(Bytes a, Bytes b)
{
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (strncasecmp(a.data + i, b.data + i, 1) != 0 &&
            !(strchr("-_.", a.data[i]) && strchr("-_.", b.data[i])))
            return false;
    return a.size == b.size;
}

static bool provides(Bytes package, const char *module)
{
    Bytes top = {module, strcspn(module, ".")};
    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        if (same_name(top, bytes_of(renamed[i].module)) &&
            same_name(package, bytes_of(renamed[i].package)))
            return true;
    return same_name(package, top) || same_name(package, bytes_of(module));
}

static bool opens_header(Bytes line)
{
    return line_is(line, "# /// script");
}

HeaderSays intake_header_declares(const Source *source, const char *module)
{
    static Pattern header = {"^(?:#(?![ \\t]*+///[ \\t]*+(?:\\n|$))[^\\n]*+\\n)++(?=#[ \\t]*+///)"};
    /* Before any table. */
    static Pattern list = {
        "^(?:#(?![ \\t]*+(?:\\[|dependencies[ =]))[^\\n]*+\\n)*+#[ \\t]*+dependencies[ =]++\\["};
    static Pattern item = {
        "^(?:\\n#|[\\s,]|#[^\\n]*+)*+(?|\" *+([\\w.-]*+)[^\"\\n]*+\"|' *+([\\w.-]*+)[^'\\n]*+')"};
    Bytes rest = lines_find(source->text, opens_header);
    PatternMatch match;
    if (!pattern_take(&header, &rest, &match))
        return HEADER_ABSENT;
    rest = match.group[0];
    for (bool lists = pattern_take(&list, &rest, NULL);
         lists && pattern_take(&item, &rest, &match);)
        if (provides(match.group[1], module))
            return HEADER_DECLARES;
    return HEADER_OMITS;
}
