# shellcheck shell=bash disable=SC2034
# For tests that speak HTTP themselves, on descriptor 5, or that make their own pictures.

DIGITS=$SAMPLES/digits.png
OCR='/ocr?model=azur_lane'

connect() {
    exec 5<>"/dev/tcp/127.0.0.1/${URL##*:}"
}

# send_head LENGTH: the headers of a POST whose body is still to come.
send_head() {
    printf 'POST %s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n' "$OCR" "$1" >&5
}

# Reads until the daemon closes the connection. Sets STATUS and BODY.
receive() {
    local response
    response=$(timeout 60 cat <&5)
    exec 5<&-
    STATUS=${response:9:3}
    BODY=${response##*$'\r\n\r\n'}
}

# picture CALL: prints the file that a function of tests/load/client.py makes.
picture() {
    PYTHONPATH=$ROOT/tests/load python3 -B -c "import sys, client; sys.stdout.buffer.write(client.$1)"
}

# scenario NAME [OPTION]...: one of tests/load/load.py, against URL. Its screenshots are small,
# for the sanitizers' sake.
scenario() {
    python3 -B "$ROOT/tests/load/load.py" "$1" "$URL" --screen-size 320 180 "${@:2}"
}

logged() {
    grep -qF -- "$1" "$LOG"
}

reads_digits() {
    post "$OCR" "$DIGITS" "$@"
    expect 200 .text 47113
}
