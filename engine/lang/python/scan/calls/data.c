/* Packages for tables, arrays, pictures and documents. The scan does not follow a data frame from
 * one operation to the next, so its writers are known by name alone. */
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/own.h"

#define IMAGE "PIL.Image.Image()"
#define TREE "lxml.etree.ElementTree()"

/* A model is named by a folder or by its id on the hub, and only the start of a path tells which.
 * A name that the scan cannot work out is left to the cage. */
static Value model_by_name(Scan *scan, const CallArgs *args)
{
    Value name = args_at(args, 0), offline = args_get(args, BY_KEYWORD, "local_files_only");
    if (value_same(args_get(args, BY_KEYWORD, "trust_remote_code"), value_integer(1)))
        effect_report(scan, RULE_BIT(RULE_DYNAMIC_CODE), NULL,
                      "Runs code that comes with a model.");
    VALUE_EACH (one, name) {
        if (one->kind != VALUE_TEXT || !one->size)
            continue;
        bool folder = fold_looks_like_a_path(*one) || one->flags & IS_OWN ||
                      hole_first(hole_bytes(*one)) != HOLE_NONE || own_kind(scan, *one);
        if (folder || (offline.kind == VALUE_INTEGER && offline.integer))
            own_use_path(scan, *one, USE_READ);
        else
            target_address(scan, RULE_NETWORK_CONNECT, hole_literal("huggingface.co:443"), ABSENT);
    }
    return ABSENT;
}

static Value downloads_if_asked(Scan *scan, const CallArgs *args)
{
    if (!value_is_surely_false(args_get(args, BY_KEYWORD, "download")))
        target_address(scan, RULE_NETWORK_CONNECT, ABSENT, ABSENT);
    return ABSENT;
}

/* numpy adds its suffix to a name that lacks it, and that is the file which the snippet owns. */
static Value saved_with_suffix(Scan *scan, const CallArgs *args)
{
    Value file = args_get(args, 0, "file");
    const char *name = file.flags & IS_STREAM ? NULL : hole_known(scan, file);
    const char *suffix = text_equal(args->name, "save") ? ".npy" : ".npz";
    if (name && !text_ends(name, suffix))
        file = hole_literal(arena_printf(&scan->arena, "%s%s", name, suffix));
    own_use_path(scan, file, USE_CREATE);
    origin_write(scan, file, value_unknown(scan, IS_SEALED));
    return ABSENT;
}

