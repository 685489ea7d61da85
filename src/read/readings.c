#include "read/readings.h"

#include <stdlib.h>

#include "nn/exec/crew.h"
#include "read/review.h"
#include "read/sieve.h"

/* With more runs, all the second looks would cost most of a picture's time. */
enum { FEW_RUNS = 8 };

/* An errand with a part for each run. */
struct shared_runs {
    const struct reader *owner;
    const struct runs *runs;
    bool filters;
    struct reading *readings;
    struct ocr_times *times;
};

static int read_part(void *context, size_t part, struct runner *runner, struct error *e)
{
    const struct shared_runs *shared = context;
    struct reading *reading = &shared->readings[part];
    struct reader reader = *shared->owner;
    reader.runner = runner;
    reader.times = (struct ocr_times){0};
    reader.lap_start = clock_seconds();
    reader.is_hurried = shared->runs->count > FEW_RUNS;
    int status = review_begin(&reader, &shared->runs->items[part], reading, e);
    /* Choices are weighed later, and another look at one run could undo their match. */
    if (status == 0 && reader.choices->count == 0 &&
        (sieve_passes(reader.model->labels, reading) || reader.model->spec.dark_on_white))
        status = review_finish(&reader, reading, NULL, e);
    if (shared->filters && reading->text.forced)
        reading_free(reading);
    shared->times[part] = reader.times;
    if (runner != shared->owner->runner)
        runner_trim(runner);
    return status;
}

/* Divides the time since the last lap between the stages, as the threads spent theirs. */
static void share_out_time(struct reader *reader, const struct ocr_times *spent, size_t count)
{
    double lap = 0, prepare = 0, network = 0, search = 0;
    reader_lap(reader, &lap);
    for (size_t i = 0; i < count; i++) {
        prepare += spent[i].prepare;
        network += spent[i].network;
        search += spent[i].search;
    }
    const double all = prepare + network + search, scale = all > 0 ? lap / all : 0;
    reader->times.prepare += prepare * scale;
    reader->times.network += network * scale;
    reader->times.search += search * scale;
}

int readings_make(struct reader *reader, const struct runs *runs, bool filters,
                  struct readings *out, struct error *e)
{
    *out = (struct readings){calloc(runs->count + 1, sizeof *out->items), 0};
    struct shared_runs shared = {reader, runs, filters, out->items,
                                 calloc(runs->count + 1, sizeof *shared.times)};
    int status = out->items && shared.times ? 0 : fail_no_memory(e);
    if (status == 0) {
        out->count = runs->count;
        status = runner_share(reader->runner, &(struct errand){runs->count, read_part, &shared}, e);
        share_out_time(reader, shared.times, runs->count);
        out->count = sieve_readings(reader->model->labels, out->items, out->count);
    }
    free(shared.times);
    return status;
}

int readings_adopt(struct readings *out, struct reading *reading, struct error *e)
{
    readings_free(out);
    if (!(out->items = malloc(sizeof *reading)))
        return fail_no_memory(e);
    out->items[out->count++] = *reading;
    *reading = (struct reading){0};
    return 0;
}

void readings_free(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        reading_free(&readings->items[i]);
    free(readings->items);
    *readings = (struct readings){0};
}
