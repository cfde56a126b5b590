/* The dependencies that a PEP 723 header lists. The answer only words a message. */
#include "engine/lang/intake/intake.h"

#include "engine/lang/intake/lines.h"

#include <ctype.h>
#include <string.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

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

static int folded(char byte)
{
    return byte == '_' || byte == '.' ? '-' : tolower((unsigned char)byte);
}

static bool same_name(Bytes a, Bytes b)
{
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (folded(a.data[i]) != folded(b.data[i]))
            return false;
    return a.size == b.size;
}

static bool provides(Bytes requirement, const char *module)
{
    line_take_any(&requirement, " ");
    Bytes package = {requirement.data, 0}, top = {module, strcspn(module, ".")};
    package.size = line_take_any(&requirement, NAME_BYTES);
    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        if (same_name(top, bytes_of(renamed[i].module)) &&
            same_name(package, bytes_of(renamed[i].package)))
            return true;
    return same_name(package, top) || same_name(package, bytes_of(module));
}

/* Reads one line of the list, and clears `listing` where the list ends. */
static bool lists(Bytes line, const char *module, bool *listing)
{
    while (line.size && line.data[0] != '#' && (*listing = line.data[0] != ']')) {
        char quote = line.data[0];
        line = line_skip(line, 1);
        const char *end =
            quote == '"' || quote == '\'' ? memchr(line.data, quote, line.size) : NULL;
        if (end && provides(line, module))
            return true;
        if (end)
            line = line_skip(line, (size_t)(end - line.data) + 1);
    }
    return false;
}

static bool opens_header(Bytes line)
{
    return line_take(&line, "# /// script") && !line.size;
}

HeaderSays intake_header_declares(const Source *source, const char *module)
{
    bool listing = false, in_table = false, declared = false;
    Bytes rest = lines_find(source->text, opens_header);
    for (Bytes line; line_next(&rest, &line) && line_take(&line, "#");) {
        line = line_trimmed(line);
        if (line.size == 3 && line_starts(line, "///"))
            return declared ? HEADER_DECLARES : HEADER_OMITS;
        in_table = in_table || (!listing && line_starts(line, "["));
        if (!in_table && line_take(&line, "dependencies"))
            listing = line_take_any(&line, " =") > 0;
        declared = declared || (listing && lists(line, module, &listing));
    }
    return HEADER_ABSENT;
}
