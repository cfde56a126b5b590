#include "tui/job.h"

#include "tui/term/terminal.h"

typedef struct {
    Console *console;
    JobWork *work;
    void *context;
} Order;

static bool work_off_screen(void *context, Buf *result, Error *error)
{
    const Order *order = context;
    terminal_disown();
    return order->work(order->console, order->context, result, error);
}

bool job_start(Job *job, Console *console, JobWork *work, void *context, Error *error)
{
    db_close(&console->db);
    return job_fork(job, work_off_screen, &(Order){console, work, context}, error);
}
