#include "engine/base/file.h"
#include "engine/base/process.h"
#include "tests/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

static int status_of(const char *const *argv, const char *expected_output)
{
    AUTO_BUF Buf output = {0};
    AUTO_ERROR Error error = {0};
    int status = -1;
    assert_true(process_run(argv, &output, 1000, &status, &error));
    assert_string_equal(buf_text(&output), expected_output);
    return status;
}

TEST(arguments_reach_the_program_as_they_are)
{
    assert_int_equal(status_of(ARGV("printf", "%s|", "$HOME *", "a;b", ""), "$HOME *|a;b||"), 0);
}

TEST(input_is_empty_and_only_standard_output_is_collected)
{
    int status = status_of(ARGV("sh", "-c", "cat; echo out; echo err >&2; exit 7"), "out\n");
    assert_int_equal(status, W_EXITCODE(7, 0));
}

TEST(a_program_can_run_without_its_output_being_collected)
{
    AUTO_ERROR Error error = {0};
    int status = -1;
    assert_true(process_run(ARGV("false"), NULL, 0, &status, &error));
    assert_int_equal(status, W_EXITCODE(1, 0));
}

TEST(a_signal_that_the_caller_ignores_still_ends_the_program)
{
    signal(SIGTERM, SIG_IGN);
    int status = status_of(ARGV("sh", "-c", "kill -TERM $$; echo alive"), "");
    signal(SIGTERM, SIG_DFL);
    assert_int_equal(status, W_EXITCODE(0, SIGTERM));
}

TEST(a_missing_program_is_named)
{
    AUTO_BUF Buf output = {0};
    AUTO_ERROR Error error = {0};
    int status;
    assert_false(process_run(ARGV("/no/such/program"), &output, 10, &status, &error));
    assert_string_equal(error.message, "cannot start /no/such/program: No such file or directory");
}

TEST(a_program_that_prints_too_much_is_ended_and_reaped)
{
    AUTO_BUF Buf output = {0};
    AUTO_ERROR Error error = {0};
    int status = 0;
    assert_false(
        process_run(ARGV("sh", "-c", "echo too long; exec sleep 5"), &output, 4, &status, &error));
    assert_int_equal(status, W_EXITCODE(0, SIGKILL));
    assert_non_null(strstr(error.message, "cannot read the output of sh"));
    assert_int_equal(waitpid(-1, &status, WNOHANG), -1);
}

TEST(descriptors_can_change_places_on_the_way_to_the_program)
{
    AUTO_CLOSE int text = fd_in_memory(bytes_of(""));
    int kept = dup(STDIN_FILENO), status = -1;
    assert_int_equal(dup2(text, STDIN_FILENO), STDIN_FILENO);
    pid_t pid = process_start(
        &(Launch){ARGV("sh", "-c", "cat; echo there"), LAUNCH_FDS(LAUNCH_NOTHING, STDIN_FILENO)});
    dup2(kept, STDIN_FILENO);
    close(kept);
    assert_true(process_wait(pid, &status));
    assert_int_equal(status, 0);
    char written[sizeof "there\n"] = {0};
    assert_int_equal(pread(text, written, sizeof written, 0), strlen("there\n"));
    assert_string_equal(written, "there\n");
}

TEST(a_file_that_is_no_program_is_not_handed_to_a_shell)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_CLOSE int script = fd_in_memory(bytes_of("exit 0\n"));
    AUTO_CLOSE int readable = open(fd_path(&arena, script), O_RDONLY);
    fd_close(&script);
    assert_int_equal(process_start(&(Launch){ARGV(fd_path(&arena, readable))}), -1);
    assert_int_equal(errno, ENOEXEC);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(a_program_gets_its_input_and_its_complaints_are_kept)
{
    AUTO_BUF Buf out = {0};
    AUTO_BUF Buf said = {0};
    AUTO_ERROR Error error = {0};
    ProcessTalk talk = {bytes_of("given"), 100, 60, &out, &said};
    assert_true(process_ask((Launch){ARGV("/bin/sh", "-c", "cat; echo $WORD >&2"), ARGV("WORD=no")},
                            &talk, &error));
    assert_string_equal(buf_text(&out), "given");
    assert_string_equal(buf_text(&said), "no\n");
}

TEST(a_deadline_ends_the_program_but_does_not_wait_for_what_it_left_behind)
{
    AUTO_BUF Buf out = {0};
    AUTO_ERROR Error error = {0};
    ProcessTalk talk = {.limit = 100, .seconds = 60, .out = &out};
    assert_true(process_ask((Launch){ARGV("sh", "-c", "sleep 600 & echo $!")}, &talk, &error));
    pid_t left = (pid_t)strtol(buf_text(&out), NULL, 10);
    assert_true(left > 1 && kill(left, SIGKILL) == 0);
    talk.seconds = 1;
    assert_false(process_ask((Launch){ARGV("sh", "-c", "exec sleep 600 >&-"), .apart = true}, &talk,
                             &error));
    assert_int_equal(errno, ETIMEDOUT);
    assert_int_equal(talk.status, W_EXITCODE(0, SIGKILL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_reach_the_program_as_they_are),
        cmocka_unit_test(input_is_empty_and_only_standard_output_is_collected),
        cmocka_unit_test(a_program_can_run_without_its_output_being_collected),
        cmocka_unit_test(a_signal_that_the_caller_ignores_still_ends_the_program),
        cmocka_unit_test(a_missing_program_is_named),
        cmocka_unit_test(descriptors_can_change_places_on_the_way_to_the_program),
        cmocka_unit_test(a_file_that_is_no_program_is_not_handed_to_a_shell),
        cmocka_unit_test(a_program_gets_its_input_and_its_complaints_are_kept),
        cmocka_unit_test(a_deadline_ends_the_program_but_does_not_wait_for_what_it_left_behind),
        cmocka_unit_test(a_program_that_prints_too_much_is_ended_and_reaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
