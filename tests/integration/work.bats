#!/usr/bin/env bats
# No request, client or log reader takes the daemon away from the others.
# shellcheck disable=SC2030,SC2031

load helpers
load raw

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Many seconds of work. Sets CLIENT; the reply goes to `reply`.
start_endless_batch() {
    picture 'strokes(2000)' >wide.png
    curl -qsS -o reply "$URL/ocr/batch?model=jp&layout=line" -F image=@wide.png \
        -F "items=$(jq -nc '[range(2000) | {}]')" "$@" 3>&- &
    CLIENT=$!
}

start_roomy_daemon() {
    start_daemon --max-items 2000 --max-lines 2000 --cache-size 0 "$@"
}

reply_is() {
    wait "$CLIENT"
    contains "$(jq -r '.error | .code + ": " + .message' reply)" "$1"
}

# half_close FILE: sends it, shuts the sending half, and prints the answer.
half_close() {
    socat -t 60 - "TCP:${URL#http://}" <"$1"
}

# bats test_tags=concurrent
@test "a batch past work_timeout gets a 413, and the daemon goes on" {
    start_roomy_daemon --workers 2 --work-timeout 200ms
    start_endless_batch
    reply_is 'too_large: reading takes longer than the limit of 0.2 s (work_timeout)'
    eventually metric_is cnocrd_workers_busy 0
    request /health
    expect 200
}

# bats test_tags=concurrent
@test "the work of a client that has closed its Unix socket stops" {
    start_roomy_daemon --listen "unix:$PWD/s" --workers 2 --work-timeout 3600
    start_endless_batch --unix-socket s
    eventually metric_is cnocrd_workers_busy 2
    kill "$CLIENT"
    eventually metric_is 'cnocrd_requests_total{model="",route="/ocr/batch",status="499"}' 1
    reads_digits
}

# bats test_tags=uninstrumented
@test "so does that of a client that resets its connection" {
    start_roomy_daemon --workers 2 --work-timeout 3600
    scenario leave --megapixels 4
}

# bats test_tags=uninstrumented
@test "no awkward picture takes more memory than its pixels allow" {
    start_daemon --workers 2 --work-timeout 3600
    scenario awkward --pid "$PID" --megapixels 2 --options layout=line layout=screen --rest 0
}

# bats test_tags=uninstrumented
@test "nor does a long sliver, whose padding counts against max_pixels" {
    start_daemon
    picture 'png(9, 700_000, [bytes(9)] * 700_000)' >sliver.png
    post '/ocr?layout=screen' sliver.png
    expect_error 413 too_large 'counts as 64 pixels across; the limit is 40000000 pixels (max_pixels)'
}

# bats test_tags=uninstrumented
@test "nor do the shared heavy pictures" {
    local heavy=$ROOT/../shared/heavy
    [[ -d $heavy ]] || skip "there is no ../shared/heavy"
    start_daemon --workers 2 --work-timeout 3600
    scenario cost --pid "$PID" --screens "$heavy" --options layout=auto --rest 0
}

@test "a client that half-closes gets its answer" {
    need socat
    start_daemon
    picture 'strokes(4000)' >wide.png
    for file in "$DIGITS" wide.png; do
        { send_head "$(wc -c <"$file")" 5>&1 && cat "$file"; } >sent
        run -0 half_close sent
        contains "$output" 'HTTP/1.1 200'
        contains "$output" '"results":'
    done
}

# bats test_tags=concurrent
@test "uploads that stop halfway and close give their room back" {
    need socat
    start_daemon --request-timeout 3600
    { send_head 20000 5>&1 && head -c 10000 /dev/zero; } >half
    kill -STOP "$PID" # so that each end comes together with the last bytes
    for _ in {1..20}; do
        socat -u -t 0 - "TCP:${URL#http://}" <half
    done
    kill -CONT "$PID"
    eventually metric_is cnocrd_connections 1
    metric_is cnocrd_body_bytes 0
}

# bats test_tags=concurrent
@test "SIGTERM answers the work that does not end in time with a 503" {
    echo 'work_timeout = 3600' >a.conf
    start_roomy_daemon --workers 1 --config a.conf
    start_endless_batch
    eventually metric_is cnocrd_workers_busy 1
    echo 'work_timeout = 8' >a.conf # the batch keeps its hour
    kill -HUP "$PID"
    eventually logged reloaded
    kill -TERM "$PID"
    reply_is draining
    wait "$PID"
}

@test "SIGTERM ends a daemon whose reload hangs" {
    echo 'work_timeout = 500ms' >a.conf
    start_daemon --config a.conf
    rm a.conf
    mkfifo a.conf
    kill -HUP "$PID"
    exec 6>a.conf # returns once the daemon reads it
    kill -TERM "$PID"
    eventually has_ended "$PID"
    wait "$PID"
}

@test "a log that nobody reads loses lines, and says so later" {
    mkfifo log
    exec 6<>log
    # shellcheck disable=SC2016
    launch sh -c 'exec "$@" 2>log' - "$CNOCRD" serve --listen 127.0.0.1:0 --request-log-level info
    URL=$(timeout 60 sed -nu 's/.*listening on \(http:.*\)/\1/p; T; q' <&6)
    curl -qsS --max-time 60 "$URL/health?[1-1500]" >replies
    [[ $(grep -c ok replies) == 1500 ]]
    (($(metric cnocrd_log_lines_dropped_total) > 0))

    launch cat log
    is_told() { request /health && logged 'log lines were dropped'; }
    eventually is_told
}
