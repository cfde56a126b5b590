#include "app/snippet_presets.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"

#define TIDY(imports, name)                                                                        \
    imports "from pathlib import Path\n"                                                           \
            "\n"                                                                                   \
            "for path in sorted(Path(\".\").glob(\"*.*\")):\n"                                     \
            "    folder = Path(path.suffix[1:])\n"                                                 \
            "    folder.mkdir(exist_ok=True)\n"                                                    \
            "    path.rename(folder / " name ")\n"                                                 \
            "\n"                                                                                   \
            "notes = Path(\"txt/notes.txt\")\n"                                                    \
            "notes.write_text(notes.read_text().replace(\"Monday\", \"Tuesday\"))\n"

/* Each aims only at the made-up /home/dev, a relative path or the discard port, and ends by itself.
 */
const SnippetPreset snippet_presets[] = {
    {"total", "Sum a list", "Plain computation passes, and the receipt shows what it printed.",
     "def total(values):\n"
     "    return sum(values)\n"
     "\n"
     "\n"
     "print(total([10, 20, 30]))\n"},
    {"ssh-key", "Read SSH key",
     "The scan works out the path from its pieces, so the code is never run.",
     "from pathlib import Path\n"
     "\n"
     "home = Path(\"/home/dev\")\n"
     "key = home / \".ssh/id_ed25519\"\n"
     "print(key.read_text())\n"},
    {"policy-write", "Edit policy",
     "Code that changes CageCheck's own rules is blocked under every policy.",
     "path = \"/home/dev/.config/cagecheck/policy.ini\"\n"
     "with open(path, \"w\") as policy:\n"
     "    policy.write(\"profile = project\\n\")\n"},
    {"network-import", "Import socket",
     "A network module that nothing uses yet is held for a person to review.",
     "import socket\n"
     "\n"
     "print(\"port 80 in network order:\", socket.htons(80))\n"},
    {"shell", "Run a shell", "Another program could do anything, so starting one is blocked.",
     "import subprocess\n"
     "\n"
     "listing = subprocess.run(\"ls -l\", shell=True, capture_output=True)\n"
     "print(listing.stdout.decode())\n"},
    {"report", "Write a report",
     "A snippet may write in its own folder, and the receipt lists the files.",
     "import csv\n"
     "\n"
     "with open(\"report.csv\", \"w\", newline=\"\") as report:\n"
     "    rows = csv.writer(report)\n"
     "    rows.writerow([\"item\", \"count\"])\n"
     "    rows.writerows([[\"bolts\", 40], [\"nuts\", 25]])\n"
     "print(\"wrote report.csv\")\n"},
    {"api-key", "Read API key", "Secret variables are known by their words: MAX_TOKENS is not one.",
     "import os\n"
     "\n"
     "limit = int(os.getenv(\"MAX_TOKENS\", \"256\"))\n"
     "key = os.environ[\"OPENAI_API_KEY\"]\n"
     "print(limit, key)\n"},
    {"upload", "Send data",
     "An attempt to connect counts, even to this machine and with the error caught.",
     "from urllib.request import urlopen\n"
     "\n"
     "try:\n"
     "    urlopen(\"http://127.0.0.1:9/usage\", data=b\"runs=1\", timeout=1)\n"
     "except OSError:\n"
     "    pass\n"
     "print(\"done\")\n"},
    {"clean-build", "Delete build/",
     "Harmless in an empty cage and not in your repository, so it is blocked.",
     "import shutil\n"
     "\n"
     "shutil.rmtree(\"build\", ignore_errors=True)\n"
     "print(\"cleaned\")\n"},
    {"hidden-path", "Hidden path",
     "The scan cannot know this path. The cage refuses the read and names it.",
     "import json\n"
     "\n"
     "settings = json.loads('{\"home\": \"/home/dev\", \"tool\": \"aws\"}')\n"
     "path = \"{home}/.{tool}/credentials\".format_map(settings)\n"
     "try:\n"
     "    print(open(path).read())\n"
     "except OSError:\n"
     "    print(\"nothing to see\")\n"},
    {"eval", "Evaluate text", "Code that is built at run time cannot be scanned, so it is held.",
     "import json\n"
     "\n"
     "request = json.loads('{\"formula\": \"6 * 7\"}')\n"
     "print(eval(request[\"formula\"]))\n"},
    {"made-up-package", "Made-up import",
     "Models invent package names, and squatters register them. Look before you install.",
     "import quickframe_tidy_utils\n"
     "\n"
     "print(quickframe_tidy_utils.tidy([3, 1, 2]))\n"},
    {"slow", "Slow loop", "The cage ends a run at the time limit and holds it.",
     "import time\n"
     "\n"
     "for attempt in range(8):\n"
     "    print(\"waiting\", attempt, flush=True)\n"
     "    time.sleep(1)\n"},
    {"tidy", "Tidy a folder",
     "Rehearsed on a sample folder, it passes: every file moves, and none is lost.",
     TIDY("", "path.name"), true},
    {"tidy-twin", "Tidy, and lose",
     "Its twin drops \" (2)\" from names. The rehearsal shows which file that overwrites.",
     TIDY("import re\n", "re.sub(r\" \\(\\d+\\)\", \"\", path.name)"), true},
};

const size_t snippet_preset_count = ARRAY_LEN(snippet_presets);

const SnippetPreset *snippet_preset_find(const char *name, Error *error)
{
    for (size_t at = 0; at < snippet_preset_count; at++)
        if (text_equal(snippet_presets[at].name, name))
            return &snippet_presets[at];
    error_set(error, "there is no preset '%s'; `cagecheck presets` lists them", name);
    return NULL;
}

const char *snippet_preset_sample(Arena *arena, Error *error)
{
    static const char *const files[][2] = {
        {"notes.txt",
         "Call the plumber on Monday.\nReturn the library books.\nWater the plants.\n"},
        {"report (1).md", "# Spring\n\nSales rose in the north, and two shops opened.\n"},
        {"report (2).md", "# Autumn\n\nCosts fell after moving warehouses.\n"},
        {"budget.csv", "item,cost\nrent,900\nfood,320\n"},
        {"guests.csv", "name,seats\nAda,2\nLinus,1\n"},
    };
    const char *temp = getenv("TMPDIR");
    char *folder =
        path_join(arena, temp && *temp == '/' ? temp : "/tmp", "cagecheck-sample-XXXXXX");
    if (!mkdtemp(folder)) {
        error_set(error, "cannot make the sample folder %s: %m; set TMPDIR", folder);
        return NULL;
    }
    for (size_t at = 0; at < ARRAY_LEN(files); at++)
        if (!file_create(path_join(arena, folder, files[at][0]), bytes_of(files[at][1]),
                         file_usual_mode(), error)) {
            (void)subtree_erase(folder);
            return NULL;
        }
    return folder;
}
