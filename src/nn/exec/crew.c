#include "nn/exec/crew.h"

bool errand_take(struct errand_progress *progress, size_t *part)
{
    if (progress->failure.cause != ERR_NONE || progress->started == progress->errand->parts)
        return false;
    *part = progress->started++;
    return true;
}

void errand_fail(struct errand_progress *progress, size_t part, const struct error *failure)
{
    if (progress->failure.cause != ERR_NONE && progress->first_failed < part)
        return;
    progress->first_failed = part;
    progress->failure = *failure;
}

int runner_hands(const struct runner *runner)
{
    struct crew *crew = runner_crew(runner);
    const int idle = crew ? crew->count_idle(crew) : 0;
    return MIN(1 + idle, CREW_MAX);
}

int runner_share(struct runner *runner, const struct errand *errand, struct error *e)
{
    struct crew *crew = runner_crew(runner);
    if (!crew || errand->parts < 2) {
        for (size_t part = 0; part < errand->parts; part++)
            if (errand->run(errand->context, part, runner, e) < 0)
                return -1;
        return 0;
    }
    struct errand_progress progress = {.errand = errand};
    crew->share(crew, &progress);
    if (progress.failure.cause == ERR_NONE)
        return 0;
    *e = progress.failure;
    return -1;
}
