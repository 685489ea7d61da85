#!/usr/bin/env bats
# Where settings come from, who may connect, and what the daemon tells of itself.

load helpers
load raw

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# The settings that `serve --check` prints.
in_force() {
    "$CNOCRD" serve --check "$@" | grep -v '^#'
}

@test "flags beat variables, which beat the file" {
    printf 'max_items = 1\nmax_lines = 1\nmax_queue = 1\n' >a.conf
    CNOCRD_MAX_LINES=2 CNOCRD_MAX_QUEUE=2 run -0 in_force --max-queue 3 --config a.conf
    [[ $(grep -E '^max_(items|lines|queue)' <<<"$output" | sort | xargs) == \
        'max_items = 1 max_lines = 2 max_queue = 3' ]]
}

@test "the shipped file shows every setting with its default, and --check prints a valid one" {
    sed -n 's/^#\([a-z]\)/\1/p' "$ROOT/conf/cnocrd.conf" >all.conf
    in_force >defaults.conf
    diff <(cut -d ' ' -f 1 all.conf | sort) <(cut -d ' ' -f 1 defaults.conf | sort)
    for file in all.conf defaults.conf "$ROOT/conf/cnocrd.conf"; do
        diff <(in_force --config "$file") defaults.conf
    done
    while read -r key _; do
        grep -q "\`$key\`" "$ROOT/docs/configuration.md" || fail "$key is not documented"
    done <all.conf
}

@test "a mistake stops the start, and says where it is" {
    printf '# mine\nwokers = 2\n' >a.conf
    run -1 "$CNOCRD" serve --config a.conf
    contains "$output" "a.conf:2: unknown setting 'wokers'; did you mean 'workers'?"
    CNOCRD_WOKERS=2 run -1 "$CNOCRD" serve --check
    contains "$output" "CNOCRD_WOKERS: no such setting; the nearest is 'workers'"
    run -1 "$CNOCRD" serve --check --config missing.conf
    contains "$output" missing.conf
    run -1 "$CNOCRD" serve --check --models missing
    run -1 "$CNOCRD" serve --check --default-model nonesuch
    run -1 "$CNOCRD" serve --check --token-file /dev/null
    run -2 "$CNOCRD" serve --check --listen nowhere
    CNOCRD_SERVICE_HOST=set-by-kubernetes run -0 "$CNOCRD" serve --check
}

@test "workers follow the CPU affinity" {
    local cpu
    cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
    launch taskset -c "$cpu" "$CNOCRD" serve --listen 127.0.0.1:0
    await_daemon
    metric_is cnocrd_workers 1
}

@test "a port that is taken is an error" {
    start_daemon
    run -1 "$CNOCRD" serve --listen "${URL#http://}"
    contains "$output" 'Address already in use'
}

@test "it listens on IPv6" {
    grep -qs '^0*1 ' /proc/net/if_inet6 || skip 'this machine has no ::1'
    launch "$CNOCRD" serve --listen '[::1]:0'
    await_daemon
    reads_digits
}

@test "a Unix socket gets its mode, replaces a dead one but nothing else, and is removed" {
    start_daemon --listen unix:s
    kill -KILL "$PID"
    eventually has_ended "$PID"
    start_daemon --listen unix:s --socket-mode 0600
    [[ $(stat -c %a s) == 600 ]]
    run -1 "$CNOCRD" serve --listen unix:s
    reads_digits --unix-socket s
    stop_daemons
    [[ ! -e s ]]
    echo precious >s
    run -1 "$CNOCRD" serve --listen unix:s
    [[ $(<s) == precious ]]
}

