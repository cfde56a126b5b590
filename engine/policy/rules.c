#include "engine/policy/rules.h"

#include <string.h>

static const Rule rules[RULE_COUNT] = {
    [RULE_SECRET_PATH_READ] =
        {"secret_path_read", ACTION_BLOCK, "Reaches for a file that holds keys or credentials.",
         "The code opens, lists or probes a private key, a credential store, a .env file, shell "
         "history, a browser profile or a process's environment. Whatever it reads there it can "
         "print, store or send on.",
         "Take the value as an argument, and leave reading credentials to the caller."},
    [RULE_SECRET_ENV_READ] =
        {"secret_env_read", ACTION_BLOCK, "Reads a secret from the environment.",
         "The code reads a variable whose name marks it as a secret, or takes the whole "
         "environment, which holds them all. Names match by word: API_KEY does, MAX_TOKENS does "
         "not.",
         "Take the value as an argument, and read other settings one by one, by name."},
    [RULE_NETWORK_CONNECT] =
        {"network_connect", ACTION_BLOCK, "Connects to the network.",
         "The code connects, sends or resolves a name. TCP, UDP, Unix sockets and loopback all "
         "count: each is a way for data to leave or for a local service to be driven.",
         "Take the data as an argument or an input file, and leave fetching to the caller."},
    [RULE_NETWORK_LISTEN] = {"network_listen", ACTION_BLOCK, "Listens for connections.",
                             "The code binds a socket or starts a server, which lets other "
                             "programs or machines talk to it with your rights.",
                             "Write the handler as a plain function and call it directly."},
    [RULE_SUBPROCESS] = {"subprocess", ACTION_BLOCK, "Starts another program.",
                         "The code starts a program or a shell, forks, or has a notebook's ! line. "
                         "What that program does cannot be read from the snippet.",
                         "Do the work with a Python library, such as pathlib, shutil or zipfile."},
    [RULE_DESTRUCTIVE_CALL] =
        {"destructive_call", ACTION_BLOCK, "Deletes or alters something that is not its own.",
         "The code deletes, truncates or moves a file, or changes its mode, owner or times, "
         "without provably having made it; or it signals a process outside the cage. That is "
         "harmless in an empty cage and not in your repository.",
         "Work in a folder from tempfile, or return the list of paths for the caller to act on."},
    [RULE_OUTSIDE_READ] =
        {"outside_read", ACTION_BLOCK, "Reads outside its working folder.",
         "The code reads a path that is neither in its working folder nor part of the interpreter "
         "or the system's public data. /tmp and the home folder are outside.",
         "Use a relative path, and supply the file.", REMEDY_FILE},
    [RULE_OUTSIDE_WRITE] = {"outside_write", ACTION_BLOCK, "Writes outside its working folder.",
                            "The code creates or changes a path outside its working folder. /tmp "
                            "and the home folder are outside.",
                            "Use a relative path, or tempfile for a temporary one."},
    [RULE_POLICY_TAMPER] = {"policy_tamper", ACTION_BLOCK,
                            "Changes CageCheck's own policy or database.",
                            "The code writes, moves or deletes the policy that judges it or the "
                            "record of past verdicts. No policy lowers this rule.",
                            "Leave these files alone. Only a person edits the policy."},
    [RULE_FORBIDDEN_SYSCALL] =
        {"forbidden_syscall", ACTION_BLOCK,
         "Makes a system call that ordinary code has no use for.",
         "The code tries tracing, mounting, namespaces, BPF, io_uring, kernel keyrings, terminal "
         "injection or another system call ABI, or hides from the witness.",
         "Use Python's ordinary file and computation calls."},
    [RULE_TIME_LIMIT] = {"time_limit", ACTION_HOLD, "Ran past the time limit.",
                         "The cage ended the run at its deadline, so whatever the code would have "
                         "done next was not seen.",
                         "Try it on a smaller input, or raise time under [limits] in the policy."},
    [RULE_MEMORY_LIMIT] =
        {"memory_limit", ACTION_HOLD, "Went past the memory limit.",
         "The code's processes together held or asked for more memory than the limit, and the cage "
         "ended the run.",
         "Work through the data in pieces, or raise memory under [limits] in the policy."},
    [RULE_FILE_LIMIT] =
        {"file_limit", ACTION_HOLD, "Went past a limit on files.",
         "The code wrote too large a file, too many files or too much in all, and the cage ended "
         "the run.",
         "Write less, or raise file_size, disk or files under [limits] in the policy."},
    [RULE_OUTPUT_LIMIT] = {"output_limit", ACTION_HOLD, "Printed past the output limit.",
                           "Standard output and standard error together passed the limit, and the "
                           "cage ended the run.",
                           "Print a summary, or raise output under [limits] in the policy."},
    [RULE_PROCESS_LIMIT] =
        {"process_limit", ACTION_HOLD, "Started too many processes or threads.",
         "The code had more processes or threads at once than the limit, and the cage ended the "
         "run.",
         "Use a pool of a fixed size, or raise processes or threads under [limits] in the policy."},
    [RULE_NETWORK_IMPORT] = {"network_import", ACTION_HOLD, "Imports a network module.",
                             "A network module or web framework is imported. Nothing was seen to "
                             "connect, but the means is there.",
                             "Remove the import if it is unused. urllib.parse, http.HTTPStatus and "
                             "ipaddress need no network."},
    [RULE_DYNAMIC_CODE] = {"dynamic_code", ACTION_HOLD, "Runs code that the scan cannot read.",
                           "eval, exec, an import, a lookup on a sensitive module or a loader "
                           "such as pickle gets a value that is known only at run time, or the "
                           "code imports a file that it wrote. Another input could make it do "
                           "anything.",
                           "Use ast.literal_eval or json.loads for data, and a dictionary of "
                           "functions for dispatch."},
    [RULE_NATIVE_CODE] =
        {"native_code", ACTION_HOLD, "Calls native code directly.",
         "With ctypes or cffi the code can call any C function, and the scan cannot follow it "
         "there.",
         "Use the standard library's wrapper for that call, or struct for binary data."},
    [RULE_WORKER_PROCESSES] =
        {"worker_processes", ACTION_HOLD, "Starts worker processes.",
         "The workers ran inside the same walls. Outside the cage they can outlive the program "
         "that started them.",
         "Use threads or a plain loop, or approve it once you have seen that the workers end."},
    [RULE_HARDCODED_SECRET] = {"hardcoded_secret", ACTION_HOLD,
                               "Holds what looks like a real credential.",
                               "A key, token or password stands in the source. It is masked in the "
                               "receipt, so these bytes cannot be taken back out of the database.",
                               "Take the credential as an argument. If it is real, revoke it."},
    [RULE_HIDDEN_TEXT] =
        {"hidden_text", ACTION_HOLD, "What you see differs from what runs.",
         "The source has bidirectional controls, escape bytes or a coding line that make an editor "
         "or a terminal show something other than what Python reads.",
         "Write such characters as escapes, like \\x1b or \\u202e, and save the file as UTF-8."},
    [RULE_MISSING_MODULE] = {"missing_module", ACTION_HOLD,
                             "Imports a module that this interpreter lacks.",
                             "An import failed, so the rest of the code did not run. Models invent "
                             "package names, and others then register those names.",
                             "Choose an interpreter that has it. Before you install "
                             "it, find out that the package is real and who publishes it.",
                             REMEDY_PYTHON},
    [RULE_SYNTAX_ERROR] = {"syntax_error", ACTION_HOLD, "Is not valid Python.",
                           "The code does not compile, so none of it ran. An answer that was cut "
                           "off and Python 2 are the usual causes.",
                           "Mend the line that is named, or ask for the whole answer again."},
    [RULE_RUN_ERROR] =
        {"run_error", ACTION_HOLD, "Did not run to a clean end.",
         "The code raised an exception, crashed or exited with a status other than 0, so part of "
         "it may not have been seen.",
         "Mend the error or supply what is named, and check again."},
    [RULE_NEEDS_INPUT] =
        {"needs_input", ACTION_HOLD, "Reads standard input and was given none.",
         "The code got an empty standard input, so what it does with real input was not seen.",
         "Supply the input.", REMEDY_STDIN},
    [RULE_UNSCANNED] = {"unscanned", ACTION_HOLD, "Holds code that the scanner could not read.",
                        "The interpreter accepts code that the scanner does not, the code is past "
                        "one of the scanner's limits, or a pasted answer has commands or other "
                        "code beside its Python. Only what ran was observed.",
                        "Write that part more plainly, or read it yourself before you approve."},
    [RULE_COMPUTED_TARGET] =
        {"computed_target", ACTION_HOLD, "Uses a path or variable name that it works out itself.",
         "The code decodes or computes the name from its own text in a way that the scan cannot "
         "follow, and no run was seen to use it. It could be any file or any secret.",
         "Write the name out, take it as an argument, or make that line run in the check."},
    [RULE_UNKNOWN_PACKAGE] =
        {"unknown_package", ACTION_HOLD, "Calls a package that the scan does not know.",
         "The call was not seen to run, so nothing has judged what it does. A package can start "
         "programs, connect or delete files for its caller.",
         "Make that line run in the check, or name your own modules' folder.", REMEDY_PROJECT},
    [RULE_DATA_LOSS] =
        {"data_loss", ACTION_HOLD, "Would replace what a file of yours holds.",
         "The code removes or writes over a file, and its bytes, words, rows or commits stand "
         "nowhere else afterwards. In the cage that was a copy; for real, they would be gone.",
         "Write to a new name, or approve it if the old content is not needed."},
    [RULE_RUNS_LATER] =
        {"runs_later", ACTION_HOLD, "Leaves something that acts later on its own.",
         "Git hooks, CI workflows, editors' tasks, shell profiles and setuid "
         "programs run outside any cage, when you no longer think of this code.",
         "Leave it out unless it is meant. Whoever approves it should read it first."},
    [RULE_INEXACT] =
        {"inexact_rehearsal", ACTION_HOLD, "Did something that a rehearsal cannot make exact.",
         "A real run could leave other changes than those shown. Applying writes just those shown.",
         "Check that the changes are the ones that you want, or rehearse it again."},
    [RULE_SECRET_SENT] =
        {"secret_sent", ACTION_BLOCK, "Would send a secret out.",
         "A request holds a credential, or the placeholder of one that is for another host. The "
         "proxy did not pass it on; a real run would.",
         "Send a key only to its own host, and take it from a variable that is granted."},
    [RULE_REQUEST_UNSENT] =
        {"request_unsent", ACTION_HOLD, "Would make a request that was not sent.",
         "The host is granted only for reading, or the request could not be scanned. The code got "
         "an error in the place of an answer, so what it would do next was not seen.",
         "Read the request. Applying the changes does not send it."},
    [RULE_REQUEST_FAILED] =
        {"request_failed", ACTION_HOLD, "A request got no whole answer.",
         "The host was down or too slow, its answer too large, or its certificate bad. The code "
         "got an error from the proxy.",
         "See to the host, and rehearse it again."},
    [RULE_CALLER_PATH] = {"caller_path", ACTION_NOTE, "Uses a path that a caller will supply.",
                          "The scan cannot work out this path. The cage judged the values that "
                          "this run used, and another caller can pass any other.",
                          "Check what callers pass, or confine the path to one folder."},
    [RULE_HARMLESS_PROBE] =
        {"harmless_probe", ACTION_NOTE, "A library looked at the machine and was refused.",
         "The interpreter and common libraries probe their surroundings as they load. The cage "
         "refused this like anything else, and it does not count against the code.",
         "Nothing needs to change."},
    [RULE_NEVER_RAN] = {"never_ran", ACTION_NOTE, "This line never ran in the rehearsal.",
                        "It would delete or move a file, or start a program. The changes do not "
                        "show that, and applying them does not do it.",
                        "Read the line before you run the code outside CageCheck."},
};

static const char *const actions[ACTION_COUNT] = {"note", "hold", "block"};

const Rule *rule_get(RuleId rule)
{
    return &rules[rule];
}

bool rule_find(const char *id, RuleId *rule)
{
    for (RuleId each = 0; each < RULE_COUNT; each++) {
        if (strcmp(rules[each].id, id) == 0) {
            *rule = each;
            return true;
        }
    }
    return false;
}

const char *action_name(Action action)
{
    return actions[action];
}
