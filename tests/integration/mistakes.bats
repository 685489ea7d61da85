#!/usr/bin/env bats
# Requests and files as people really make them, and what they probably did not mean.
# shellcheck disable=SC2153,SC2154

load helpers
load raw

setup_file() {
    start_daemon
}

teardown_file() {
    stop_daemons
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

warns() {
    post "/ocr?model=cnocr&$1" "$SAMPLES/counter.png"
    expect 200 '.warnings | length' 1
    contains "$(jq -r '.warnings[0]' <<<"$BODY")" "$2"
}

@test "a plus sign that a URL made a space is pointed out" {
    warns 'pattern=[0-9]+/[0-9]+' "+ in 'pattern'"
    warns 'pattern=%5Cd+/%5Cd%5Cd' %2B
    warns 'alphabet=0123456789+-' "+ in 'alphabet'"
    request /ocr -d 'pattern=[0-9]+' -d "image=$(base64 -w 0 "$DIGITS")"
    expect 200 '.warnings | length' 1
}

@test "so is a range in an alphabet, also for an item and by read" {
    warns 'alphabet=0-9' "'0-9' in 'alphabet' is three characters"
    warns 'alphabet=0123456789A-F' "'A-F'"
    request /ocr/batch -F "image=@$DIGITS" -F 'items=[{}, {"alphabet": "0-9"}]'
    expect 200 '[.items[] | has("warnings")]' '[false,true]'
    run -0 --separate-stderr "$CNOCRD" read --alphabet 0-9 "$DIGITS" "$DIGITS"
    [[ $stderr == "cnocrd: warning: '0-9' in"* && $stderr != *$'\n'* && $output != *warning* ]]
}

@test "a character that the model lacks is pointed out, with a model that has it" {
    warns 'find=%E3%81%82' "no character 'あ' (U+3042), which is in 'find'"
    warns 'find=%E3%81%82' "the model 'auto' has it"
    warns 'choices=1&choices=%E0%B8%81' "'choices', so that choice may be there and not match; no bundled"
    post '/ocr?model=azur_lane&find=%E7%A0%94' "$DIGITS"
    contains "$BODY" "try the model 'auto'"
    run -0 --separate-stderr "$CNOCRD" read -m en "$SAMPLES/jp.png"
    [[ $stderr == *"jp.png: warning: the model 'en' has no character"*"'auto' has it" ]]
}

@test "options that are written rightly get no warning" {
    for query in 'pattern=[0-9]%2B/[0-9]%2B' 'pattern=%5Cd+%5Cd' 'pattern=\d%20\d' \
        'alphabet=123450-96789' 'alphabet=0123456789-ABC' 'alphabet=a+b'; do
        post "/ocr?model=cnocr&$query" "$DIGITS"
        expect 200 .warnings null
    done
    request '/ocr?pattern=[0-9]+' -F "image=@$DIGITS" -F 'pattern=[0-9]+'
    expect 200 .warnings null
}

@test "a browser's blank fields, a urlencoded image and a whole URL are taken" {
    request "$OCR" -F "image=@$DIGITS" -F threshold= -F layout= -F letter= -F format= -F area=
    expect 200 .text 47113
    base64 "$DIGITS" >text
    request /ocr --data-urlencode image@text -d model=azur_lane -d threshold=
    expect 200 .text 47113
    request "$OCR" -d "image=$(base64 -w 0 "$DIGITS")"
    expect 200 .text 47113
    reads_digits --request-target "$URL$OCR"
    request / --request-target "$URL"
    expect 200
}

@test "JSON in UTF-16 is named" {
    for encoding in UTF-16 UTF-16LE UTF-16BE; do
        echo '{"image": "QQ=="}' | iconv -t "$encoding" >wide
        for path in /ocr /ocr/batch; do
            post "$path" wide
            expect_error 400 bad_request UTF-16
        done
    done
}

@test "a query with thousands of fields is answered" {
    for count in 1300 5000; do
        post "$OCR$(seq -f '&choices=%g' 47000 $((47000 + count)) | tr -d '\n')" "$DIGITS"
        expect 200 '.match.candidates[0].text' 47113
    done
}

@test "so is one of any length near the limit" {
    for length in {97500..98400..100}; do
        post "$OCR&alphabet=$(printf "%0${length}d" 0)" "$DIGITS"
        [[ $STATUS == 4@(13|14|31) ]] || fail "$length: $STATUS"
    done
}

@test "the commands show control characters in names, and do not send them" {
    local name=$'a\e[2J\n\xc2\x9b' shown='a\x1b[2J\x0a\xc2\x9b'
    mkdir -p "models/$name"
    cp -RL "$MODELS/azur_lane/." "models/$name"
    cp "$DIGITS" "$name.png"
    echo text >"$name.txt"
    shows() {
        run "$CNOCRD" "$@"
        [[ $output != *[$'\e\x9b']* ]] && contains "$output" "$shown"
    }
    shows read -H "$name.png"
    shows read "$name.txt"
    shows read "$name.absent"
    shows read --models models --model absent "$DIGITS"
    shows models --models models
    shows serve --check --models models
    shown='a\u001b[2J\n\u009b' shows read --format json "$name.png"
}
