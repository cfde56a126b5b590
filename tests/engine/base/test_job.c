#include "tests/unit.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/job.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 20000, LARGE = 3 * 1000 * 1000 };

static bool run(JobBody *work, Buf *result, Error *error)
{
    Job job = {0};
    assert_true(job_start(&job, SIGTERM, work, NULL, error));
    assert_true(job_wait(&job, clock_ms() + PATIENCE_MS));
    return job_finish(&job, result, error);
}

static bool give_much(void *context, Buf *result, Error *error)
{
    (void)context, (void)error;
    job_report("not a part of the result");
    for (int at = 0; at < LARGE; at++)
        buf_add_char(result, (char)(at % 251));
    return true;
}

TEST(a_result_comes_whole_and_apart_from_the_progress)
{
    AUTO_BUF Buf result = {0}, expected = {0};
    AUTO_ERROR Error error = {0};
    assert_true(run(give_much, &result, &error));
    give_much(NULL, &expected, &error);
    assert_true(bytes_equal(buf_bytes(&result), buf_bytes(&expected)));
}

static bool fail_with_remedy(void *context, Buf *result, Error *error)
{
    (void)context;
    buf_add_text(result, "half");
    return error_advise(error, REMEDY_PYTHON, "name another");
}

TEST(an_error_keeps_its_remedy)
{
    AUTO_BUF Buf result = {0};
    AUTO_ERROR Error error = {0};
    assert_false(run(fail_with_remedy, &result, &error));
    assert_string_equal(error.message, "name another");
    assert_int_equal(error.remedy, REMEDY_PYTHON);
    assert_int_equal(result.size, 0);
}

static bool leave_unanswered(void *context, Buf *result, Error *error)
{
    (void)context, (void)result, (void)error;
    _exit(0);
}

TEST(an_exit_without_an_answer_is_no_success)
{
    AUTO_BUF Buf result = {0};
    AUTO_ERROR Error error = {0};
    assert_false(run(leave_unanswered, &result, &error));
    assert_non_null(strstr(error.message, "no answer"));
}

typedef struct {
    bool defers, lingers, cleaned, went_on;
} Shared;

static bool work_until_stopped(void *context, Buf *result, Error *error)
{
    (void)result, (void)error;
    volatile Shared *shared = context;
    if (shared->defers)
        job_defer_stop();
    job_report("waiting");
    while (!job_must_stop() || shared->lingers)
        usleep(1000);
    job_report("to a caller that has stopped listening");
    shared->cleaned = true;
    job_allow_stop();
    shared->went_on = true;
    return true;
}

static Shared stop_work(Shared how)
{
    AUTO_ERROR Error error = {0};
    Shared *shared = mmap(NULL, sizeof how, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    *shared = how;
    Job job = {0};
    assert_true(job_start(&job, SIGTERM, work_until_stopped, shared, &error));
    assert_true(fd_wait(job.fd, POLLIN, clock_ms() + PATIENCE_MS));
    assert_false(job_read(&job));
    assert_string_equal(buf_text(&job.progress), "waiting");
    pid_t pid = job.pid;
    job_stop(&job);
    assert_false(job_is_running(&job));
    if (how.lingers)
        assert_true(job_reap_stopped() >= 0);
    job_cancel(&job);
    assert_true(waitpid(pid, NULL, WNOHANG) < 0 && errno == ECHILD);
    how = *shared;
    munmap(shared, sizeof how);
    return how;
}

TEST(stopped_work_cleans_up_and_goes_no_further)
{
    Shared after = stop_work((Shared){.defers = true});
    assert_true(after.cleaned && !after.went_on);
}

TEST(work_with_nothing_to_clean_up_ends_at_once)
{
    assert_false(stop_work((Shared){0}).cleaned);
}

TEST(work_that_lingers_is_not_waited_for_and_is_killed)
{
    assert_false(stop_work((Shared){.defers = true, .lingers = true}).cleaned);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_comes_whole_and_apart_from_the_progress),
        cmocka_unit_test(an_error_keeps_its_remedy),
        cmocka_unit_test(an_exit_without_an_answer_is_no_success),
        cmocka_unit_test(stopped_work_cleans_up_and_goes_no_further),
        cmocka_unit_test(work_with_nothing_to_clean_up_ends_at_once),
        cmocka_unit_test(work_that_lingers_is_not_waited_for_and_is_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
