#include "engine/sandbox/notice.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#define NOTIF_SET_FLAGS SECCOMP_IOW(4, uint64_t) /* Linux 6.6 */
enum { SYNC_WAKE_UP = 1, ADD_AND_ANSWER = 1 << 1 /* Linux 5.14 */ };

Answer answer_return(int error)
{
    return (Answer){.kind = ANSWER_RETURN, .error = error};
}

Answer answer_result(int result)
{
    return answer_return(result < 0 ? errno : 0);
}

Answer answer_value(int64_t value)
{
    return (Answer){.kind = ANSWER_RETURN, .value = value};
}

Answer answer_continue(void)
{
    return (Answer){.kind = ANSWER_CONTINUE};
}

Answer answer_descriptor(int descriptor, bool close_on_exec)
{
    if (descriptor < 0)
        return answer_return(errno);
    return (Answer){ANSWER_DESCRIPTOR, .descriptor = descriptor, .close_on_exec = close_on_exec};
}

void notice_tune(int listener)
{
    (void)ioctl(listener, NOTIF_SET_FLAGS, SYNC_WAKE_UP);
}

bool notice_receive(int listener, Notice *notice)
{
    struct seccomp_notif request = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
        return false;
    *notice = (Notice){listener, request.id, (pid_t)request.pid, request.data};
    return true;
}

static int add(const Notice *notice, uint32_t how, int ours, int theirs, bool close_on_exec)
{
    struct seccomp_notif_addfd request = {notice->id, how, (uint32_t)ours, (uint32_t)theirs,
                                          close_on_exec ? O_CLOEXEC : 0};
    return TEMP_FAILURE_RETRY(ioctl(notice->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request));
}

int notice_add(const Notice *notice, int ours, bool close_on_exec)
{
    return add(notice, 0, ours, 0, close_on_exec);
}

void notice_answer(const Notice *notice, Answer answer)
{
    if (answer.kind == ANSWER_LATER)
        return;
    struct seccomp_notif_resp response = {
        .id = notice->id, .val = answer.value, .error = -answer.error};
    if (answer.kind == ANSWER_CONTINUE)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    if (answer.kind == ANSWER_DESCRIPTOR) {
        AUTO_CLOSE int ours = answer.descriptor;
        if (add(notice, ADD_AND_ANSWER, ours, 0, answer.close_on_exec) >= 0)
            return;
        response.val = errno == EINVAL ? notice_add(notice, ours, answer.close_on_exec) : -1;
        response.error = response.val < 0 ? -errno : 0;
    }
    /* This fails only if the caller no longer waits. */
    (void)TEMP_FAILURE_RETRY(ioctl(notice->listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
}

bool notice_replace(const Notice *notice, int theirs, int ours, bool close_on_exec)
{
    return add(notice, SECCOMP_ADDFD_FLAG_SETFD, ours, theirs, close_on_exec) >= 0;
}

bool notice_is_live(const Notice *notice)
{
    return TEMP_FAILURE_RETRY(ioctl(notice->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice->id)) ==
           0;
}

uint64_t notice_argument(const Notice *notice, unsigned position)
{
    return position ? notice->call.args[position - 1] : 0;
}

bool memory_read(pid_t thread, uint64_t address, void *out, size_t size)
{
    struct iovec here = {out, size};
    struct iovec there = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
    ssize_t got = process_vm_readv(thread, &here, 1, &there, 1, 0);
    if (got >= 0 && (size_t)got < size)
        errno = EFAULT;
    return got == (ssize_t)size;
}

bool memory_write_stopped(pid_t thread, uint64_t address, const void *data, size_t size)
{
    struct iovec here = {(void *)data, size};
    struct iovec there = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
    errno = EFAULT;
    return process_vm_writev(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

bool memory_write(const Notice *notice, uint64_t address, const void *data, size_t size)
{
    return notice_is_live(notice) && memory_write_stopped(notice->thread, address, data, size);
}

bool memory_read_text(pid_t thread, uint64_t address, size_t limit, Buf *out)
{
    /* Aligned pieces never straddle the end of a mapping. */
    enum { PIECE = 512 };
    for (size_t total = 0; total < limit;) {
        size_t size = PIECE - (address + total) % PIECE;
        size = size < limit - total ? size : limit - total;
        char *piece = buf_reserve(out, size);
        if (!memory_read(thread, address + total, piece, size))
            return false;
        size_t length = strnlen(piece, size);
        buf_resize(out, out->size + length);
        if (length < size)
            return true;
        total += size;
    }
    errno = ENAMETOOLONG;
    return false;
}
