/* Programs, workers, signals, and calls that run a function or text for their caller. */
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/own.h"
#include "engine/lang/python/scan/walk.h"

#define CONTEXT "multiprocessing multiprocessing.get_context()"
#define POOLS "multiprocessing.pool.Pool() multiprocessing.pool.ThreadPool()"
#define EXECUTORS                                                                                  \
    "concurrent.futures.Executor() concurrent.futures.ThreadPoolExecutor() "                       \
    "concurrent.futures.ProcessPoolExecutor()"
#define OWN_BLOCK "multiprocessing.shared_memory.own_block"
#define CLEARING_BUILDER "venv.clearing_builder"
#define RUNS(program) .uses = {ARG(COMMAND, BY_KEYWORD, NULL, program)}

/* psutil.Process() is the snippet's own, and signalling that is no finding. */
static Value process_by_id(Scan *scan, const CallArgs *args)
{
    Value id = args_get(args, 0, "pid");
    VALUE_EACH (one, id)
        if (!value_is_nothing(*one) && !(one->flags & IS_OWN_PID))
            return ABSENT;
    return library_value_of(scan, "psutil.own_process");
}

/* A loop over them sees a process that may be anyone's. */
static Value all_processes(Scan *scan, const CallArgs *args)
{
    (void)args;
    return collection_of_any(scan, library_value_of(scan, "psutil.Process()"));
}

/* A block is the snippet's own if it made it, or opened it by the name of one that it made. A name
 * that the snippet chose is a file in /dev/shm. */
static Value shared_block(Scan *scan, const CallArgs *args)
{
    bool list = text_equal(args->name, "ShareableList");
    Value name = args_get(args, list ? BY_KEYWORD : 0, "name");
    Value create = args_get(args, 1, "create");
    bool own = true;
    VALUE_EACH (one, name) {
        const char *known = hole_known(scan, *one);
        if (known)
            own_use_path(scan, hole_literal(arena_printf(&scan->arena, "/dev/shm/%s", known)),
                         USE_WRITE);
        own &= value_is_nothing(*one) ||
               (one->kind == VALUE_TEXT && hole_first(hole_bytes(*one)) == HOLE_OWN_TEMP &&
                one->size == HOLE_SIZE);
    }
    own |= create.kind == VALUE_INTEGER && create.integer;
    return own ? library_value_of(scan, OWN_BLOCK) : ABSENT;
}

static Value own_block_name(Scan *scan, const CallArgs *args)
{
    (void)args;
    return hole_new(scan, HOLE_OWN_TEMP, 0);
}

/* Judges a venv's options, and tells whether they empty its folder. `with_pip` is the fifth
 * argument of both the function and the class. */
static bool venv_clears(Scan *scan, const CallArgs *args, int clear_at)
{
    if (!value_is_surely_false(args_get(args, BY_KEYWORD, "upgrade_deps")) ||
        !value_is_surely_false(args_get(args, 4, "with_pip")))
        target_command(scan, hole_literal("pip"));
    return !value_is_surely_false(args_get(args, clear_at, "clear"));
}

static Value venv_create(Scan *scan, const CallArgs *args)
{
    if (venv_clears(scan, args, 2))
        own_use_path(scan, args_get(args, 0, "env_dir"), USE_WIPE);
    return ABSENT;
}

static Value venv_builder(Scan *scan, const CallArgs *args)
{
    return venv_clears(scan, args, 1) ? library_value_of(scan, CLEARING_BUILDER) : ABSENT;
}

