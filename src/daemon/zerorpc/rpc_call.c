#include "daemon/zerorpc/rpc_call.h"

/* What upstream's server raises in the same case. */
static const char *exception_name(enum error_cause cause)
{
    switch (cause) {
    case ERR_NOT_FOUND:
        return "NameError";
    case ERR_BAD_OPTION:
        return "TypeError";
    case ERR_UNKNOWN_MODEL:
        return "AttributeError";
    case ERR_UNKNOWN_CHARACTER:
        return "KeyError";
    default:
        return error_http_status(cause) < 500 ? "ValueError" : "RuntimeError";
    }
}

void call_refuse(struct rpc_call *call)
{
    const struct error *failure = &call->report.failure;
    event_refuse(&call->event, exception_name(failure->cause), failure->text, &call->reply);
    call->done(call);
}

void call_free(struct rpc_call *call)
{
    batch_free(&call->batch);
    event_free(&call->event);
    buffer_free(&call->reply);
    pool_free(&call->pool);
    setup_release(call->setup);
}
