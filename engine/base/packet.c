#include "engine/base/packet.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

bool packet_send(int channel, Bytes body, int fd, int flags)
{
    struct iovec part = {(void *)body.data, body.size};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        *header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &fd, sizeof fd);
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &message, flags | MSG_NOSIGNAL)) ==
           (ssize_t)body.size;
}

ssize_t packet_receive(int channel, void *body, size_t room, int *fd)
{
    struct iovec part = {body, room};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)];
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t got = TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC));
    if (got > 0 && CMSG_FIRSTHDR(&message))
        memcpy(fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof *fd);
    return got;
}

bool packet_receive_exactly(int connection, void *data, size_t size, int64_t deadline)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(connection, (char *)data + done, size - done, MSG_DONTWAIT);
        if (got == 0)
            errno = EPIPE;
        if (got <= 0 && (errno != EAGAIN || !fd_wait(connection, POLLIN, deadline)))
            return false;
        done += (size_t)MAX(got, 0);
    }
    return true;
}

void packet_hang_up(int connection)
{
    enum { LINGER_MS = 5000 };
    char dropped[16 * 1024];
    shutdown(connection, SHUT_WR);
    int64_t deadline = clock_ms() + LINGER_MS;
    while (fd_wait(connection, POLLIN, deadline) &&
           recv(connection, dropped, sizeof dropped, 0) > 0)
        continue;
}