const CallRow calls_processes[] = {
    /* os */
    {"os", "system", {ARG(COMMAND, 0, "command")}},
    {"os", "popen", {ARG(COMMAND, 0, "cmd")}},
    {"os", "execl execle execlp execlpe execvp execvpe", {ARG(COMMAND, 0, "file")}},
    {"os", "execv execve posix_spawn posix_spawnp", {ARG(COMMAND, 0, "path")}},
    {"os",
     "spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe",
     {ARG(COMMAND, 1, "file")}},
    {"os", "startfile", {ARG(COMMAND, 0, "filepath")}},
    {"os pty", "fork forkpty", BREAKS(SUBPROCESS), .fold = fold_own_pid},
    {"os", "kill killpg", {ARG(SIGNAL, 0), ARG(OPTION, 1)}},
    {"signal", "pidfd_send_signal", BREAKS(DESTRUCTIVE_CALL)},
    {"os",
     "chroot unshare setns setuid seteuid setreuid setresuid setgid setegid setregid setresgid "
     "setgroups initgroups",
     BREAKS(FORBIDDEN_SYSCALL)},

    /* Programs */
    {"subprocess", "Popen run call check_call check_output", {ARG(COMMAND, 0, "args")}},
    {"subprocess", "getoutput getstatusoutput", {ARG(COMMAND, 0, "cmd")}},
    {"subprocess", "_fork_exec", .same = "_posixsubprocess.fork_exec"},
    {"_posixsubprocess", "fork_exec", {ARG(COMMAND, 0)}},
    {"pty", "spawn", {ARG(COMMAND, 0, "argv")}},
    {"asyncio asyncio.subprocess", "create_subprocess_shell", {ARG(COMMAND, 0, "cmd")}},
    {"asyncio asyncio.subprocess", "create_subprocess_exec", {ARG(COMMAND_WORDS, 0, "program")}},
    {LOOP " *", "subprocess_shell", {ARG(COMMAND, 1, "cmd")}},
    {LOOP " *", "subprocess_exec", {ARG(COMMAND_WORDS, 1, "program")}},
    {"multiprocessing.util", "spawnv_passfds", {ARG(COMMAND, 0, "path")}},
    {"distutils.spawn", "spawn", {ARG(COMMAND, 0, "cmd")}},
    {"pipes.Template()", "open copy", BREAKS(SUBPROCESS)},
    {"pydoc", "pipepager pipe_pager tempfilepager tempfile_pager", {ARG(COMMAND, 1, "cmd")}},
    {"pydoc", "pager", BREAKS(SUBPROCESS)},
    {"mailcap", "findmatch", BREAKS(SUBPROCESS)},
    {"imaplib", "IMAP4_stream", {ARG(COMMAND, 0, "command")}},
    {"webbrowser webbrowser.get()", "open open_new open_new_tab", BREAKS(SUBPROCESS)},
    {"webbrowser", "main", BREAKS(SUBPROCESS)},
    {"webbrowser",
     "GenericBrowser BackgroundBrowser UnixBrowser Mozilla Chrome Chromium Opera Konqueror",
     .gives = "webbrowser.get()"},
    {"venv", "create", {ARG(WRITE, 0, "env_dir")}, .fold = venv_create},
    {"venv", "EnvBuilder", .fold = venv_builder, .flags = CALL_INHERITED},
    {"venv", "main", RUNS("pip")},
    {"venv.EnvBuilder()", "create ensure_directories", {ARG(WRITE, 0, "env_dir")}},
    {"venv.EnvBuilder() " CLEARING_BUILDER, "clear_directory", {ARG(WIPE, 0, "path")}},
    {CLEARING_BUILDER, "create ensure_directories", {ARG(WIPE, 0, "env_dir")}},
    {"venv.EnvBuilder() " CLEARING_BUILDER, "upgrade_dependencies", RUNS("pip")},
    {"virtualenv", "cli_run", RUNS("virtualenv")},
    {"ensurepip", "bootstrap _bootstrap _main", RUNS("pip")},
    {"pip pip._internal pip._internal.main pip._internal.cli.main", "main", RUNS("pip")},

    /* Workers */
    {CONTEXT,
     "Process",
     {ARG(CALLBACK, 1, "target"), ARG(OPTION, 3, "args")},
     BREAKS(WORKER_PROCESSES),
     .gives = "multiprocessing.process.BaseProcess()"},
    {CONTEXT, "Pool", BREAKS(WORKER_PROCESSES), .gives = "multiprocessing.pool.Pool()"},
    {CONTEXT, "Manager", BREAKS(WORKER_PROCESSES)},
    {"multiprocessing.context", "Process", .same = "multiprocessing.Process"},
    {"multiprocessing.pool", "Pool", BREAKS(WORKER_PROCESSES)},
    {"multiprocessing.dummy", "Pool", .gives = "multiprocessing.pool.ThreadPool()"},
    {"multiprocessing.dummy", "Process", .same = "threading.Thread"},
    {"multiprocessing", "current_process", .gives = "multiprocessing.process.BaseProcess()"},
    {"multiprocessing.process.BaseProcess() subprocess.Popen() psutil.own_process", "pid",
     .fold = fold_own_pid, .flags = CALL_CONSTANT},
    {"multiprocessing.shared_memory", "SharedMemory ShareableList", .fold = shared_block,
     .flags = CALL_INHERITED},
    {OWN_BLOCK, "name", .fold = own_block_name, .flags = CALL_CONSTANT},
    {OWN_BLOCK, "shm", .same = OWN_BLOCK},
    {OWN_BLOCK, "unlink", .flags = CALL_HARMLESS},
    {"import", "multiprocess billiard", .same = "multiprocessing"},
    {"concurrent.futures", "ProcessPoolExecutor", BREAKS(WORKER_PROCESSES)},
    {"concurrent.futures.process", "ProcessPoolExecutor",
     .same = "concurrent.futures.ProcessPoolExecutor"},
    {"concurrent.futures.thread", "ThreadPoolExecutor",
     .same = "concurrent.futures.ThreadPoolExecutor"},
    {EXECUTORS, "submit", {ARG(CALLBACK, 0)}},
    {EXECUTORS, "map", .same = "builtins.map"},
    {POOLS, "map imap imap_unordered", .same = "builtins.map"},
    {POOLS " itertools", "starmap starmap_async map_async", .fold = call_map},
    {POOLS, "apply apply_async", {ARG(CALLBACK, 0, "func"), ARG(OPTION, 1, "args")}},

    /* Calls made later */
    {"asyncio", "get_event_loop get_running_loop new_event_loop SelectorEventLoop", .gives = LOOP},
    {"asyncio", "to_thread", {ARG(CALLBACK, 0)}},
    {LOOP, "call_soon call_soon_threadsafe", {ARG(CALLBACK, 0, "callback")}},
    {LOOP,
     "call_later call_at add_reader add_writer add_signal_handler",
     {ARG(CALLBACK, 1, "callback")}},
    {LOOP " *", "run_in_executor", {ARG(CALLBACK, 1, "func")}},
    {"sched.scheduler()",
     "enter enterabs",
     {ARG(CALLBACK, 2, "action"), ARG(OPTION, 3, "argument")}},

    /* Text run as code */
    {"pdb", "run", {ARG(CODE, 0, "statement")}},
    {"pdb", "runeval", {ARG(CODE, 0, "expression")}},
    {"pdb.Pdb() bdb.Bdb() trace.Trace() cProfile.Profile() profile.Profile()",
     "run runctx",
     {ARG(CODE, 0, "cmd")}},
    {"cProfile profile", "run", {ARG(CODE, 0, "statement"), ARG(CREATE, 1, "filename")}},
    {"cProfile profile", "runctx", {ARG(CODE, 0, "statement"), ARG(CREATE, 3, "filename")}},
    {"pdb pdb.Pdb() cProfile.Profile() profile.Profile()", "runcall", {ARG(CALLBACK, 0)}},
    {"code", "InteractiveConsole", .gives = "code.InteractiveInterpreter()"},
    {"code.InteractiveInterpreter()", "runsource", {ARG(CODE, 0, "source")}},
    {"code.InteractiveInterpreter()", "runcode", {ARG(CODE, 0, "code")}},
    {"code.InteractiveInterpreter()", "push", {ARG(CODE, 0, "line")}},
    {"code code.InteractiveInterpreter()", "interact", BREAKS(DYNAMIC_CODE)},
    {"IPython", "embed start_ipython", BREAKS(DYNAMIC_CODE)},
    {"concurrent.interpreters.create()", "exec", {ARG(CODE, 0)}},

    /* Packages */
    {"psutil", "Process", .fold = process_by_id},
    {"psutil", "process_iter", .fold = all_processes},
    {"psutil", "Popen", .same = "subprocess.Popen"},
    {"psutil.Process()", "kill terminate send_signal suspend resume", BREAKS(DESTRUCTIVE_CALL)},
    {"psutil.Process() psutil.own_process", "parent", .gives = "psutil.Process()"},
    {"psutil.Process() psutil.own_process", "parents", .fold = all_processes},
    {"psutil.Process()", "children", .fold = all_processes},
    {"psutil.Process()", "environ", {ARG(READ, BY_KEYWORD, NULL, "/proc/PID/environ")}},
    {"psutil.own_process", "environ", .fold = environ_whole},
    {"pexpect", "spawn spawnu run runu", {ARG(COMMAND, 0, "command")}},
    {"pexpect.popen_spawn", "PopenSpawn", {ARG(COMMAND, 0, "cmd")}},
    {"pexpect.pxssh.pxssh()", "login", RUNS("ssh")},
    {"ptyprocess.PtyProcess ptyprocess.PtyProcessUnicode", "spawn", {ARG(COMMAND, 0, "argv")}},
    {"invoke invoke.Context()", "run sudo", {ARG(COMMAND, 0, "command")}},
    {"anyio trio trio.lowlevel", "run_process open_process", {ARG(COMMAND, 0, "command")}},
    {"git", "Repo Git", RUNS("git")},
    {"git.Repo", "init clone_from", RUNS("git")},
    {"git.cmd", "Git", .same = "git.Git"},
    {"git.repo", "Repo", .same = "git.Repo"},
    {"ffmpeg", "run run_async probe", RUNS("ffmpeg")},
    {"pytesseract", "image_to_string image_to_data image_to_boxes image_to_osd", RUNS("tesseract")},
    {"pdfkit", "from_url from_file from_string", RUNS("wkhtmltopdf")},
    {"pdf2image", "convert_from_path convert_from_bytes", RUNS("pdftoppm")},
    {"pypandoc", "convert_file convert_text", RUNS("pandoc")},
    {"graphviz graphviz.Graph() graphviz.Digraph() graphviz.Source()", "render pipe view",
     RUNS("dot")},
    {"matplotlib.animation", "FFMpegWriter FFMpegFileWriter", RUNS("ffmpeg")},
    {"matplotlib.animation", "ImageMagickWriter ImageMagickFileWriter", RUNS("convert")},
    {"numpy.f2py", "compile main", BREAKS(SUBPROCESS)},
    {"PIL.Image.Image() PIL.ImageShow", "show", BREAKS(SUBPROCESS)},
    {"PIL.ImageGrab", "grab grabclipboard", BREAKS(SUBPROCESS)},
    {"pyperclip pandas.io.clipboard", "copy paste", BREAKS(SUBPROCESS)},
    {"pandas.io.clipboard", "clipboard_get clipboard_set", BREAKS(SUBPROCESS)},
    {"selenium.webdriver undetected_chromedriver", "Chrome Firefox Edge Safari",
     BREAKS(SUBPROCESS)},
    {"playwright.sync_api playwright.async_api", "sync_playwright async_playwright",
     BREAKS(SUBPROCESS)},
    {"click typer", "launch edit echo_via_pager", BREAKS(SUBPROCESS)},
    {0},
};
