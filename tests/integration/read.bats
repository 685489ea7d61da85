#!/usr/bin/env bats
# The commands that need no daemon: read and models.
# shellcheck disable=SC2154

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

read_digits() {
    "$CNOCRD" read --model azur_lane "$@"
}

# copy_model FOLDER: the bundled azur_lane, with labels that the test may change.
copy_model() {
    mkdir -p "$1"
    ln -s "$MODELS"/azur_lane/{model.onnx,model.json,classes.txt} "$1"
    cat "$MODELS/azur_lane/label_cn.txt" >"$1/label_cn.txt"
}

@test "reads each sample with the bundled models, from any folder" {
    while IFS=$'\t' read -r file model text; do
        run -0 "$CNOCRD" read --model "$model" "$SAMPLES/$file"
        [[ $output == "$text" ]] || fail "$file: $output"
    done <"$SAMPLES/expected.tsv"
}

@test "reads standard input, and takes the options of a request" {
    run -0 read_digits --format json --pattern '\d+/\d+' --choices 14/15 --choices=14/16 - \
        <"$SAMPLES/counter.png"
    [[ $(jq -c '[.file, .text, .match.status, .origin]' <<<"$output") == '["-","14/15","matched","bundled"]' ]]
}

@test "many files come out in order, however many threads read them" {
    for _ in 1 2 3 4 5 6; do
        files+=("$SAMPLES"/{timer,digits,counter}.png)
        expected+=$'01:30:00\n47113\n14/15\n'
    done
    run -0 --separate-stderr read_digits --workers 5 "${files[@]}"
    [[ $output$'\n' == "$expected" && -z $stderr ]]
    run -0 read_digits -H "$SAMPLES/digits.png"
    [[ $output == "$SAMPLES/digits.png"$'\t47113' ]]
}

@test "--must-find tells by the exit status whether every text is in every picture" {
    run -0 read_digits --must-find --find 47113 "$SAMPLES/digits.png"
    run -3 --separate-stderr read_digits --must-find --find 47113 "$SAMPLES"/{digits,timer}.png
    [[ $output == *$'\t47113' && $stderr == "cnocrd: $SAMPLES/timer.png: '47113' was not found" ]]
    run -3 read_digits --must-find --find 47113 --find 2026 "$SAMPLES/digits.png"
    run -0 read_digits --find 2026 "$SAMPLES/digits.png"
    run -1 read_digits --must-find --find 2026 "$SAMPLES/digits.png" gone.png
    run -2 read_digits --must-find "$SAMPLES/digits.png"
}

@test "a short option may be joined to its value" {
    run -0 "$CNOCRD" read -j1 -mazur_lane "$SAMPLES/digits.png"
    [[ $output == 47113 ]]
    run -2 "$CNOCRD" read -model azur_lane "$SAMPLES/digits.png"
    contains "$output" 'did you mean --model?'
    run -2 read_digits -jx "$SAMPLES/digits.png"
    contains "$output" workers
}

@test "a bad file fails alone" {
    echo words >'a "b".txt'
    run -1 --separate-stderr read_digits "$SAMPLES/digits.png" 'a "b".txt' gone.png "$SAMPLES/counter.png"
    [[ $output == $'47113\n14/15' ]]
    contains "$stderr" 'a "b".txt: '
    contains "$stderr" 'gone.png: No such file'
    contains "$stderr" '2 of 4 files'
    run -1 --separate-stderr read_digits --format json 'a "b".txt' "$SAMPLES/digits.png"
    [[ $(jq -sc '[.[0].file, (.[0] | has("error")), .[1].text]' <<<"$output") == '["a \"b\".txt",true,"47113"]' ]]
}

@test "shows progress on a terminal" {
    need script
    run -0 script -qec "'$CNOCRD' read -m azur_lane '$SAMPLES/digits.png' '$SAMPLES/timer.png' >out" /dev/null
    contains "$output" '1/2 files'
    [[ $(<out) == $'47113\n01:30:00' ]]
}

