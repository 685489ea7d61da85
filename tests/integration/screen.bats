#!/usr/bin/env bats
# Whole screenshots: a result for each run, and the options that pick among them.

load helpers

TABLE=170,95,590,250

setup_file() {
    start_daemon --default-model en
}

teardown_file() {
    stop_daemons
}

@test "layout=screen gives the runs and layout=auto the rows, of one and the same text" {
    post "/ocr?layout=screen&area=$TABLE" "$SAMPLES/screen.png"
    expect 200 '[.results[:4][] | [.row, .text]]' \
        "[[0,\"Item\"],[0,\"Stock\"],[0,\"Price\"],[1,\"Ship's biscuit\"]]"
    local text
    text=$(jq -r .text <<<"$BODY")
    post "/ocr?area=$TABLE" "$SAMPLES/screen.png"
    expect 200 .text "$text" '.results | length' 3 '.results[0].text' 'Item Stock Price'
}

@test "a pattern keeps the runs that fit it" {
    request "/ocr?layout=screen&area=$TABLE" -F "image=@$SAMPLES/screen.png" --form-string 'pattern=\d+'
    expect 200 '[.results[].text]' '["240","15","36","450"]'
    request "/ocr?layout=screen&area=$TABLE" -F "image=@$SAMPLES/screen.png" --form-string 'pattern=\w+\s\w+'
    expect 200 '[.results[].text]' '["Healing potion"]'
}

@test "choices give each run a match of its own" {
    post '/ocr?layout=screen&area=630,340,880,420&choices=CANCEL&choices=Sell' "$SAMPLES/screen.png"
    expect 200 '[.results[] | .match.status, .text]' '["matched","CANCEL","none","Buy"]' 'has("match")' false
}

@test "min_score leaves out just the results that score less" {
    post '/ocr?layout=screen' "$SAMPLES/screen.png"
    local least kept
    least=$(jq '[.results[].score] | unique | (.[0] + .[1]) / 2' <<<"$BODY")
    kept=$(jq -c "[.results[] | select(.score > $least).text]" <<<"$BODY")
    post "/ocr?layout=screen&min_score=$least" "$SAMPLES/screen.png"
    expect 200 '[.results[].text]' "$kept" ".score > $least" true
}

@test "the query, a form, JSON, a batch and read agree" {
    local image=$SAMPLES/screen.png pattern='\w+\s\w+' wanted options
    post "/ocr?area=$TABLE&layout=screen&detector=detector&min_score=0.1&find=potion&pattern=%5Cw%2B%5Cs%5Cw%2B" "$image"
    expect 200 .text 'Healing potion' '[.found[].text]' '["potion"]'
    wanted=$(jq -c . <<<"$BODY")

    request /ocr -F "image=@$image" -F "area=$TABLE" -F layout=screen -F detector=detector \
        -F min_score=0.1 -F find=potion --form-string "pattern=$pattern"
    expect 200 . "$wanted"

    options=$(jq -n --arg pattern "$pattern" "{area: [$TABLE], layout: \"screen\", \$pattern,
        detector: \"detector\", min_score: 0.1, find: [\"potion\"]}")
    post_json /ocr "$(jq --arg image "$(base64 "$image")" '. + {$image}' <<<"$options")"
    expect 200 . "$wanted"
    request /ocr/batch -F "image=@$image" --form-string "items=[$options]"
    expect 200 '.items[0]' "$wanted"

    run -0 "$CNOCRD" read --model en --format json --area "$TABLE" --layout screen \
        --detector detector --min-score 0.1 --find potion --pattern "$pattern" "$image"
    [[ $(jq -c 'del(.file)' <<<"$output") == "$wanted" ]]
}

@test "the answer is the same however many workers share the screen" {
    run -0 "$CNOCRD" read -m en --layout screen --format json --workers 1 "$SAMPLES/screen.png"
    local alone=$output
    [[ $alone == *'Healing potion'* ]]
    run -0 "$CNOCRD" read -m en --layout screen --format json --workers 3 "$SAMPLES/screen.png"
    [[ $output == "$alone" ]]
}
