#!/usr/bin/env bats
# Files as people really save them. tests/images/make.py made the pictures.

load helpers

IMAGES=$ROOT/tests/images

setup_file() { start_daemon --workers 1; }
teardown_file() { stop_daemons; }

# reads_as TEXT QUERY FILE...
reads_as() {
    local file
    for file in "${@:3}"; do
        post "/ocr?model=azur_lane$2" "$file"
        expect 200 .text "$1" || fail "in ${file##*/}" || return
    done
}

@test "one line reads the same in every encoding, colour and surrounding" {
    reads_as 47113 "" "$IMAGES"/digits-*
}

@test "a blank of any colour and shape has no text" {
    reads_as "" "" "$IMAGES"/blank-*
}

@test "a plain blank has no text under other options either" {
    local query
    for query in layout=line letter=none 'letter=none&layout=line' letter=0,0,0 letter=whitish; do
        reads_as "" "&$query" "$IMAGES"/blank-{black,1x1,5000x1}.png
    done
}

@test "a page's lines come in order, each with its own colours" {
    post "/ocr?model=azur_lane" "$IMAGES/page.png"
    expect 200 .text $'47113\n14/15\n01:30:00' '[.results[].position[0][1] / 38 | floor]' '[0,1,2]'
}

@test "text on a transparent ground shows beside a panel of its own colour" {
    reads_as $'47113\n14/15' "" "$IMAGES"/panel-*
}

@test "a letter colour picks its line, and an area does too" {
    reads_as 01:30:00 "&letter=220,20,60&threshold=60" "$IMAGES/page.png"
    reads_as 14/15 "&area=0,44,900,78" "$IMAGES/page.png"
}

@test "a file that is cut off is refused" {
    local file
    for file in "$IMAGES"/digits-{palette.png,gif-named.png,cmyk.jpg,progressive.jpg,1-bit.bmp} \
        "$IMAGES"/digits-{zero-alpha.bmp,lossless.webp,lossy.webp}; do
        head -c $(($(wc -c <"$file") * 9 / 10)) "$file" >"$BATS_TEST_TMPDIR/cut"
        post "/ocr?model=azur_lane" "$BATS_TEST_TMPDIR/cut"
        expect_error 400 bad_image "cut off"
    done
}

@test "a known format that is not read is named" {
    printf 'II*\0\10\0\0\0' >"$BATS_TEST_TMPDIR/scan"
    post "/ocr?model=azur_lane" "$BATS_TEST_TMPDIR/scan"
    expect_error 415 unsupported_image TIFF
}

@test "the shared inputs give their expected texts" {
    local folder=$ROOT/../shared/inputs file text
    [[ -f $folder/expected.tsv ]] || skip "../shared/inputs is absent"
    while IFS=$'\t' read -r file text; do
        reads_as "$text" "" "$folder/$file"
    done < <(tail -n +2 "$folder/expected.tsv")
}
