#!/usr/bin/env bats
# What the daemon says about a line, and how alphabets, patterns and choices steer it.

load helpers

setup_file() {
    start_daemon --default-model azur_lane --max-columns 400 --max-choices 3
}

teardown_file() {
    stop_daemons
}

# ask SAMPLE KEY=VALUE...
ask() {
    local field fields=()
    for field in "${@:2}"; do
        fields+=(--form-string "$field")
    done
    request /ocr -F "image=@$SAMPLES/$1" "${fields[@]}"
}

@test "each character has a score and a place, in order and inside its line" {
    ask jp.png model=jp
    expect 200 '[.results[].chars[].text] | join("")' 研究開始 \
        '.score == ([.results[].chars[].score] | min)' true \
        '.results[0] | [.position[0][0], .chars[].x[], .position[1][0]] | . == sort' true \
        'keys_unsorted' '["model","origin","text","score","results"]'
}

@test "a blank has no text and no score" {
    printf '%064d' 0 >"$BATS_TEST_TMPDIR/grey"
    post '/ocr?pixels=8x8x1&pattern=\d&choices=1' "$BATS_TEST_TMPDIR/grey"
    expect 200 '[.text, .score, .results, .match]' '["",null,[],{"status":"none","candidates":[]}]'
}

@test "an alphabet takes a look-alike for what it rules out" {
    ask timer.png alphabet=DI3:
    expect 200 .text DI:3D:DD
    ask timer.png alphabet=0123:時
    expect_error 422 unknown_character 時
}

@test "a pattern that fits keeps the score, and a forced one loses it" {
    ask timer.png 'pattern=^\d\d:[0-5]\d:[0-5]\d$'
    expect 200 .text 01:30:00 '.score > 0.5' true
    ask digits.png 'pattern=\d\d:\d\d'
    expect 200 '.text | test("^\\d\\d:\\d\\d$")' true '.score < 0.1' true
    ask digits.png 'pattern=\d{500}'
    expect 200 .text '' .results '[]'
    ask digits.png 'pattern=(?=1)'
    expect_error 400 bad_option 'at character 1'
}

@test "choices are matched, ambiguous or none" {
    ask jp.png model=jp choices=研究終了 choices=研究開始 choices=出撃
    expect 200 .match.status matched '.match.candidates[0].text' 研究開始
    ask jp.png model=jp choices=研究開始A choices=研究開始B
    expect 200 .match.status ambiguous .text 研究開始
    ask jp.png model=jp choices=出撃 choices=建造完了
    expect 200 .match.status none .text 研究開始
    ask digits.png choices=47,113 choices=41,773
    expect 200 .match.status matched .text 47,113 '.results[0].text' 47113
}

@test "each limit is named" {
    ask digits.png choices={1,2,3,4}
    expect_error 413 too_large max_choices
    ask digits.png "pattern=$(printf '%01025d' 0)"
    expect_error 413 too_large max_pattern
    ask digits.png 'pattern=(\d{99}){99}'
    expect_error 413 too_large '1024 states'
    ask digits.png compat=1 area=0,0,401,32
    expect_error 413 too_large max_columns
}

@test "in compat, a line too narrow for one frame has no text" {
    for width in 1 3; do
        ask digits.png compat=1 "area=0,0,$width,32"
        expect 200 .text ''
    done
    ask digits.png compat=1 area=0,0,1,200
    expect 200 .text ''
}
