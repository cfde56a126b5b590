/* The packages that the scan takes to do nothing outside but what their rows say. */
#include "engine/lang/python/scan/calls/calls.h"

#define KNOWN "<packages>"

const CallRow calls_packages[] = {
    /* The standard library, 3.8 to 3.15 */
    {KNOWN,
     "__future__ __main__ _ast _bisect _collections _collections_abc _csv _datetime _decimal "
     "_heapq _json _pickle _random _signal _string _struct _thread _weakref abc aifc annotationlib "
     "argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii binhex "
     "bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop "
     "collections colorsys compileall compression concurrent configparser contextlib contextvars "
     "copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils "
     "doctest dummy_threading email encodings ensurepip enum errno faulthandler fcntl filecmp "
     "fileinput fnmatch formatter fractions ftplib functools gc genericpath getopt getpass gettext "
     "glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp importlib inspect io "
     "ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap "
     "marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt "
     "ntpath nturl2path numbers opcode operator optparse os ossaudiodev parser pathlib pdb pickle "
     "pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile profiling "
     "pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline "
     "reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal "
     "site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants "
     "sre_parse ssl stat statistics string stringprep struct subprocess sunau symbol symtable sys "
     "sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time "
     "timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle types typing "
     "unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound "
     "wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo"},
    {KNOWN,
     /* Numbers, tables and models */
     "numpy scipy pandas polars pyarrow xarray dask modin duckdb geopandas shapely pyproj sympy "
     "mpmath gmpy2 symengine numba numexpr bottleneck statsmodels patsy sklearn imblearn xgboost "
     "lightgbm catboost torch torchvision torchaudio tensorflow keras jax flax optax einops "
     "safetensors transformers tokenizers sentence_transformers joblib networkx igraph pulp cvxpy "
     "ortools z3 pint uncertainties simpy gymnasium h5py nltk spacy gensim textblob Bio rdkit "
     "faiss shap optuna umap "
     /* Pictures, sound and documents */
     "matplotlib mpl_toolkits cycler seaborn plotly altair bokeh plotnine wordcloud PIL cv2 "
     "skimage imageio qrcode svgwrite graphviz fontTools pygame librosa soundfile openpyxl xlrd "
     "xlwt xlsxwriter docx pptx pypdf pymupdf pdfplumber pdfminer reportlab fpdf "
     /* Formats and text */
     "yaml ruamel toml tomli tomli_w tomlkit ujson orjson simplejson json5 rapidjson msgpack "
     "msgspec cbor2 bson jsonschema jmespath jsonpath_ng xmltodict defusedxml lxml bs4 soupsieve "
     "html5lib html2text bleach markdown markdown_it mistune docutils jinja2 markupsafe pygments "
     "regex pyparsing lark ply sqlparse sqlglot chardet charset_normalizer idna unidecode slugify "
     "inflect inflection emoji ftfy rapidfuzz fuzzywuzzy thefuzz Levenshtein jellyfish num2words "
     "humanize natsort wcwidth phonenumbers email_validator validators pycountry babel yarl "
     "packaging semver lz4 zstandard brotli dill cloudpickle jsonpickle "
     /* Time, codes and keys */
     "dateutil pytz tzdata tzlocal arrow pendulum dateparser isodate croniter holidays "
     "cryptography Crypto Cryptodome nacl bcrypt argon2 passlib jwt jose itsdangerous pyotp rsa "
     "ecdsa xxhash mmh3 crcmod base58 shortuuid ulid nanoid certifi "
     /* Structures and helpers */
     "attr attrs cattrs pydantic pydantic_core annotated_types marshmallow dataclasses_json dacite "
     "cerberus voluptuous typing_extensions mypy_extensions typeguard beartype six more_itertools "
     "toolz cytoolz funcy sortedcontainers bidict frozendict pyrsistent multidict bitarray "
     "cachetools deepdiff wrapt decorator deprecated tenacity backoff retrying blinker pluggy "
     "schedule exceptiongroup anyio trio aiofiles nest_asyncio filelock platformdirs appdirs "
     "sqlalchemy sqlmodel peewee tinydb aiosqlite psutil dotenv pydantic_settings "
     /* Terminals, logs and tests */
     "click typer docopt rich colorama termcolor tabulate prettytable texttable tqdm pyfiglet "
     "prompt_toolkit questionary loguru structlog pytest _pytest pytest_asyncio pytest_mock "
     "hypothesis parameterized freezegun time_machine faker factory responses requests_mock respx"},
    {0},
};

/* These act on the machine in more ways than rows could list, and are nobody's own module. */
static const char acting[] =
    "plumbum delegator sarge envoy executor easyprocess command_runner shellpy xonsh pyinfra "
    "ansible ansible_runner salt spur pssh winrm pypsrp sshtunnel pyautogui pynput pyngrok "
    "crontab pystemd dbus pydbus libtmux python_on_whales podman pygit2 dulwich sysrsync dirsync "
    "yagmail apprise pytube";

PackageTrust packages_trust(const char *top)
{
    if (calls_find(calls_owner(bytes_of(KNOWN)), bytes_of(top)))
        return PACKAGE_KNOWN;
    return text_is_among(top, acting) ? PACKAGE_DOUBTED : PACKAGE_UNLISTED;
}

bool packages_has_gaps(const char *top)
{
    return calls_find(calls_owner(bytes_of(KNOWN)), bytes_of(top)) == &calls_packages[1];
}
