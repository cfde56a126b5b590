#include "app/explain.h"

#include "app/decide.h"

static bool load(Db *db, const char *id, Record *record, Error *error)
{
    return record_load(db, id, record, error) && decision_is_snippet(record, error) &&
           (!record_is_erased(record) ||
            error_set(error, "its code and findings were erased, so nothing is left to explain; "
                             "check the code again"));
}

bool explanation_open(Db *db, const char *id, const char *model, Explanation *explanation,
                      Error *error)
{
    if (!load(db, id, &explanation->record, error) ||
        !service_find(&explanation->arena, model, &explanation->service, error))
        return false;
    explanation->question = question_write(&explanation->arena, &explanation->record.receipt);
    return true;
}

bool explanation_ask(Db *db, Explanation *explanation, Error *error)
{
    AUTO_RECORD Record now = {0};
    return load(db, explanation->record.receipt.id, &now, error) &&
           advice_start(&explanation->advice, &explanation->service, &explanation->question, error);
}

ChatAnswer explanation_blocks(Explanation *explanation)
{
    const Advice *advice = &explanation->advice;
    if (advice->pid || advice->failure.message || explanation->question.excerpt)
        return (ChatAnswer){0};
    return answer_list(&explanation->arena, buf_bytes(&advice->text));
}

const AnswerBlock *explanation_replacement(const Explanation *explanation, const ChatAnswer *blocks)
{
    return question_replacement(blocks, question_language(&explanation->record.receipt));
}

void explanation_free(Explanation *explanation)
{
    advice_free(&explanation->advice);
    record_free(&explanation->record);
    arena_free(&explanation->arena);
}
