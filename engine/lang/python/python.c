#include "engine/lang/python/feeds.h"
#include "engine/lang/python/imports.h"
#include "engine/lang/python/scan/scan.h"
#include "engine/lang/python/secrets/secrets.h"
#include "engine/lang/python/syntax/token.h"

const Language language_python = {
    .endings = "py pyw ipynb",
    .interpreters =
        &(Pattern){"(?i:python)|pypy|^(?:py|jython|graalpy|pyston|pytest|pip-run|fades|marimo)$"},
    .runners = "uv pipx pdm poetry hatch pipenv rye streamlit",
    .judged = true,
    .spans = py_spans,
    .logical_lines = py_logical_lines,
    .imports = py_imports,
    .read_feeds = py_feeds_read,
    .add_feeds = py_feeds_add,
    .learn_secrets = py_secrets_learn,
    .mask_secrets = py_secrets_mask,
    .scan = py_scan,
};
