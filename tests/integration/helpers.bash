# shellcheck shell=bash disable=SC2034
# What the .bats files share; each starts with `load helpers`.
#
#     setup_file() { start_daemon --workers 2; }
#     teardown_file() { stop_daemons; }
#     @test "reads a line" {
#         post "/ocr?model=jp" "$SAMPLES/line.png"
#         expect 200 .text 研究開始
#     }
#
# A daemon that a test starts for itself is stopped by the default `teardown`.

bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
SAMPLES=$ROOT/samples
MODELS=$ROOT/models
export CNOCRD=${CNOCRD:-$ROOT/build/cnocrd}

# Neither the machine's settings nor its proxy may reach a test.
unset "${!CNOCRD_@}" NOTIFY_SOCKET CREDENTIALS_DIRECTORY
export CNOCRD_CONFIG=/dev/null no_proxy='*'

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# The test's own folder, or the file's in setup_file.
scratch() {
    echo "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}"
}

# need PROGRAM...: skips the test without them, but not in CI, which has to run everything.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null && continue
        [[ ${CI:-} != true ]] || fail "$program is not installed" || return
        skip "$program is not installed"
    done
}

# eventually COMMAND...: retries it for up to a minute, which only a failing test waits out.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $*" || return
        sleep 0.02
    done
}

# launch COMMAND...: runs it in the background until stop_daemons. Sets PID and LOG.
launch() {
    LOG=$(mktemp "$(scratch)/log.XXXXXX")
    "$@" >"$LOG" 2>&1 3>&- &
    PID=$!
    echo "$PID $LOG" >>"$(scratch)/launched"
    export PID LOG
}

is_running() {
    [[ $(cut -d ')' -f 2 "/proc/$1/stat" 2>/dev/null) == " "[!Z]* ]]
}

has_ended() {
    ! is_running "$1"
}

ready_or_ended() {
    grep -q 'ready: ' "$LOG" || has_ended "$PID"
}

# Waits for the daemon that was launched last. Sets URL to its first TCP address.
await_daemon() {
    eventually ready_or_ended
    is_running "$PID" || fail "the daemon did not start:" "$(cat "$LOG")" || return
    URL=$(sed -n 's/.*listening on \(http:.*\)/\1/p' "$LOG" | head -n 1)
    export URL
}

# start_daemon [OPTION]...: on a free port, with the bundled models. Sets URL, PID and LOG.
start_daemon() {
    launch "$CNOCRD" serve --listen 127.0.0.1:0 "$@"
    await_daemon
}

# Stops all that this test or file launched, and fails if a sanitizer had something to say.
stop_daemons() {
    local list pid log status=0
    list=$(scratch)/launched
    [[ -f $list ]] || return 0
    while read -r pid log; do
        kill "$pid" 2>/dev/null || true
        eventually has_ended "$pid" || { kill -KILL "$pid" || true; status=1; }
        if grep -Eq 'Sanitizer|runtime error' "$log"; then
            cat "$log" >&2
            status=1
        fi
    done <"$list"
    rm "$list"
    return "$status"
}

teardown() {
    stop_daemons
}

# request PATH [CURL OPTION]...: sets STATUS and BODY, and keeps the headers for `header`.
request() {
    local path=$1 folder
    shift
    folder=$(scratch)
    : >"$folder/body"
    STATUS=$(curl -qsSg --max-time 120 -o "$folder/body" -D "$folder/headers" -w '%{http_code}' \
        "$@" "$URL$path")
    BODY=$(<"$folder/body")
}

# post PATH FILE [CURL OPTION]...
post() {
    request "$1" --data-binary "@$2" "${@:3}"
}

# post_json PATH JSON [CURL OPTION]...
post_json() {
    request "$1" -H 'Content-Type: application/json' --data-binary @- "${@:3}" <<<"$2"
}

# header NAME: its value in the last response.
header() {
    sed -n "s/^$1: \(.*\)\r$/\1/Ip" "$(scratch)/headers"
}

# expect STATUS [JQ-FILTER VALUE]...: checks the last response; values as `jq -rc` prints them.
expect() {
    [[ $STATUS == "$1" ]] || fail "status $STATUS, not $1: $BODY" || return
    shift
    local found
    while (($#)); do
        found=$(jq -rc "$1" <<<"$BODY")
        [[ $found == "$2" ]] || fail "$1 is '$found', not '$2', in: $BODY" || return
        shift 2
    done
}

# expect_error STATUS CODE [PART OF THE MESSAGE]
expect_error() {
    expect "$1" .error.code "$2" || return
    contains "$(jq -r .error.message <<<"$BODY")" "${3:-}"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || fail "no '$2' in: $1"
}

# metric SERIES: its value, as in: metric 'cnocrd_reloads_total{result="ok"}'
metric() {
    curl -qsS "$URL/metrics" | awk -v series="$1" '$1 == series { print $2 }'
}

# metric_is SERIES VALUE
metric_is() {
    [[ $(metric "$1") == "$2" ]]
}
