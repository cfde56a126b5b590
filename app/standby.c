#include "app/standby.h"

#include "app/record.h"
#include "engine/base/job.h"
#include "engine/base/stamp.h"
#include "engine/check/cage/cage.h"

enum { MOST_CAGES = 4 }; /* should something keep killing them */

/* A fault is left for the check to meet, and to tell. */
static int start_cage(Standby *standby, const CheckRequest *expected)
{
    static const Inputs none;
    AUTO_ERROR Error error = {0};
    Arena *arena = &standby->arena;
    const Policy *policy = expected->policy;
    Project *project = expected->project ? &standby->project : NULL;
    standby->cage = (CageRequest){NULL, &none, &standby->python, policy, .project = project};
    bool found =
        (!project || (project_open(arena, policy, &none, expected->project, project, &error) &&
                      project_survey(arena, project, &error))) &&
        interpreter_find(arena, expected->python, policy->places.home, standby->project.root,
                         &standby->python, &error);
    return found ? cage_start_ahead(&standby->cage) : -1;
}

/* A new process is slow the first time that it scans, masks and looks for decisions: it has tables
 * to fill, statements to compile and pages to fetch. */
static void warm_up(Standby *standby, const Policy *policy)
{
    AUTO_ERROR Error error = {0};
    AUTO_RECORD Record record = {0};
    CheckRequest request = {"snippet", "", bytes_of("import os\nprint(len(os.sep))\n"), policy};
    if (!check_scan(&request, &record.receipt, &error) || !standby->db)
        return;
    record.receipt.id = record.receipt.sha256 = "";
    (void)approval_review(standby->db, &record, (ApprovalPlace){policy}, &error);
}

bool standby_wait(Standby *standby, const CheckRequest *expected, Error *error)
{
    int cage = expected ? start_cage(standby, expected) : -1;
    AUTO_ERROR Error unopened = {0};
    const char *database = places_find(&standby->arena).database;
    FileStamp opened = stamp_take(database);
    if (opened.size)
        standby->db = db_open(database, DB_WRITE, &unopened);
    if (expected)
        warm_up(standby, expected->policy);
    for (int cages = 1; !job_receive(&standby->order, cage); cages++) {
        cage_discard_ahead();
        if (cage < 0)
            return error_set(error, "no check was asked for");
        cage = cages < MOST_CAGES ? start_cage(standby, expected) : -1;
    }
    if (!stamp_holds(opened, database))
        db_close(&standby->db);
    return true;
}

void standby_free(Standby *standby)
{
    cage_discard_ahead();
    db_close(&standby->db);
    buf_free(&standby->order);
    arena_free(&standby->arena);
}