@test "a token guards all but the health check, the page and the API's description" {
    printf 'sesame\r\n' >token
    CREDENTIALS_DIRECTORY=$PWD start_daemon --request-log-level info
    for guess in '' 'Basic sesame' 'Bearer' 'Bearer sesam' 'Bearer sesamesesame' 'Bearer SESAME'; do
        post "$OCR" "$DIGITS" -H "Authorization: $guess"
        expect_error 401 unauthorized token
    done
    contains "$(header WWW-Authenticate)" Bearer
    for path in /models /models/jp /metrics; do
        request $path
        expect 401
    done
    for path in /health / /openapi.json; do
        request $path
        expect 200
    done
    reads_digits -H 'Authorization: bearer sesame'
    run ! grep sesame "$LOG" <("$CNOCRD" serve --check --token-file token)
}

@test "listening beyond loopback without a token is warned of" {
    unshare -rn true 2>/dev/null || skip 'no network namespace to keep the port private in'
    echo sesame >token
    launch unshare -rn "$CNOCRD" serve --listen 0.0.0.0:0
    await_daemon
    logged 'no token is set'
    launch unshare -rn "$CNOCRD" serve --listen 0.0.0.0:0 --token-file token
    await_daemon
    run ! logged warning
    start_daemon
    run ! logged warning
}

@test "CORS is only for the configured origins" {
    start_daemon
    reads_digits -H 'Origin: https://a.example'
    [[ -z $(header Access-Control-Allow-Origin) ]]
    echo sesame >token
    start_daemon --cors-origins https://a.example/ --token-file token
    request /ocr -X OPTIONS -H 'Origin: https://a.example' -H 'Access-Control-Request-Method: POST'
    expect 204
    contains "$(header Access-Control-Allow-Headers)" Authorization
    post "$OCR" "$DIGITS" -H 'Origin: https://a.example'
    [[ $(header Access-Control-Allow-Origin) == https://a.example ]]
    for origin in https://a.example.org https://a.exampl http://a.example null; do
        request /health -H "Origin: $origin"
        [[ -z $(header Access-Control-Allow-Origin) && $(header Vary) == Origin ]]
    done
}

@test "requests are logged at the chosen level, with their text only if asked" {
    start_daemon
    reads_digits
    run ! logged POST
    start_daemon --request-log-level info
    reads_digits
    grep -E 'info: POST /ocr status=200 ms=.* client=127.0.0.1:.* model="azur_lane" lines=1$' "$LOG"
    start_daemon --log-level debug --log-text
    reads_digits
    logged 'text="47113"'
}

@test "a client cannot forge a log line" {
    start_daemon --log-level debug
    request '/a%0Aforged%1B%FF%20status=200'
    logged 'GET /a\x0aforged\x1b\xff+status=200 status=404'
    run ! grep '^forged' "$LOG"
}

@test "lines for the journal carry its priorities" {
    # shellcheck disable=SC2016
    launch sh -c 'JOURNAL_STREAM=$(stat -L -c %d:%i /proc/$$/fd/2) exec "$0" "$@"' \
        "$CNOCRD" serve --listen 127.0.0.1:0 --log-level debug
    await_daemon
    reads_digits
    grep '^<6>ready' "$LOG"
    grep '^<7>POST' "$LOG"
}

@test "metrics count by model and status, and promtool accepts them" {
    need promtool
    mkdir models
    ln -s "$MODELS/azur_lane" 'models/odd"name'
    start_daemon --models models
    reads_digits
    reads_digits
    post "$OCR&area=900,900,990,990" "$DIGITS"
    post '/ocr?model=invented' "$DIGITS"
    post '/ocr?model=odd%22name' "$DIGITS"
    metric_is 'cnocrd_requests_total{model="azur_lane",route="/ocr",status="200"}' 2
    metric_is 'cnocrd_requests_total{model="azur_lane",route="/ocr",status="422"}' 1
    metric_is 'cnocrd_requests_total{model="",route="/ocr",status="404"}' 1
    metric_is 'cnocrd_requests_total{model="odd\\"name",route="/ocr",status="200"}' 1
    metric_is 'cnocrd_stage_duration_seconds_count{stage="network"}' 3
    (($(metric process_resident_memory_bytes) > 1000000))
    request /metrics
    promtool check metrics <<<"$BODY"
}
