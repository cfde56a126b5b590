/* Compiles the system call tables with libseccomp, at build time, and prints them as C: the BPF
 * programs, and which watched row each call number has. Usage: mkfilter [ARCHITECTURE] */
#include "engine/sandbox/command_calls.h"

#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Negative where the architecture lacks the call. A name that no architecture has is a typo. */
static int number_on(uint32_t architecture, const char *name)
{
    int number = seccomp_syscall_resolve_name_arch(architecture, name);
    if (number == __NR_SCMP_ERROR)
        errx(1, "libseccomp knows no system call named %s", name);
    return number;
}

static struct scmp_arg_cmp comparison(Condition condition)
{
    if (condition.test == TEST_EQUAL)
        return SCMP_CMP(condition.index, SCMP_CMP_EQ, condition.value);
    if (condition.test == TEST_DIFFERS)
        return SCMP_CMP(condition.index, SCMP_CMP_NE, condition.value);
    if (condition.test == TEST_ABOVE)
        return SCMP_CMP(condition.index, SCMP_CMP_GT, condition.value);
    if (condition.test == TEST_PART_IS)
        return SCMP_CMP(condition.index, SCMP_CMP_MASKED_EQ, condition.mask, condition.value);
    return SCMP_CMP(condition.index, SCMP_CMP_MASKED_EQ, condition.value,
                    condition.test == TEST_BITS_SET ? condition.value : 0);
}

static void add_rule(scmp_filter_ctx filter, uint32_t architecture, const FilterRule *rule,
                     uint32_t action)
{
    struct scmp_arg_cmp tests[2];
    unsigned count = 0;
    for (; count < 2 && rule->conditions[count].test != TEST_NONE; count++)
        tests[count] = comparison(rule->conditions[count]);

    char *names = strdup(rule->names), *rest = names;
    for (const char *name; (name = strsep(&rest, " "));)
        if (number_on(architecture, name) >= 0 &&
            seccomp_rule_add_array(filter, action, seccomp_syscall_resolve_name(name), count,
                                   tests))
            errx(1, "libseccomp refuses the rule for %s", name);
    free(names);
}

static scmp_filter_ctx start_filter(uint32_t architecture, uint32_t usually, uint32_t if_foreign)
{
    enum { BINARY_TREE = 2 };
    scmp_filter_ctx filter = seccomp_init(usually);
    if (!filter || seccomp_arch_remove(filter, SCMP_ARCH_NATIVE) ||
        seccomp_arch_add(filter, architecture) ||
        seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, if_foreign) ||
        seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE))
        errx(1, "cannot set up libseccomp");
    return filter;
}

/* Ends the array that the caller began, and the filter. */
static void print_steps(scmp_filter_ctx filter)
{
    FILE *program = fdopen(memfd_create("filter", 0), "w+");
    if (!program || seccomp_export_bpf(filter, fileno(program)) || fseek(program, 0, SEEK_SET))
        errx(1, "cannot export the filter");
    for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
        printf("    {0x%x, %u, %u, 0x%x},\n", step.code, step.jt, step.jf, step.k);
    puts("};");
    fclose(program);
    seccomp_release(filter);
}

/* libseccomp cannot speak of calls that it does not know, so steps for those go first. */
static void print_by_number(unsigned test, int number, uint32_t action)
{
    printf("    {0x%x, 0, 0, 0x%zx},\n    {0x%x, 0, 1, 0x%x},\n    {0x%x, 0, 0, 0x%x},\n",
           BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), BPF_JMP | test | BPF_K,
           number, BPF_RET | BPF_K, action);
}

static void print_check_program(uint32_t architecture, unsigned variant)
{
    scmp_filter_ctx filter = start_filter(architecture, SCMP_ACT_NOTIFY, SCMP_ACT_NOTIFY);
    for (const FilterRule *rule = syscalls_filtered; rule->names; rule++)
        add_rule(filter, architecture, rule,
                 rule->answered ? SCMP_ACT_ERRNO((unsigned)rule->error) : SCMP_ACT_ALLOW);
    for (const FilterRule *rule = syscalls_trapped; variant == FILTER_NESTED_CHECK && rule->names;
         rule++)
        add_rule(filter, architecture, rule, SCMP_ACT_TRAP);
    printf("static const struct sock_filter filter_%u[] = {\n", variant);
    for (const WatchedCall *call = syscalls_watched; variant == FILTER_NESTED_CHECK && call->name;
         call++) {
        if (call->kind == CALL_FORBIDDEN && call->number)
            print_by_number(BPF_JEQ, call->number, SCMP_ACT_TRAP);
        else if (call->kind == CALL_FORBIDDEN)
            add_rule(filter, architecture, &(FilterRule){call->name}, SCMP_ACT_TRAP);
    }
    print_steps(filter);
}

static void print_command_program(uint32_t architecture, unsigned variant)
{
    bool witnessed = !(variant & COMMAND_UNWITNESSED);
    uint32_t unknown = witnessed ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(ENOSYS);
    scmp_filter_ctx filter = start_filter(architecture, SCMP_ACT_ALLOW, unknown);
    for (const CommandRule *each = command_calls; each->rule.names; each++) {
        const FilterRule *rule = &each->rule;
        bool stops = witnessed && !rule->answered;
        if (!(each->only_for & ~variant) && !(each->not_for & variant) &&
            (stops || rule->answered || rule->error))
            add_rule(filter, architecture, rule,
                     stops ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO((unsigned)rule->error));
    }
    printf("static const struct sock_filter filter_%u[] = {\n", variant);
    print_by_number(BPF_JGT, COMMAND_LAST_PLAIN_CALL, unknown);
    print_steps(filter);
}

static bool is_used(unsigned variant)
{
    return variant < COMMAND_ENCLOSED || variant == FILTER_AGENT || variant >= FILTER_REHEARSAL;
}

static void print_rows(uint32_t architecture)
{
    puts("static const unsigned short filter_rows[] = {");
    for (int row = 0; syscalls_watched[row].name; row++) {
        const WatchedCall *call = &syscalls_watched[row];
        int number = call->number ? call->number : number_on(architecture, call->name);
        if (number >= 0)
            printf("    [%d] = %d, /* %s */\n", number, row + 1, call->name);
    }
    puts("};");
}

int main(int argc, char **argv)
{
    /* What the kernel can do is asked when the cage is built, not on the machine that compiles. */
    enum { API_WITH_NOTIFY = 6 };
    seccomp_api_set(API_WITH_NOTIFY);
    uint32_t architecture = argc > 1 ? seccomp_arch_resolve_name(argv[1]) : seccomp_arch_native();
    if (architecture != SCMP_ARCH_X86_64 && architecture != SCMP_ARCH_AARCH64)
        errx(1, "the system call table is written for x86_64 and aarch64 only");
    printf("#define FILTER_ARCHITECTURE 0x%xU\n/* a check: filter_%d, and nested filter_%d */\n",
           architecture, FILTER_CHECK, FILTER_NESTED_CHECK);
    for (unsigned variant = 0; variant < FILTER_COUNT; variant++)
        if (is_used(variant))
            (variant < FILTER_CHECK ? print_command_program : print_check_program)(architecture,
                                                                                   variant);
    puts("static const struct sock_fprog filter_programs[] = {");
    for (unsigned variant = 0; variant < FILTER_COUNT; variant++)
        if (is_used(variant))
            printf("    [%u] = {ARRAY_LEN(filter_%u), (struct sock_filter *)filter_%u},\n", variant,
                   variant, variant);
    puts("};");
    print_rows(architecture);
    return fflush(stdout) != 0;
}
