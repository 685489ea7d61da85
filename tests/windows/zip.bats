#!/usr/bin/env bats
# What is particular to the zip and to cnocrd.exe. tests/windows/run starts it.
# shellcheck disable=SC2030,SC2031,SC2153

load ../integration/helpers
load ../integration/raw

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# copy_model FOLDER
copy_model() {
    mkdir -p "${1%/*}"
    cp -RL "$MODELS/azur_lane" "$1"
}

windows_path() {
    echo "Z:${1//\//\\}"
}

@test "it needs only Windows' own libraries, and carries the licences of the others" {
    local file needed
    for file in cnocrd.exe cnocrd.dll; do
        needed=$(x86_64-w64-mingw32-objdump -p "$UNPACKED/$file" | grep 'DLL Name')
        run -1 grep -viE ' (advapi32|kernel32|msvcrt|ws2_32)\.dll$' <<<"$needed"
    done
    for file in jansson libdeflate libjpeg-turbo libmicrohttpd libwebp mingw-w64 protobuf-c stb_image xxhash; do
        grep -qi copyright "$UNPACKED/licenses/$file.txt"
    done
    grep -q 'Independent JPEG Group' "$UNPACKED/licenses/NOTICE.txt"
}

@test "it finds the models beside it" {
    run -0 "$CNOCRD" models
    contains "$output" "$UNPACKED/models/jp"
}

@test "paths, options and output are UTF-8, and lines end as on Linux" {
    cp "$SAMPLES/jp.png" '研究 é 한.png'
    "$CNOCRD" read -H -m jp --alphabet 始開究研 '.\研究 é 한.png' --draw '枠.png' >printed
    cmp printed <(printf '.\\研究 é 한.png\t研究開始\n')
    cmp -n 8 枠.png "$SAMPLES/jp.png"
    run -1 "$CNOCRD" read 无.png
    contains "$output" '无.png: No such file'
}

@test "a path may be longer than 260 characters" {
    local folder
    folder=$(printf '%0100d/' 1 2 3)
    mkdir -p "$folder"
    cp "$DIGITS" "$folder"
    [[ $("$CNOCRD" read -m azur_lane "${folder}digits.png") == 47113 ]]
}

@test "standard input is binary, from a file or a pipe" {
    [[ $("$CNOCRD" read -m azur_lane - <"$DIGITS") == 47113 ]]
    [[ $("$CNOCRD" read -m azur_lane - < <(cat "$DIGITS")) == 47113 ]]
}

@test "CNOCRD_MODELS has ; between folders, which may have drive letters" {
    copy_model 甲/first
    copy_model 乙/second
    CNOCRD_MODELS="$(windows_path "$PWD/甲");$(windows_path "$PWD/乙/second/")" run -0 "$CNOCRD" models
    grep '^first .*甲' <<<"$output"
    grep '^second .*乙' <<<"$output"
}

@test "it serves the samples, on the best kernels that the CPU has" {
    local file model text isa=portable
    start_daemon --workers 2
    while IFS=$'\t' read -r file model text; do
        post "/ocr?model=$model" "$SAMPLES/$file"
        expect 200 .text "$text"
    done <"$SAMPLES/expected.tsv"
    post '/ocr?model=en&find=Cancel' "$SAMPLES/screen.png"
    expect 200 '.found[0].text' Cancel
    ! grep -qw avx2 /proc/cpuinfo || isa=avx2
    ! grep -qw avx512f /proc/cpuinfo || isa=avx512
    logged "isa $isa"
}

@test "it takes a config file as Notepad saves it" {
    copy_model 模型/mine
    printf '\xef\xbb\xbf[models]\r\nmodels = %s\r\n\r\ndefault_model = mine ; ours\r\n' \
        "$(windows_path "$PWD/模型")" >设置.conf
    start_daemon --config 设置.conf
    post /ocr "$DIGITS"
    expect 200 .model mine .text 47113
    printf 'workers = 1\r\nworkers\r\n' >bad.conf
    run -1 "$CNOCRD" serve --check --config bad.conf
    contains "$output" "bad.conf:2: expected 'key = value'"
    "$CNOCRD" serve --check --config "$UNPACKED/cnocrd.example.conf"
}

@test "a taken port, and what only Linux serves, are refused in words" {
    start_daemon
    run -1 "$CNOCRD" serve --listen "${URL#http://}"
    contains "$output" 'choose another address'
    run -1 "$CNOCRD" serve --listen unix:socket
    contains "$output" 'Linux only'
    run -1 "$CNOCRD" serve --listen 127.0.0.1:0 --zerorpc tcp://127.0.0.1:22268
    contains "$output" 'Linux only'
}

@test "a stalled request gets a 408, and others are served meanwhile" {
    start_daemon --request-timeout 1
    connect
    send_head 1000
    reads_digits
    receive
    expect 408
}

@test "the work of a client that resets its connection stops" {
    start_daemon --workers 2 --cache-size 0 # or all but the first item would be done at once
    scenario leave --megapixels 4
}

# Wine makes Ctrl-C of SIGINT.
@test "Ctrl-C finishes accepted work, refuses new work, and exits 0" {
    start_daemon
    connect
    send_head "$(wc -c <"$DIGITS")"
    request /health # by its answer, the upload has been seen to begin
    kill -INT "$PID"
    is_draining() { request /health && [[ $STATUS == 503 ]]; }
    eventually is_draining
    cat "$DIGITS" >&5
    receive
    expect 200 .text 47113
    wait "$PID"
    logged stopping
}
