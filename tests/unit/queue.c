/* The order in which jobs run, with parts that wait until the test lets them go. */
#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail

#include "nn/exec/crew.h"
#include "ocr/queue.h"

struct test_job {
    struct job job;
    char letter;
    bool finished;
    enum error_cause failure;
};

static struct queue *queue;
static struct error e;
static sem_t started, permits;
static char order[64];
static atomic_size_t order_length;

static void run(struct job *job, size_t part, struct runner *runner)
{
    (void)part, (void)runner;
    order[order_length++] = ((struct test_job *)job)->letter;
    sem_post(&started);
    sem_wait(&permits);
}

static void finish(struct job *job, const struct error *failure)
{
    ((struct test_job *)job)->finished = true;
    ((struct test_job *)job)->failure = failure ? failure->cause : ERR_NONE;
}

static int split_in_two(struct job *job, struct error *error)
{
    job->parts = 2;
    return ((struct test_job *)job)->letter == '!' ? fail(error, ERR_BAD_IMAGE, "bad") : 0;
}

static struct test_job job_of(char letter, size_t parts)
{
    return (struct test_job){.job = {.run = run, .finish = finish, .parts = parts},
                             .letter = letter};
}

static void submit(struct test_job *job)
{
    assert_int_equal(queue_submit(queue, &job->job, &e), 0);
}

/* Returns once the first job's first part is running. */
static void begin(int workers, size_t capacity, struct test_job *first)
{
    sem_init(&started, 0, 0);
    sem_init(&permits, 0, 0);
    memset(order, 0, sizeof order);
    order_length = 0;
    queue = queue_new(workers, &e);
    assert_non_null(queue);
    queue_set_limits(queue, capacity, 600);
    submit(first);
    sem_wait(&started);
}

static void run_the_rest(void)
{
    for (size_t i = 0; i < sizeof order; i++)
        sem_post(&permits);
    queue_free(queue);
}

static void a_batch_takes_turns_with_single_jobs(void **state)
{
    (void)state;
    struct test_job batch = job_of('B', 5), x = job_of('x', 1), y = job_of('y', 1);
    begin(1, 8, &batch);
    submit(&x);
    submit(&y);
    run_the_rest();
    assert_string_equal(order, "BBxyBBB");
    assert_true(batch.finished && x.finished && y.finished);
}

static void a_batch_is_spread_over_the_workers(void **state)
{
    (void)state;
    struct test_job batch = job_of('B', 9);
    begin(3, 8, &batch);
    sem_wait(&started);
    sem_wait(&started);
    assert_int_equal(queue_state(queue).busy_workers, 3);
    run_the_rest();
    assert_int_equal(order_length, 9);
}

static void few_jobs_are_prepared_at_a_time(void **state)
{
    (void)state;
    struct test_job first = job_of('x', 1), last = job_of('y', 1);
    struct test_job batches[] = {job_of('!', 0), job_of('A', 0), job_of('B', 0), job_of('C', 0)};
    begin(1, 8, &first);
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        batches[i].job.prepare = split_in_two;
        submit(&batches[i]);
    }
    submit(&last);
    run_the_rest();
    assert_string_equal(order, "xAByACBC");
    assert_int_equal(batches[0].failure, ERR_BAD_IMAGE);
}

static void a_full_queue_refuses_all_but_the_patient(void **state)
{
    (void)state;
    struct test_job a = job_of('a', 1), b = job_of('b', 1), c = job_of('c', 1);
    begin(1, 1, &a);
    submit(&b);
    assert_int_equal(queue_submit(queue, &c.job, &e), -1);
    assert_int_equal(e.cause, ERR_BUSY);
    c.job.patient = true;
    submit(&c);
    run_the_rest();
    assert_string_equal(order, "abc");
}

static void late_jobs_fail_without_running(void **state)
{
    (void)state;
    struct test_job batch = job_of('B', 2), swept = job_of('s', 1), taken = job_of('t', 1);
    begin(1, 8, &batch);
    queue_set_limits(queue, 8, 0.001);
    submit(&swept);
    usleep(2000);
    queue_expire(queue);
    assert_int_equal(swept.failure, ERR_BUSY);
    submit(&taken);
    usleep(2000);
    assert_true(queue_state(queue).longest_part >= 0.004);
    run_the_rest();
    assert_int_equal(taken.failure, ERR_BUSY);
    assert_string_equal(order, "BB");
}

static void draining_keeps_what_was_accepted(void **state)
{
    (void)state;
    struct test_job a = job_of('a', 1), b = job_of('b', 1), c = job_of('c', 1);
    begin(1, 8, &a);
    submit(&b);
    queue_drain(queue);
    assert_int_equal(queue_submit(queue, &c.job, &e), -1);
    assert_int_equal(e.cause, ERR_DRAINING);
    run_the_rest();
    assert_string_equal(order, "ab");
}

static void the_work_limit_counts_the_time_of_all_workers(void **state)
{
    (void)state;
    struct test_job idle = job_of('i', 1), batch = job_of('B', 40);
    begin(5, 8, &idle);
    queue_set_work_limit(queue, 2);
    submit(&batch);
    for (int i = 0; i < 4; i++)
        sem_wait(&started);
    usleep(550 * 1000);
    assert_int_equal(stop_check(&batch.job.stop, &e), -1);
    assert_non_null(strstr(e.text, "work_timeout"));
    run_the_rest();
    assert_string_equal(order, "iBBBB");
    assert_int_equal(batch.failure, ERR_TOO_LARGE);
    assert_int_equal(idle.failure, ERR_NONE);
}

