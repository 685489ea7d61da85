#!/usr/bin/env bats
# Reloading, stopping, and life under systemd or behind HAProxy.
# shellcheck disable=SC2030,SC2031,SC2153

load helpers
load raw

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Sends a batch that keeps one worker busy for a while. Sets CLIENT; the reply goes to `reply`.
start_long_batch() {
    picture 'strokes(4000)' >wide.png
    curl -qsS -o reply "$URL/ocr/batch?model=azur_lane&layout=line" -F image=@wide.png \
        -F "items=$(jq -nc '[range(24) | {}]')" 3>&- &
    CLIENT=$!
}

listen_for_notices() {
    need socat
    launch socat -u UNIX-RECV:notify -
    NOTICES=$LOG
    eventually test -S notify
    export NOTIFY_SOCKET=$PWD/notify
}

noticed() {
    grep -qz -- "$1" "$NOTICES"
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

@test "SIGHUP brings in new models and settings, and a broken model leaves the old serving" {
    mkdir models
    cp -RL --no-preserve=mode "$MODELS/azur_lane" models/first
    echo 'models = models' >a.conf
    start_daemon --config a.conf

    cp -R models/first models/second
    printf 'default_model = second\nworkers = 7\n' >>a.conf
    kill -HUP "$PID"
    eventually logged reloaded
    logged 'needs a restart'
    post /ocr "$DIGITS"
    expect 200 .model second .text 47113

    truncate -s 1000 models/second/model.onnx
    kill -HUP "$PID"
    eventually logged 'reload failed'
    grep 'error: reload failed.*second/model.onnx' "$LOG"
    post /ocr "$DIGITS"
    expect 200 .model second .text 47113
    metric_is 'cnocrd_reloads_total{result="failed"}' 1
}

# bats test_tags=concurrent
@test "clients get the answers that they get alone, across reloads" {
    start_daemon --workers 3
    scenario agree --pid "$PID" --requests 240
    eventually logged reloaded
}

# bats test_tags=concurrent
@test "SIGTERM finishes accepted work, refuses new work, and exits 0" {
    start_daemon --workers 1
    start_long_batch
    has_begun() { metric_is cnocrd_workers_busy 1 || [[ -s reply ]]; }
    eventually has_begun
    connect
    send_head "$(wc -c <"$DIGITS")"
    head -c 10 "$DIGITS" >&5
    request /health # by its answer, the upload has been seen to begin

    kill -TERM "$PID"
    is_draining() { request /health && [[ $STATUS == 503 ]]; }
    eventually is_draining
    expect_error 503 draining
    [[ $(header Connection) == close ]]
    tail -c +11 "$DIGITS" >&5
    receive
    expect 200 .text 47113

    wait "$CLIENT"
    [[ $(jq '[.items[].model] | map(strings) | length' reply) == 24 ]]
    wait "$PID"
}

# bats test_tags=concurrent
@test "at SIGTERM, a client that has connected but not yet spoken gets a 503" {
    start_daemon
    connect
    eventually metric_is cnocrd_connections 2
    kill -TERM "$PID"
    eventually logged stopping
    sleep 0.2
    send_head "$(wc -c <"$DIGITS")"
    receive
    [[ $STATUS == 503 ]]
    wait "$PID"
}

# bats test_tags=concurrent
@test "at SIGTERM under load, every request gets its answer or a 503" {
    start_daemon --workers 2
    scenario stop --pid "$PID"
    wait "$PID"
}

@test "a stalled client does not hold up the stop" {
    start_daemon --request-timeout 3600
    connect
    send_head 1000
    request /health
    kill -INT "$PID"
    eventually has_ended "$PID"
    wait "$PID"
}

# bats test_tags=concurrent
@test "clients that leave before their answer do no harm" {
    start_daemon --workers 2
    for _ in {1..20}; do
        connect
        send_head "$(wc -c <"$DIGITS")"
        cat "$DIGITS" >&5
        exec 5<&-
    done
    eventually metric_is cnocrd_connections 1
    reads_digits
}

# bats test_tags=uninstrumented
@test "an idle daemon does not wake" {
    start_daemon
    wakes() { awk '/ctxt_switches/ { sum += $2 } END { print sum }' "/proc/$PID"/task/*/status; }
    is_quiet() { local before && before=$(wakes) && sleep 1 && [[ $(wakes) == "$before" ]]; }
    reads_digits
    eventually is_quiet
}

@test "systemd hears of the start, a reload and the stop, and its watchdog is fed" {
    listen_for_notices
    WATCHDOG_USEC=60000 start_daemon
    eventually noticed '^READY=1.*WATCHDOG=1.*WATCHDOG=1'
    kill -HUP "$PID"
    eventually noticed 'RELOADING=1.MONOTONIC_USEC=[0-9].*READY=1'
    kill -TERM "$PID"
    eventually noticed 'STOPPING=1$'
}

@test "a daemon that cannot start never says that it is ready" {
    listen_for_notices
    mkdir -p models/broken
    echo nonsense | tee models/broken/model.onnx >models/broken/label_cn.txt
    run -1 "$CNOCRD" serve --listen 127.0.0.1:0 --models models
    echo -n end | socat -u - UNIX-SENDTO:notify
    eventually noticed '^end$'
}

@test "the watchdog goes unfed while a worker is stuck" {
    listen_for_notices
    WATCHDOG_USEC=15000 start_daemon --workers 1 --stuck-timeout 1ms
    start_long_batch
    eventually logged 'a worker has been stuck'
    wait "$CLIENT"
}

@test "it serves the sockets that systemd passes" {
    need systemd-socket-activate
    URL=http://127.0.0.1:$(free_port)
    launch systemd-socket-activate -l "${URL#http://}" -l "$PWD/s" -E CNOCRD_CONFIG \
        "$CNOCRD" serve --listen 127.0.0.1:0
    eventually test -S s
    reads_digits
    reads_digits --unix-socket s
    stop_daemons
    [[ -S s ]]
}

@test "the units are valid, and the sandbox is rated 1.5 or lower" {
    need systemd-analyze
    cp "$ROOT/systemd/cnocrd.socket" .
    sed "s|=/usr/bin/cnocrd|=$CNOCRD|" "$ROOT/systemd/cnocrd.service" >cnocrd.service
    run -0 systemd-analyze verify --man=no ./cnocrd.service ./cnocrd.socket
    [[ $output != *cnocrd* ]]
    systemd-analyze security --offline=true --threshold=15 cnocrd.service
}

# bats test_tags=concurrent
@test "behind HAProxy, killing one of two daemons under load loses no request" {
    need haproxy
    local victim first port
    start_daemon --workers 1
    victim=$PID first=$URL
    start_daemon --workers 1
    port=$(free_port)
    sed -e "s/:8500$/:$port/; s/:8501$/:${first##*:}/; s/:8502$/:${URL##*:}/" \
        "$ROOT/conf/haproxy.cfg" >haproxy.cfg
    launch haproxy -db -f haproxy.cfg
    URL=http://127.0.0.1:$port
    eventually curl -qsf -o /dev/null "$URL/health"
    scenario failover --pid "$victim" --requests 160
    has_ended "$victim"
}
