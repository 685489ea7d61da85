#!/usr/bin/env bats
# Clients that send too much, or too slowly.

load helpers
load raw

@test "a body past max_body is refused before it is sent, or as soon as it shows" {
    start_daemon --max-body 100K
    connect
    send_head 10000000000
    receive
    expect_error 413 too_large max_body
    post "$OCR" <(head -c 5000000 /dev/zero) -H 'Transfer-Encoding: chunked' -H Expect:
    expect_error 413 too_large max_body

    # This client reads nothing until it has sent everything.
    connect
    send_head 20000000
    head -c 20000000 /dev/zero >&5
    receive
    expect_error 413 too_large max_body
    reads_digits
}

@test "bodies in flight count by what has arrived, and are given back" {
    start_daemon --max-in-flight 100000
    connect
    send_head 100000
    reads_digits
    head -c 99990 /dev/zero >&5
    eventually metric_is cnocrd_body_bytes 99990
    post "$OCR" "$DIGITS"
    expect_error 503 busy max_in_flight
    [[ $(header Retry-After) == 1 ]]
    exec 5<&-
    eventually metric_is cnocrd_body_bytes 0
    reads_digits
}

@test "max_lines and max_items count for a whole batch" {
    start_daemon --max-lines 2 --max-items 3
    request '/ocr/batch?model=azur_lane' -F "image=@$DIGITS" -F 'items=[{}, {}]'
    expect 200
    request '/ocr/batch?model=azur_lane' -F "image=@$DIGITS" -F 'items=[{}, {}, {}]'
    expect 200 '[.items[] | .text // .error.code] | join(" ")' '47113 47113 too_large'
    request /ocr/batch -F "a=@$DIGITS" -F "b=@$DIGITS" -F "c=@$DIGITS" -F "d=@$DIGITS"
    expect_error 413 too_large max_items
}

@test "a request that keeps trickling in gets a 408" {
    start_daemon --request-timeout 300ms
    for opening in 'POST /ocr HTTP/1.1\r\nHost: test\r\nContent-Length: 9999\r\n\r\n' \
        'GET / HTTP/1.1\r\nX: '; do
        connect
        printf '%b' "$opening" >&5
        (while printf x >&5; do sleep 0.05; done) 2>/dev/null 3>&- &
        receive
        expect_error 408 timeout request_timeout
    done
}

@test "an idle connection is closed without a word" {
    start_daemon --idle-timeout 100ms
    connect
    printf 'GET /health HTTP/1.1\r\nHost: test\r\n\r\n' >&5
    receive
    expect 200 .status ok
}

# bats test_tags=concurrent
@test "a request that waits past queue_timeout gets a 503" {
    start_daemon --workers 1 --queue-timeout 5ms
    scenario overload --clients 20 --requests 40 --width 1000
}

# bats test_tags=concurrent
@test "at ten times capacity every request gets a 200 or a 503" {
    start_daemon --workers 2 --max-queue 2
    scenario overload --clients 40 --requests 400 --width 800
    metric_is cnocrd_queue_length 0
}

# bats test_tags=concurrent
@test "500 slow connections do not keep a normal one from being served" {
    start_daemon
    scenario slow --clients 500
}

# bats test_tags=concurrent
@test "nor do more of them than max_connections" {
    start_daemon --max-connections 20
    scenario slow --clients 60
}

# bats test_tags=uninstrumented
@test "under a memory cap, input past each limit is refused, and memory returns to its level" {
    start_daemon --workers 2
    logged 'isa blas' || prlimit --pid "$PID" --data=200000000 # OpenBLAS spins under a cap
    scenario limits --pid "$PID"
}

# bats test_tags=uninstrumented
@test "memory and descriptors stay level" {
    start_daemon --workers 2 --cache-size 256K # which is full early on
    scenario soak --pid "$PID" --requests 2000 --clients 4 --width 100
}
