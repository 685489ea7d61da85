/* Whatever is taken for a call must get a well-formed reply that is not taken for one. */
#include <stdlib.h>

#include "daemon/zerorpc/event.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct event event;
    struct error e = {0};
    event_read(data, size, &event, &e);
    if (event.is_call) {
        struct buffer bytes = {0};
        struct event reply;
        event_refuse(&event, "ValueError", e.text, &bytes);
        if (event_read(bytes.data, bytes.size, &reply, &e) < 0 || reply.is_call)
            abort();
        event_free(&reply);
        buffer_free(&bytes);
    }
    event_free(&event);
    return 0;
}
