#!/usr/bin/env bats
# The routes, and the forms that a request may take.
# shellcheck disable=SC2153

load helpers
load raw

setup_file() {
    start_daemon --workers 2
}

teardown_file() {
    stop_daemons
}

@test "a bare image is read under any content type" {
    for type in application/x-www-form-urlencoded image/jpeg application/json text/plain ''; do
        reads_digits -H "Content-Type: $type"
    done
    reads_digits -H 'Transfer-Encoding: chunked'
    reads_digits -H 'Expect: 100-continue'
    [[ $(header Content-Type) == application/json ]]
    contains "$(header Server-Timing)" 'network;dur='
}

@test "a form or JSON gives the same answer, and its options beat the query's" {
    reads_digits
    local bare=$BODY
    request '/ocr?model=nonesuch' -F "image=@$DIGITS" -F model=azur_lane
    [[ $BODY == "$bare" ]]
    request "$OCR" -F "upload=@$DIGITS"
    [[ $BODY == "$bare" ]]
    post_json '/ocr?model=nonesuch' "$(jq -n --arg data "$(base64 "$DIGITS")" \
        '{image: ("data:image/png;base64," + $data), model: "azur_lane"}')"
    [[ $BODY == "$bare" ]]
}

@test "format=text is the text alone" {
    post "$OCR&format=text" "$DIGITS"
    [[ $BODY == 47113 && $(header Content-Type) == 'text/plain; charset=utf-8' ]]
}

@test "raw pixels that start with a brace are not taken for JSON" {
    request "$OCR&pixels=4x2x1" --data-binary '{{{{{{{{'
    expect 200 .text ''
}

@test "bad input gets a 4xx in words, and the next request is served" {
    post '/ocr?model=nonesuch' "$DIGITS"
    expect_error 404 unknown_model azur_lane
    request "$OCR" -X POST
    expect_error 400 bad_request empty
    request "$OCR" --data-binary 'this is no picture'
    [[ $STATUS == 4?? ]]
    contains "$BODY" PNG
    post "$OCR" <(head -c 100 "$DIGITS")
    expect_error 400 bad_image
    post "$OCR" <(picture 'png(10000, 10000, [bytes(10000)] * 10000)')
    expect_error 413 too_large max_pixels
    post "$OCR" "$DIGITS" -H 'Content-Encoding: gzip'
    expect_error 415 unsupported_image gzip
    reads_digits
}

@test "a query is refused rather than misread" {
    for query in 'alphabet=1%002' 'alphabet=%FF' 'luma%00x=1' 'MODEL=jp' 'alfabet=1'; do
        post "$OCR&$query" "$DIGITS"
        expect_error 400 bad_option
    done
    request '/health%00x'
    expect_error 400 bad_request NUL
}

@test "a query has room for thousands of CJK characters" {
    post "/ocr?model=jp&alphabet=$(printf '%%E7%%A0%%94%.0s' {1..6000})" "$SAMPLES/jp.png"
    expect 200 '.text | test("^研+$")' true
}

@test "unknown paths and wrong methods are JSON errors" {
    request /nowhere
    expect_error 404 not_found /nowhere
    request /ocr
    expect_error 405 method_not_allowed POST
    [[ $(header Allow) == 'POST, OPTIONS' ]]
    post /health "$DIGITS"
    expect_error 405 method_not_allowed GET
}

@test "/health and /models say what is loaded" {
    request /health
    expect 200 .status ok
    request /health --head
    expect 200
    request /models
    expect 200 .default auto '.models[] | select(.name == "jp") | .origin' bundled
    request /models/jp
    expect 200 .name jp '.characters | tostring | contains("研")' true
    request /models/nonesuch
    expect_error 404 unknown_model
}

@test "a connection is kept alive, also after an error" {
    run curl -qs -w '%{num_connects} %{http_code}\n' --data-binary "@$DIGITS" \
        -o /dev/null "$URL$OCR" -o /dev/null "$URL/ocr?model=no" -o /dev/null "$URL$OCR"
    [[ $output == $'1 200\n0 404\n0 200' ]]
}

@test "a client that closes its side after sending still gets the answer" {
    need socat
    exec 5>"$BATS_TEST_TMPDIR/request"
    send_head "$(wc -c <"$DIGITS")"
    cat "$DIGITS" >&5
    for _ in {1..10}; do
        contains "$(socat -t 60 - "TCP:${URL#http://}" <"$BATS_TEST_TMPDIR/request")" 47113
    done
}

@test "a batch's items equal the same areas sent alone, and a bad one fails alone" {
    local areas=('0,0,40,12' '10,4,500,500' '0,0,500,500') batch
    post_json '/ocr/batch?model=azur_lane' "$(jq -n --arg image "$(base64 "$DIGITS")" \
        --arg timer "$(base64 "$SAMPLES/timer.png")" --args '{$image, items:
            [($ARGS.positional[] | {area: .}), {area: [900, 900, 990, 990]}, {image: "bm8="},
             {colour: 1}, {model: "nonesuch"}, 7, {image: $timer}]}' "${areas[@]}")"
    expect 200 '[.items[3, 5, 6, 7].error.code]' \
        '["bad_area","bad_option","unknown_model","bad_request"]' \
        '.items[4] | has("error")' true '.items[2].text' 47113 '.items[8].text' 01:30:00
    batch=$BODY
    for i in "${!areas[@]}"; do
        post "$OCR&area=${areas[i]}" "$DIGITS"
        expect 200 . "$(jq -c ".items[$i]" <<<"$batch")"
    done
}

@test "a batch may be a form of files, or of one image and its items" {
    request /ocr/batch -F "a=@$DIGITS" -F "image=@$SAMPLES/counter.png" \
        -F "image=@$SAMPLES/timer.png" -F model=azur_lane
    expect 200 '[.items[].text]' '["47113","14/15","01:30:00"]'
    request /ocr/batch -F 'items=[{}, {"pattern": "\\d{5}"}]' -F "image=@$DIGITS" -F model=azur_lane
    expect 200 '[.items[].text]' '["47113","47113"]'
}

@test "a fault outside the items fails the whole batch" {
    post_json /ocr/batch '{"image": "bm8=", "items": [{}]}'
    [[ $STATUS == 4?? ]]
    post_json /ocr/batch '{"model": "nonesuch", "items": [{}]}'
    expect_error 404 unknown_model
    post_json '/ocr/batch?format=text' '{"items": []}'
    expect_error 400 bad_option JSON
    post /ocr/batch "$DIGITS"
    expect_error 400 bad_request 'bare image'
    post_json /ocr/batch '{"items": []}'
    expect 200 .items '[]'
}
