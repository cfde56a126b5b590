#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/sandbox/reader.h"
#include "tests/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    const char *granted, *closed, *own;
    int inherited;
} Decoys;

static bool attempt(void *context, Buf *result, Error *error)
{
    (void)error;
    const Decoys *decoys = context;
    bool kept = fcntl(decoys->inherited, F_GETFD) >= 0;
    buf_printf(result, "kept %d read %d own %d other %d write %d mode %d socket %d memory %d", kept,
               open(decoys->granted, O_RDONLY) >= 0, creat(decoys->own, 0600) >= 0,
               open(decoys->closed, O_RDONLY) >= 0, open(decoys->granted, O_WRONLY) >= 0,
               chmod(decoys->granted, 0600) == 0, socket(AF_INET, SOCK_STREAM, 0) >= 0,
               mmap(NULL, 3UL << 29, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                    0) != MAP_FAILED);
    return true;
}

static bool linger(void *context, Buf *result, Error *error)
{
    (void)context, (void)result, (void)error;
    return pause();
}

TEST(it_reads_only_what_is_granted_and_only_for_so_long)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf result = {0};
    AUTO_READER Reader reader = {0};
    char folder[] = "/tmp/cagecheck-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_true(reader_open(&arena, &reader, &(Policy){0}, &error));
    Decoys decoys = {path_join(&arena, folder, "granted"), path_join(&arena, folder, "closed"),
                     path_join(&arena, reader.scratch.temp, "own")};
    assert_true(file_create(decoys.granted, bytes_of("a"), 0600, &error));
    AUTO_CLOSE int closed = decoys.inherited = creat(decoys.closed, 0600);
    reader_grant(&reader, decoys.granted);
    bool answered = reader_call(&reader, attempt, &decoys, 30, &result, &error);
    assert_true(subtree_erase(folder) && answered && closed >= 0);
    assert_string_equal(result.data,
                        "kept 0 read 1 own 1 other 0 write 0 mode 0 socket 0 memory 0");
    assert_false(reader_call(&reader, linger, NULL, 0, &result, &error));
    assert_int_equal(errno, ETIMEDOUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_reads_only_what_is_granted_and_only_for_so_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