@test "wrong usage exits with 2, and a failure with 1" {
    run -2 "$CNOCRD"
    run -2 "$CNOCRD" raed
    run -2 "$CNOCRD" read
    run -2 read_digits --patern x "$SAMPLES/digits.png"
    contains "$output" 'did you mean --pattern?'
    run -2 read_digits --pattern '(1' "$SAMPLES/digits.png"
    run -1 read_digits --alphabet 1é "$SAMPLES/digits.png"
    contains "$output" "'é'"
    run -1 "$CNOCRD" read --model klingon "$SAMPLES/digits.png"
    contains "$output" 'azur_lane, cnocr'
    run -1 bash -c '"$@" >/dev/full' - "$CNOCRD" read -m azur_lane "$SAMPLES/digits.png"
    contains "$output" 'cannot write'
}

@test "--help lists the options of a request" {
    run -0 "$CNOCRD" read --help
    for option in model area letter threshold luma layout alphabet pattern choices compat pixels format; do
        contains "$output" "--$option"
    done
    run -0 "$CNOCRD" --version
    contains "$output" 'cnocrd '
}

@test "the first folder to hold a name wins, and an alias comes after the names beside it" {
    copy_model first/jp
    copy_model second/jp
    copy_model second/azur_lane_jp
    run -0 "$CNOCRD" models --models second --models first/
    [[ $(awk '$1 ~ /jp$/ { print $1, $3 }' <<<"$output") == $'azur_lane_jp second/azur_lane_jp\njp second/jp' ]]
    contains "$output" "/models/tw "
    run -0 "$CNOCRD" read --model azur_lane_jp --format json "$SAMPLES/digits.png"
    [[ $(jq -c '[.model, .text]' <<<"$output") == '["azur_lane_jp","47113"]' ]]
}

@test "finds models through CNOCRD_MODELS, and takes a model's own folder" {
    copy_model mine/digits
    CNOCRD_MODELS=mine CNOCRD_DEFAULT_MODEL=digits run -0 "$CNOCRD" read "$SAMPLES/digits.png"
    [[ $output == 47113 ]]
    run -0 "$CNOCRD" read --models mine/digits -m digits "$SAMPLES/digits.png"
    [[ $output == 47113 ]]
}

# bats test_tags=uninstrumented
@test "a program moved with its prefix finds its models" {
    mkdir -p prefix/bin
    cp "$CNOCRD" prefix/bin
    copy_model prefix/share/cnocrd/models/moved
    run -0 prefix/bin/cnocrd read -m moved "$SAMPLES/digits.png"
    [[ $output == 47113 ]]
}

@test "a folder that is missing, empty or half copied is fatal" {
    mkdir empty
    run -1 "$CNOCRD" models --models gone
    contains "$output" 'gone: No such file'
    run -1 read_digits --models empty "$SAMPLES/digits.png"
    contains "$output" 'empty holds no model'
    copy_model half/jp
    rm half/jp/model.{onnx,json}
    run -1 "$CNOCRD" read --models half -m jp "$SAMPLES/jp.png"
    contains "$output" 'half/jp holds no model'
}

@test "labels saved on Windows read alike, and a wrong count is refused" {
    copy_model mine/azur_lane
    labels=mine/azur_lane/label_cn.txt
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$MODELS/azur_lane/label_cn.txt" && printf '\r\n\r\n'; } >"$labels"
    run -0 read_digits --models mine "$SAMPLES/counter.png"
    [[ $output == 14/15 ]]
    sed -i 2d "$labels"
    rm mine/azur_lane/model.json
    run -1 read_digits --models mine "$SAMPLES/counter.png"
    contains "$output" "$labels: 37 labels, but the network has 40 classes"
}

@test "the model folders of the first release still read crops and pages" {
    local release=741b3dc
    git -c safe.directory="$ROOT" -C "$ROOT" archive -o "$PWD/first.tar" $release models/{azur_lane,jp} ||
        skip "the project's history is absent"
    tar -xf first.tar
    run -0 read_digits --models models "$ROOT"/tests/images/digits-lossy.webp
    [[ $output == 47113 ]]
    run -0 read_digits --models models "$ROOT/tests/images/page.png"
    [[ $output == $'47113\n14/15\n01:30:00' ]]
    run -0 "$CNOCRD" read --models models -m jp "$SAMPLES/jp.png"
    [[ $output == 研究開始 ]]
}
