#!/usr/bin/env bats
# Finding texts on a screenshot, with the daemon and with `read`.

load helpers

setup_file() {
    start_daemon --default-model en --max-find 3
}

teardown_file() {
    stop_daemons
}

# inside X1 Y1 X2 Y2: a jq filter for a found place.
inside() {
    echo ".center as [\$x, \$y] | \$x > $1 and \$y > $2 and \$x < $3 and \$y < $4"
}

@test "a button comes before the same word in a sentence, whose box covers only the word" {
    post '/ocr?find=buy' "$SAMPLES/screen.png"
    expect 200 '[.found[] | .query + " " + .text]' '["buy Buy","buy Buy"]' \
        ".found[0] | $(inside 795 370 822 388)" true \
        ".found[1] | $(inside 680 243 714 262)" true \
        '.found[1].box[2] < 728' true \
        '[.results[].text] | index("Cancel") != null' true
}

@test "a text that is absent, or only nearly there, is not found" {
    post '/ocr?find=Level+13&find=Level+1&find=Cance' "$SAMPLES/screen.png"
    expect 200 .found '[]'
    post '/ocr?find=Cancel' "$ROOT/tests/images/blank-teal.png"
    expect 200 .found '[]'
    post /ocr "$SAMPLES/screen.png"
    expect 200 'has("found")' false
}

@test "it works in any layout, and in pixels of the whole picture" {
    post '/ocr?find=Cancel&layout=auto' "$SAMPLES/screen.png"
    expect 200 ".found[0] | $(inside 675 370 708 388)" true
    post '/ocr?find=Cancel&layout=line&area=650,364,735,393' "$SAMPLES/screen.png"
    expect 200 ".found[0] | $(inside 675 370 708 388)" true
}

@test "the items of a batch inherit the texts, or have their own" {
    request /ocr/batch -F "image=@$SAMPLES/screen.png" -F find=Crew \
        -F 'items=[{}, {"find": ["Lamp oil", "52,860"]}, {"detector": "jp"}, {"min_score": 2}]'
    expect 200 '[.items[] | .error.code // [.found[].text]]' \
        '[["Crew"],["Lamp oil","52,860"],"bad_option","bad_option"]'
}

@test "its limits and a wrong detector are named" {
    post '/ocr?find=a&find=b&find=c&find=d' "$SAMPLES/digits.png"
    expect_error 413 too_large max_find
    post "/ocr?find=$(printf 'a%.0s' {1..257})" "$SAMPLES/digits.png"
    expect_error 413 too_large "option 'find'"
    post '/ocr?detector=nowhere' "$SAMPLES/digits.png"
    expect_error 404 unknown_model "option 'detector'"
}

@test "read prints the centre of each place" {
    run -0 "$CNOCRD" read --model en --find Cancel --find Absent "$SAMPLES/screen.png"
    [[ ${output/$'\t'/,} == 6[89][0-9]" "3[78][0-9],Cancel ]]
}
