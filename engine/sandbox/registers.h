/* A stopped thread's registers, on each architecture. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/user.h>

typedef struct user_regs_struct Registers;

/* The kernel's own results for a call that a signal cut short. */
enum { RESTART_IF_ASKED = 512, RESTART_ALWAYS = 513 };

// clang-format off
#ifdef __x86_64__
#define ARGUMENT_PLACES(r) {&(r).rdi, &(r).rsi, &(r).rdx, &(r).r10, &(r).r8, &(r).r9}
#define RESULT(r) (r).rax
#define NEXT_STEP(r) (r).rip
#define SET_NUMBER(r, number) ((r).rax = (number), (r).orig_rax = -1ULL)
#define INTERRUPTED_CALL(thread, r) ((long)(r).rax == -RESTART_IF_ASKED ? (int)(r).orig_rax : -1)
#define START_AGAIN(r) ((r).rax = -RESTART_ALWAYS)
enum { CALL_STEP_SIZE = 2, TRACER_SEES_RESTARTS = true };
#else
#define ARGUMENT_PLACES(r) {(r).regs, (r).regs + 1, (r).regs + 2, (r).regs + 3, (r).regs + 4, (r).regs + 5}
#define RESULT(r) (r).regs[0]
#define NEXT_STEP(r) (r).pc
#define SET_NUMBER(r, number) ((r).regs[8] = (number))
#define INTERRUPTED_CALL(thread, r) registers_next_call(thread, &(r))
#define START_AGAIN(r) ((r).pc |= 1ULL << 56)
enum { CALL_STEP_SIZE = 4, TRACER_SEES_RESTARTS = false }; /* the kernel has decided by then */
// clang-format on

/* The kernel has put the thread back at its call, and fails that after all unless the address has
 * changed. START_AGAIN changes its top byte, which the processor drops on the way back. */
static inline int registers_next_call(pid_t thread, const Registers *registers)
{
    const unsigned call = 0xd4000001;
    unsigned step = (unsigned)ptrace(PTRACE_PEEKTEXT, thread, registers->pc, 0);
    return step == call ? (int)registers->regs[8] : -1;
}
#endif

static inline bool registers_get(pid_t thread, Registers *registers)
{
    struct iovec all = {registers, sizeof *registers};
    return ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &all) == 0 &&
           all.iov_len == sizeof *registers;
}

static inline bool registers_set(pid_t thread, Registers *registers)
{
#ifndef __x86_64__
    /* At a call's stop the kernel shows a note of its own in x7, which is not to be put back. */
    Registers now;
    if (registers_get(thread, &now))
        registers->regs[7] = now.regs[7];
#endif
    return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS,
                  &(struct iovec){registers, sizeof *registers}) == 0;
}