const CallRow calls_data[] = {
    /* pandas */
    {"modin", "pandas", .same = "pandas"},
    {"pandas.io", "parsers excel json html parquet pickle sql", .same = "pandas"},
    {"pandas",
     "read_csv read_table read_fwf read_sas read_stata",
     {ARG(FETCH, 0, "filepath_or_buffer")}},
    {"pandas", "read_excel read_html", {ARG(FETCH, 0, "io")}},
    {"pandas", "read_json read_hdf", {ARG(FETCH, 0, "path_or_buf")}},
    {"pandas", "read_parquet read_feather read_orc read_spss", {ARG(FETCH, 0, "path")}},
    {"pandas", "read_xml ExcelFile", {ARG(FETCH, 0, "path_or_buffer")}},
    {"pandas", "read_sql read_sql_query read_sql_table", {ARG(DATABASE, 1, "con")}},
    {"pandas.io.common", "urlopen", .same = "urllib.request.urlopen"},
    {"pandas", "read_gbq", CONNECTS},
    {"pandas", "read_clipboard", BREAKS(SUBPROCESS)},
    {"pandas", "ExcelWriter", {ARG(OPEN, 0, "path"), ARG(MODE, 4, "mode", "w")}},
    {"pandas", "HDFStore", {ARG(OPEN, 0, "path"), ARG(MODE, 1, "mode", "a")}},
    {"*", "to_csv", {ARG(OPEN, 0, "path_or_buf"), ARG(MODE, BY_KEYWORD, "mode", "w")}},
    {"*", "to_json", {ARG(CREATE, 0, "path_or_buf")}},
    {"*", "to_hdf", {ARG(OPEN, 0, "path_or_buf"), ARG(MODE, BY_KEYWORD, "mode", "a")}},
    {"*", "to_excel", {ARG(CREATE, 0, "excel_writer")}},
    {"*", "to_parquet to_feather to_orc to_stata to_netcdf", {ARG(CREATE, 0, "path")}},
    {"*", "to_html to_latex to_markdown", {ARG(CREATE, 0, "buf")}},
    {"*", "to_string", {ARG(CREATE, BY_KEYWORD, "buf")}},
    {"*", "to_xml", {ARG(CREATE, 0, "path_or_buffer")}},
    {"*", "to_sql", {ARG(DATABASE, 1, "con")}},
    {"*", "to_clipboard", BREAKS(SUBPROCESS)},

    /* Other tables */
    {"polars",
     "read_csv read_parquet read_json read_ndjson read_ipc read_avro read_excel read_ods scan_csv "
     "scan_parquet scan_ndjson scan_ipc",
     {ARG(FETCH, 0, "source")}},
    {"polars", "read_database_uri", {ARG(DATABASE, 1, "uri")}},
    {"*", "write_csv write_parquet write_ndjson write_ipc write_avro", {ARG(CREATE, 0, "file")}},
    {"*", "sink_csv sink_parquet sink_ndjson sink_ipc", {ARG(CREATE, 0, "path")}},
    {"*", "write_excel", {ARG(CREATE, 0, "workbook")}},
    {"pyarrow.parquet pyarrow.feather",
     "read_table read_feather ParquetFile",
     {ARG(FETCH, 0, "source")}},
    {"pyarrow.parquet", "write_table", {ARG(CREATE, 1, "where")}},
    {"pyarrow.csv pyarrow.json", "read_csv read_json", {ARG(READ, 0, "input_file")}},
    {"pyarrow.csv", "write_csv", {ARG(CREATE, 1, "output_file")}},
    {"dask.dataframe duckdb geopandas xarray",
     "read_csv read_parquet read_json read_file open_dataset",
     {ARG(FETCH, 0)}},
    {"h5py", "File", OPENS("name")},
    {"fsspec smart_open", "open", {ARG(OPEN, 0), ARG(MODE, 1, "mode")}},
    {"click typer", "open_file", OPENS("filename")},
    {"toml", "load", {ARG(READ, 0, "f")}},
    {"loguru.logger", "add", {ARG(WRITE, 0, "sink")}},
    {"filelock", "FileLock SoftFileLock", {ARG(WRITE, 0, "lock_file")}},
    {"jinja2", "FileSystemLoader", {ARG(READ, 0, "searchpath")}},

    /* Arrays and models */
    {"numpy", "fromfile fromregex", {ARG(READ, 0, "file")}},
    {"numpy", "loadtxt genfromtxt", {ARG(FETCH, 0, "fname")}},
    {"numpy", "save savez savez_compressed", .fold = saved_with_suffix},
    {"numpy", "savetxt", {ARG(CREATE, 0, "fname")}},
    {"numpy", "memmap", {ARG(OPEN, 0, "filename"), ARG(MODE, 2, "mode", "r+")}},
    {"numpy.lib.format", "open_memmap", {ARG(OPEN, 0, "filename"), ARG(MODE, 1, "mode", "r+")}},
    {"numpy.ctypeslib", "load_library", BREAKS(NATIVE_CODE)},
    {"*", "tofile", {ARG(CREATE, 0)}},
    {"scipy.io", "loadmat whosmat", {ARG(READ, 0, "file_name")}},
    {"scipy.io", "savemat", {ARG(CREATE, 0, "file_name")}},
    {"scipy.io.wavfile", "read", {ARG(READ, 0, "filename")}},
    {"scipy.io.wavfile", "write", {ARG(CREATE, 0, "filename")}},
    {"scipy.sparse", "load_npz", {ARG(READ, 0, "file")}},
    {"scipy.sparse", "save_npz", {ARG(CREATE, 0, "file")}},
    {"joblib", "Memory", {ARG(WRITE, 0, "location")}},
    {"safetensors.torch safetensors.numpy", "load_file", {ARG(READ, 0, "filename")}},
    {"safetensors.torch safetensors.numpy", "save_file", {ARG(CREATE, 1, "filename")}},
    {"tensorflow", "keras", .same = "keras"},
    {"tensorflow.io", "read_file", {ARG(READ, 0, "filename")}},
    {"tensorflow.io", "write_file", {ARG(CREATE, 0, "filename")}},
    {"*", "save_pretrained", {ARG(WRITE, 0, "save_directory")}},

    /* Downloads */
    {"*", "from_pretrained", .fold = model_by_name},
    {"sentence_transformers", "SentenceTransformer CrossEncoder", .fold = model_by_name,
     .flags = CALL_INHERITED},
    {"transformers", "pipeline", CONNECTS},
    {"datasets", "load_dataset", CONNECTS},
    {"nltk spacy.cli yfinance", "download", CONNECTS},
    {"yfinance", "Ticker Tickers", .flags = CALL_CLIENT},
    {"seaborn", "load_dataset get_dataset_names", CONNECTS},
    {"kagglehub", "dataset_download model_download competition_download", CONNECTS},
    {"sklearn.datasets",
     "fetch_openml fetch_california_housing fetch_20newsgroups fetch_20newsgroups_vectorized "
     "fetch_covtype fetch_kddcup99 fetch_lfw_people fetch_lfw_pairs fetch_olivetti_faces "
     "fetch_rcv1 fetch_species_distributions fetch_file",
     CONNECTS},
    {"torch.hub", "load", CONNECTS},
    {"torch.hub", "download_url_to_file load_state_dict_from_url", {ARG(CONNECT, 0, "url")}},
    {"torchvision.datasets",
     "MNIST FashionMNIST EMNIST CIFAR10 CIFAR100 SVHN CelebA ImageFolder",
     {ARG(READ, 0, "root")},
     .fold = downloads_if_asked,
     .flags = CALL_INHERITED},
    {"keras.datasets.mnist keras.datasets.fashion_mnist keras.datasets.cifar10 "
     "keras.datasets.cifar100 keras.datasets.imdb keras.datasets.reuters",
     "load_data", CONNECTS},
    {"keras.utils", "get_file", {ARG(CONNECT, 1, "origin")}},

    /* Pictures and sound */
    {"import", "pylab", .same = "matplotlib.pyplot"},
    {"matplotlib.pyplot *", "savefig", {ARG(CREATE, 0, "fname")}},
    {"matplotlib.pyplot matplotlib.image", "imread", {ARG(FETCH, 0, "fname")}},
    {"matplotlib.pyplot matplotlib.image", "imsave", {ARG(CREATE, 0, "fname")}},
    {"matplotlib", "rc_file rc_params_from_file", {ARG(FETCH, 0, "fname")}},
    {"matplotlib matplotlib.pyplot", "rc_context", {ARG(FETCH, 1, "fname")}},
    {"matplotlib.backends.backend_pdf", "PdfPages", {ARG(CREATE, 0, "filename")}},
    {"matplotlib.animation.FuncAnimation() matplotlib.animation.ArtistAnimation()",
     "save",
     {ARG(CREATE, 0, "filename")}},
    {"*", "write_html write_image", {ARG(CREATE, 0, "file")}},
    {"plotly.io", "write_html write_image write_json", {ARG(CREATE, 1, "file")}},
    {"PIL.Image", "open", {ARG(READ, 0, "fp")}, .gives = IMAGE},
    {"PIL.Image", "new fromarray frombytes frombuffer merge blend composite alpha_composite",
     .gives = IMAGE},
    {IMAGE, "convert copy crop filter point quantize reduce resize rotate transform transpose",
     .gives = IMAGE},
    {"PIL.ImageOps",
     "autocontrast contain exif_transpose expand fit flip grayscale invert mirror pad",
     .gives = IMAGE},
    {"qrcode qrcode.QRCode()", "make make_image", .gives = IMAGE},
    {IMAGE, "save", {ARG(CREATE, 0, "fp")}},
    {"cv2", "imread", {ARG(READ, 0, "filename")}},
    {"cv2", "VideoCapture", {ARG(FETCH, 0, "filename")}},
    {"cv2", "imwrite VideoWriter", {ARG(CREATE, 0, "filename")}},
    {"imageio imageio.v2 imageio.v3 skimage.io", "imread mimread", {ARG(FETCH, 0)}},
    {"imageio imageio.v2 imageio.v3 skimage.io",
     "imwrite imsave mimsave mimwrite",
     {ARG(CREATE, 0)}},
    {"librosa torchaudio", "load", {ARG(READ, 0)}},
    {"soundfile", "read", {ARG(READ, 0, "file")}},
    {"soundfile", "write", {ARG(CREATE, 0, "file")}},

    /* Documents */
    {"openpyxl", "load_workbook", {ARG(READ, 0, "filename")}, .gives = "openpyxl.Workbook()"},
    {"openpyxl.Workbook()", "save", {ARG(CREATE, 0, "filename")}},
    {"xlrd", "open_workbook", {ARG(READ, 0, "filename")}},
    {"xlsxwriter", "Workbook", {ARG(CREATE, 0, "filename")}},
    {"docx", "Document", {ARG(READ, 0, "docx")}},
    {"docx.Document()", "save", {ARG(CREATE, 0, "path_or_stream")}},
    {"pptx", "Presentation", {ARG(READ, 0, "pptx")}},
    {"pptx.Presentation()", "save", {ARG(CREATE, 0, "file")}},
    {"import", "PyPDF2", .same = "pypdf"},
    {"pypdf", "PdfReader PdfFileReader", {ARG(READ, 0, "stream")}},
    {"pypdf", "PdfMerger PdfFileMerger PdfFileWriter", .gives = "pypdf.PdfWriter()"},
    {"pypdf.PdfWriter()", "append", {ARG(READ, 0, "fileobj")}},
    {"pypdf.PdfWriter()", "write", {ARG(CREATE, 0, "stream")}},
    {"import", "fitz", .same = "pymupdf"},
    {"pymupdf", "open Document", {ARG(READ, 0, "filename")}},
    {"pymupdf.open() pymupdf.Document()", "save", {ARG(CREATE, 0, "filename")}},
    {"pdfplumber", "open", {ARG(READ, 0, "path_or_fp")}},
    {"pdfminer.high_level", "extract_text extract_pages", {ARG(READ, 0, "pdf_file")}},
    {"reportlab.pdfgen.canvas", "Canvas", {ARG(CREATE, 0, "filename")}},
    {"reportlab.platypus", "SimpleDocTemplate BaseDocTemplate", {ARG(CREATE, 0, "filename")}},
    {"fpdf.FPDF()", "output", {ARG(CREATE, 0, "name")}},
    {"lxml.etree", "parse", {ARG(FETCH, 0, "source")}, .gives = TREE},
    {"lxml.html", "parse", {ARG(FETCH, 0, "filename_or_url")}, .gives = TREE},
    {"lxml.objectify", "parse", {ARG(FETCH, 0, "f")}, .gives = TREE},
    {"lxml.etree", "iterparse", {ARG(READ, 0, "source")}},
    {TREE, "write", {ARG(CREATE, 0, "file")}},
    {0},
};
