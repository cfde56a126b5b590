/* The standard library's modules that open a path on their caller's behalf. */
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/own.h"
#include "engine/lang/python/scan/walk.h"

#define DOCUMENT "xml.dom.minidom.Document()"
#define ELEMENT_TREE "xml.etree.ElementTree"
#define COOKIE_JARS                                                                                \
    "http.cookiejar.FileCookieJar() http.cookiejar.MozillaCookieJar() "                            \
    "http.cookiejar.LWPCookieJar()"

/* With `inplace`, fileinput replaces each file with what the snippet prints. */
static Value rewritten_in_place(Scan *scan, const CallArgs *args)
{
    Value inplace = args_get(args, 1, "inplace"), files = args_get(args, 0, "files");
    if (value_is_surely_false(inplace))
        return ABSENT;
    VALUE_EACH (one, files)
        own_use_path(scan, one->kind == VALUE_LIST ? collection_element(scan, *one) : *one,
                     USE_WRITE);
    return ABSENT;
}

/* Logging's settings name what it calls. A run can judge those of a file that the snippet chose. */
static void judge_settings(Scan *scan, Value settings, bool whole)
{
    static const char message[] =
        "Takes logging's settings from outside, and they can name code to run.";
    VALUE_EACH (one, settings)
        if (value_taint(*one) & IS_CALLERS)
            effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), NULL, message);
        else if (whole && one->kind != VALUE_LIST)
            effect_doubt(scan, RULE_DYNAMIC_CODE, NULL, message);
    scan->effects++;
}

static Value configure_from_file(Scan *scan, const CallArgs *args)
{
    judge_settings(scan, args_get(args, 0, "fname"), true);
    return NONE_VALUE;
}

/* dictConfig calls an entry's class or factory with its other items as keywords. */
static void configure_entry(Scan *scan, Value entry)
{
    Value factory = item_get(scan, entry, hole_literal("()"));
    if (!hole_known(scan, factory)) {
        judge_settings(scan, factory, false);
        factory = item_get(scan, entry, hole_literal("class"));
    }
    judge_settings(scan, factory, false);
    const char *name = hole_known(scan, factory);
    Library *class = name ? library_named(scan, name) : NULL;
    if (name)
        effect_imported(scan, name);
    ArgsBuilder given = {0};
    call_spread_keywords(scan, &given, entry);
    if (class && class->call && !class->call->fold && collection_exact(entry))
        call_value(scan, library_value(class), &given.args);
    else
        own_use_path(scan, item_get(scan, entry, hole_literal("filename")), USE_WRITE);
}

static Value configure_logging(Scan *scan, const CallArgs *args)
{
    static const char *const sections[] = {"handlers", "formatters", "filters"};
    Value config = args_get(args, 0, "config");
    judge_settings(scan, config, true);
    for (size_t at = 0; at < ARRAY_LEN(sections); at++) {
        Value tables = item_get(scan, config, hole_literal(sections[at]));
        judge_settings(scan, tables, false);
        VALUE_EACH (table, tables)
            for (size_t i = 0;
                 table->kind == VALUE_LIST && i < table->list->items.len && scan_can_go_on(scan);
                 i++)
                configure_entry(scan, table->list->items.items[i]);
    }
    effect_escape(scan, config);
    return NONE_VALUE;
}

static Value compiled_by_workers(Scan *scan, const CallArgs *args)
{
    Value workers = args_get(args, 8, "workers");
    if (workers.kind != VALUE_ABSENT && !value_same(workers, value_integer(1)))
        effect_report(scan, RULE_BIT(RULE_WORKER_PROCESSES), "compileall.compile_dir", NULL);
    return ABSENT;
}

static Value dumped_as_text(Scan *scan, const CallArgs *args)
{
    origin_write(scan, args_get(args, 1, "fp"), args_get(args, 0, "obj"));
    effect_escape_args(scan, args);
    return NONE_VALUE;
}

static Value setting_or_fallback(Scan *scan, const CallArgs *args)
{
    Value parser = library_value_of(scan, "configparser.RawConfigParser()");
    return value_add(scan, value_derived(scan, parser), args_get(args, -1, "fallback"));
}