static void waiting_for_a_turn_is_no_work(void **state)
{
    (void)state;
    struct test_job slow = job_of('s', 1), batch = job_of('B', 3);
    begin(1, 8, &slow);
    queue_set_work_limit(queue, 0.5);
    submit(&batch);
    usleep(550 * 1000);
    run_the_rest();
    assert_string_equal(order, "sBBB");
    assert_int_equal(batch.failure, ERR_NONE);
}

static void abandoned_jobs_run_no_further(void **state)
{
    (void)state;
    struct test_job batch = job_of('B', 9), waiting = job_of('w', 1), other = job_of('x', 1);
    begin(1, 8, &batch);
    submit(&waiting);
    submit(&other);
    queue_abandon(queue, &waiting.job);
    assert_int_equal(waiting.failure, ERR_ABANDONED);
    assert_int_equal(stop_check(&batch.job.stop, &e), 0);
    queue_abandon(queue, &batch.job);
    assert_false(batch.finished); /* a part still uses it */
    run_the_rest();
    assert_string_equal(order, "Bx");
    assert_int_equal(batch.failure, ERR_ABANDONED);
}

static void closing_stops_what_is_unfinished(void **state)
{
    (void)state;
    struct test_job batch = job_of('B', 9), waiting = job_of('w', 1);
    begin(1, 8, &batch);
    submit(&waiting);
    queue_close_at(queue, 0);
    run_the_rest();
    assert_string_equal(order, "B");
    assert_int_equal(batch.failure, ERR_DRAINING);
    assert_int_equal(waiting.failure, ERR_DRAINING);
}

static const struct runner *owner;
static sem_t helper_permits;

/* Of an errand. A digit in `failing` names a part that fails. */
static int run_shared_part(void *failing, size_t part, struct runner *runner, struct error *error)
{
    order[order_length++] = (char)('0' + part);
    const int hands = runner_hands(runner);
    sem_post(&started);
    sem_wait(runner == owner ? &permits : &helper_permits);
    if (hands != 1)
        return fail(error, ERR_SYSTEM, "a part may share again");
    return strchr(failing, (int)('0' + part)) ? fail(error, ERR_BAD_IMAGE, "part %zu", part) : 0;
}

static struct errand errand;
static struct error errand_failure;
static int hands_at_start;

static void run_errand(struct job *job, size_t part, struct runner *runner)
{
    (void)job, (void)part;
    owner = runner;
    hands_at_start = runner_hands(runner);
    errand_failure = (struct error){0};
    runner_share(runner, &errand, &errand_failure);
}

static void idle_workers_help_until_a_job_waits(void **state)
{
    (void)state;
    struct test_job shared = job_of('S', 1), single = job_of('x', 1);
    errand = (struct errand){5, run_shared_part, ""};
    shared.job.run = run_errand;
    sem_init(&helper_permits, 0, 0);
    begin(2, 8, &shared);
    sem_wait(&started);
    assert_int_equal(hands_at_start, 2);
    assert_int_equal(queue_state(queue).busy_workers, 2);
    submit(&single);
    sem_post(&helper_permits);
    sem_wait(&started);
    assert_string_equal(order + 2, "x");
    for (size_t i = 0; i < errand.parts; i++)
        sem_post(&helper_permits);
    run_the_rest();
    assert_int_equal(order_length, 6);
    assert_int_equal(errand_failure.cause, ERR_NONE);
}

static void an_errand_fails_as_its_first_failing_part(void **state)
{
    (void)state;
    for (int workers = 1; workers <= 4; workers++) {
        struct test_job shared = job_of('S', 1);
        errand = (struct errand){9, run_shared_part, "12345678"};
        shared.job.run = run_errand;
        sem_init(&helper_permits, 0, 0);
        begin(workers, 8, &shared);
        for (int others = 1; others < workers; others++)
            sem_wait(&started);
        for (size_t i = 0; i < errand.parts; i++)
            sem_post(&helper_permits);
        run_the_rest();
        assert_string_equal(errand_failure.text, "part 1");
        assert_in_range(order_length, 2, workers + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_takes_turns_with_single_jobs),
        cmocka_unit_test(a_batch_is_spread_over_the_workers),
        cmocka_unit_test(few_jobs_are_prepared_at_a_time),
        cmocka_unit_test(a_full_queue_refuses_all_but_the_patient),
        cmocka_unit_test(late_jobs_fail_without_running),
        cmocka_unit_test(draining_keeps_what_was_accepted),
        cmocka_unit_test(the_work_limit_counts_the_time_of_all_workers),
        cmocka_unit_test(waiting_for_a_turn_is_no_work),
        cmocka_unit_test(abandoned_jobs_run_no_further),
        cmocka_unit_test(closing_stops_what_is_unfinished),
        cmocka_unit_test(idle_workers_help_until_a_job_waits),
        cmocka_unit_test(an_errand_fails_as_its_first_failing_part),
    };
    alarm(120); /* a lost wake-up would otherwise hang the suite */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