const CallRow calls_formats[] = {
    /* Compression and archives */
    {"gzip bz2 lzma", "open", OPENS("filename"), PURE(fold_opened)},
    {"gzip", "GzipFile", OPENS("filename")},
    {"bz2", "BZ2File", OPENS("filename")},
    {"lzma", "LZMAFile", OPENS("filename")},
    {"compression.zstd", "open ZstdFile", OPENS("file")},
    {"compression", "gzip", .same = "gzip"},
    {"compression", "bz2", .same = "bz2"},
    {"compression", "lzma", .same = "lzma"},
    {"zipfile", "ZipFile PyZipFile", OPENS("file")},
    {"zipfile", "is_zipfile", {ARG(READ, 0, "filename")}},
    {"zipfile", "Path", {ARG(READ, 0, "root")}},
    {"zipfile.ZipInfo", "from_file", {ARG(PROBE, 0, "filename")}},
    {"zipfile.ZipFile() zipfile.PyZipFile()", "write", {ARG(READ, 0, "filename")}},
    {"zipfile.PyZipFile()", "writepy", {ARG(READ, 0, "pathname")}},
    {"zipfile.ZipFile() zipfile.PyZipFile() tarfile.TarFile()", "extract", {ARG(WRITE, 1, "path")}},
    {"zipfile.ZipFile() zipfile.PyZipFile() tarfile.TarFile() *",
     "extractall",
     {ARG(WRITE, 0, "path")}},
    {"tarfile", "TarFile", OPENS("name")},
    {"tarfile tarfile.TarFile", "open", OPENS("name"), .gives = "tarfile.TarFile()"},
    {"tarfile.TarFile", "taropen gzopen bz2open xzopen zstopen", OPENS("name"),
     .gives = "tarfile.TarFile()"},
    {"tarfile", "is_tarfile", {ARG(READ, 0, "name")}},
    {"tarfile.TarFile()", "add", {ARG(READ, 0, "name")}},
    {"tarfile.TarFile()", "gettarinfo", {ARG(PROBE, 0, "name")}},
    {"zipapp", "create_archive", {ARG(READ, 0, "source"), ARG(CREATE, 1, "target")}},
    {"zipapp", "get_interpreter", {ARG(READ, 0, "archive")}},

    /* Databases and mailboxes */
    {"import", "_sqlite3 pysqlite3", .same = "sqlite3"},
    {"sqlite3", "dbapi2", .same = "sqlite3"},
    {"sqlite3", "Connection", {ARG(DATABASE, 0, "database")}},
    {"sqlite3", "connect", {ARG(DATABASE, 0, "database")}, .gives = "sqlite3.Connection()"},
    {"sqlite3.Connection()", "load_extension", BREAKS(NATIVE_CODE)},
    {"dbm", "open", {ARG(OPEN, 0, "file"), ARG(MODE, 1, "flag")}},
    {"dbm.dumb", "open", {ARG(OPEN, 0, "file"), ARG(MODE, 1, "flag", "c")}},
    {"dbm.gnu dbm.ndbm dbm.sqlite3", "open", {ARG(OPEN, 0), ARG(MODE, 1, "flag")}},
    {"dbm", "whichdb", {ARG(READ, 0, "filename")}},
    {"mailbox", "mbox MH Babyl MMDF", {ARG(WRITE, 0, "path")}},
    {"mailbox", "Maildir", {ARG(WRITE, 0, "dirname")}},

    /* Logs */
    {"logging",
     "basicConfig",
     {ARG(OPEN, BY_KEYWORD, "filename"), ARG(MODE, BY_KEYWORD, "filemode", "a")}},
    {"logging", "FileHandler", {ARG(OPEN, 0, "filename"), ARG(MODE, 1, "mode", "a")}},
    {"logging.handlers",
     "WatchedFileHandler RotatingFileHandler BaseRotatingHandler",
     {ARG(OPEN, 0, "filename"), ARG(MODE, 1, "mode", "a")}},
    {"logging.handlers", "TimedRotatingFileHandler", {ARG(WRITE, 0, "filename")}},
    {"logging.handlers", "SocketHandler DatagramHandler", TO_HOST},
    {"logging.handlers", "HTTPHandler", {ARG(CONNECT, 0, "host")}},
    {"logging.handlers", "SMTPHandler", {ARG(CONNECT, 0, "mailhost")}},
    {"logging.handlers", "SysLogHandler", {ARG(CONNECT, 0, "address", "localhost:514")}},
    {"logging.config", "dictConfig", .fold = configure_logging},
    {"logging.config", "fileConfig", {ARG(READ, 0, "fname")}, .fold = configure_from_file},
    {"logging.config",
     "listen",
     {ARG(LISTEN, BY_KEYWORD, NULL, "localhost"), ARG(PORT, 0, "port", "9030")}},
    {"syslog", "syslog", {ARG(CONNECT, BY_KEYWORD, NULL, "/dev/log")}},

    /* Settings and credentials */
    {"configparser", "ConfigParser SafeConfigParser", .gives = "configparser.RawConfigParser()"},
    {"configparser.RawConfigParser()", "read", {ARG(READ, 0, "filenames")}},
    {"configparser.RawConfigParser()", "get", .fold = setting_or_fallback},
    {"netrc", "netrc", {ARG(READ, 0, "file", "~/.netrc")}},
    {"spwd", "getspnam getspall", {ARG(READ, BY_KEYWORD, NULL, "/etc/shadow")}},
    {"http.cookiejar", "FileCookieJar MozillaCookieJar LWPCookieJar", {ARG(PROBE, 0, "filename")}},
    {COOKIE_JARS, "load revert", {ARG(READ, 0, "filename")}},
    {COOKIE_JARS, "save", {ARG(CREATE, 0, "filename")}},
    {"ssl",
     "create_default_context _create_unverified_context",
     {ARG(READ, BY_KEYWORD, "cafile"), ARG(READ, BY_KEYWORD, "capath")},
     .gives = "ssl.SSLContext()"},
    {"ssl.SSLContext() *", "load_cert_chain", {ARG(READ, 0, "certfile"), ARG(READ, 1, "keyfile")}},
    {"ssl.SSLContext() *",
     "load_verify_locations",
     {ARG(READ, 0, "cafile"), ARG(READ, 1, "capath")}},
    {"ssl.SSLContext()", "load_dh_params", {ARG(READ, 0)}},
    {"readline", "read_history_file", {ARG(READ, 0, NULL, "~/.history")}},
    {"readline", "write_history_file", {ARG(CREATE, 0, NULL, "~/.history")}},
    {"readline", "append_history_file", {ARG(WRITE, 1, NULL, "~/.history")}},
    {"readline", "read_init_file", {ARG(READ, 0)}},
    {"argparse", "FileType", .gives = "argparse.opener"},
    {"argparse", "opener", {ARG(READ, 0, "string")}},
    {"gettext", "translation install find", {ARG(READ, 1, "localedir")}},
    {"mimetypes", "init", {ARG(READ, 0, "files")}},
    {"mimetypes", "MimeTypes", {ARG(READ, 0, "filenames")}},
    {"mimetypes", "read_mime_types", {ARG(READ, 0, "file")}},
    {"mimetypes.MimeTypes()", "read", {ARG(READ, 0, "filename")}},

    /* Text */
    {"json", "dump", .fold = dumped_as_text},
    {"fileinput",
     "input FileInput",
     {ARG(READ, 0, "files")},
     .fold = rewritten_in_place,
     .flags = CALL_INHERITED},
    {"fileinput", "hook_compressed", OPENS("filename")},
    {"linecache", "getline getlines updatecache", {ARG(READ, 0, "filename")}},
    {"filecmp", "cmp", {ARG(READ, 0, "f1"), ARG(READ, 1, "f2")}},
    {"filecmp", "cmpfiles dircmp", {ARG(READ, 0, "a"), ARG(READ, 1, "b")}},

    /* XML. Only SAX and the DOM builder take a URL. */
    {"xml.etree defusedxml", "cElementTree", .same = ELEMENT_TREE},
    {"defusedxml", "ElementTree", .same = ELEMENT_TREE},
    {"defusedxml", "minidom", .same = "xml.dom.minidom"},
    {ELEMENT_TREE, "parse", {ARG(READ, 0, "source")}, .gives = ELEMENT_TREE ".ElementTree()"},
    {ELEMENT_TREE, "iterparse", {ARG(READ, 0, "source")}},
    {ELEMENT_TREE, "ElementTree", {ARG(READ, 1, "file")}},
    {ELEMENT_TREE, "canonicalize", {ARG(READ, BY_KEYWORD, "from_file")}},
    {ELEMENT_TREE ".ElementTree()", "parse", {ARG(READ, 0, "source")}},
    {ELEMENT_TREE ".ElementTree()", "write", {ARG(CREATE, 0, "file_or_filename")}},
    {"xml.dom.minidom xml.dom.expatbuilder", "parse", {ARG(READ, 0, "file")}, .gives = DOCUMENT},
    {"xml.dom.minidom xml.dom.expatbuilder", "parseString", .gives = DOCUMENT},
    {DOCUMENT, "unlink", .flags = CALL_HARMLESS},
    {"xml.dom.pulldom", "parse", {ARG(READ, 0, "stream_or_string")}},
    {"xml.sax xml.sax.make_parser()", "parse", {ARG(FETCH, 0, "source")}},
    {"xml.sax.saxutils", "prepare_input_source", {ARG(FETCH, 0, "source")}},
    {"xml.dom.xmlbuilder.DOMBuilder()", "parseURI", {ARG(CONNECT, 0, "uri")}},

    /* Sound and pictures */
    {"wave aifc sunau", "open", OPENS("f")},
    {"imghdr", "what", {ARG(READ, 0, "file")}},
    {"sndhdr", "what whathdr", {ARG(READ, 0, "filename")}},
    {"uu", "encode decode", {ARG(READ, 0, "in_file"), ARG(CREATE, 1, "out_file")}},
    {"tkinter", "PhotoImage BitmapImage", {ARG(READ, BY_KEYWORD, "file")}},

    /* Python's own files */
    {"tokenize", "open", {ARG(READ, 0, "filename")}},
    {"tabnanny", "check", {ARG(READ, 0, "file")}},
    {"py_compile", "compile", {ARG(READ, 0, "file"), ARG(CREATE, 1, "cfile")}},
    {"compileall", "compile_dir", {ARG(WRITE, 0, "dir")}, .fold = compiled_by_workers},
    {"compileall", "compile_file", {ARG(WRITE, 0, "fullname")}},
    {"modulefinder.ModuleFinder()", "run_script load_file", {ARG(READ, 0, "pathname")}},
    {"pydoc", "importfile", {ARG(READ, 0, "path")}, BREAKS(DYNAMIC_CODE)},
    {"doctest", "testfile", {ARG(READ, 0, "filename")}, BREAKS(DYNAMIC_CODE)},
    {"pstats", "Stats", {ARG(READ, 0)}},
    {"pstats.Stats()", "dump_stats", {ARG(CREATE, 0, "filename")}},
    {"cProfile.Profile() profile.Profile()", "dump_stats", {ARG(CREATE, 0, "file")}},
    {"tracemalloc.Snapshot", "load", {ARG(READ, 0, "filename")}},
    {"tracemalloc", "take_snapshot", .gives = "tracemalloc.Snapshot()"},
    {"tracemalloc.Snapshot()", "dump", {ARG(CREATE, 0, "filename")}},
    {"setuptools.archive_util",
     "unpack_archive unpack_zipfile unpack_tarfile",
     {ARG(READ, 0, "filename"), ARG(WRITE, 1, "extract_dir")}},
    {"distutils.dir_util", "remove_tree", {ARG(WIPE, 0, "directory")}},
    {"distutils.dir_util", "mkpath", {ARG(WRITE, 0, "name")}},
    {"distutils.dir_util", "copy_tree", {ARG(READ, 0, "src"), ARG(WRITE, 1, "dst")}},
    {"distutils.file_util", "copy_file", {ARG(READ, 0, "src"), ARG(WRITE, 1, "dst")}},
    {"distutils.file_util", "move_file", {ARG(DESTROY, 0, "src"), ARG(MOVE_TO, 1, "dst")}},
    {0},
};
