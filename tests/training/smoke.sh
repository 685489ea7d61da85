#!/usr/bin/env bash
# Trains a model for one font with the documented command, serves it, and reads lines with it.
# Usage: tests/training/smoke.sh [CNOCRD]
# PYTHON names an interpreter with PyTorch; without it, .venv/ is set up and used.
set -euo pipefail
# shellcheck source=scripts/setup.bash
source "$(dirname "$0")/../../scripts/setup.bash"

program=$(realpath "${1:-${CNOCRD:-$root/build/cnocrd}}")
font=/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
lines=("4071" "€9.50" "Ω228" "3" "1166.08€")
unset "${!CNOCRD_@}"

install_packages curl fonts-dejavu-core
if [[ -z ${PYTHON:-} ]]; then
    "$root/scripts/python-env" --torch
    PYTHON=$root/.venv/bin/python
fi

work=$(mktemp -d)
daemon=
trap '[[ -z $daemon ]] || kill "$daemon"; rm -rf "$work"' EXIT
cd "$root"

"$PYTHON" -m pytest -q tests/training
"$PYTHON" -m training custom prices --font "$font" --characters '0123456789.€Ω' \
    --steps 60 -o "$work/models"

# The lines are drawn by Pillow alone, so a fault in the training renderer cannot hide itself.
"$PYTHON" - "$font" "$work" "${lines[@]}" <<'PYTHON'
import sys
from PIL import Image, ImageDraw, ImageFont

font = ImageFont.truetype(sys.argv[1], 22)
for i, text in enumerate(sys.argv[3:]):
    image = Image.new("RGB", (int(font.getlength(text)) + 16, 34), "navy")
    ImageDraw.Draw(image).text((8, 4), text, "white", font)
    image.save(f"{sys.argv[2]}/{i}.png")
PYTHON

CNOCRD_CONFIG=/dev/null "$program" serve --models "$work/models" --listen "unix:$work/socket" &
daemon=$!
ask() {
    curl -fsS --noproxy '*' --unix-socket "$work/socket" "http://localhost$1" "${@:2}"
}
ask /health --retry 20 --retry-delay 1 --retry-all-errors >/dev/null 2>&1 || die "no daemon"

for i in "${!lines[@]}"; do
    text=$(ask '/ocr?model=prices&format=text' --data-binary "@$work/$i.png")
    [[ $text == "${lines[i]}" ]] || die "read '${lines[i]}' as '$text'"
done
[[ $(ask /models/prices) == *'"external"'* ]] || die "a user's model must not pass for a bundled one"
echo "The new model read all ${#lines[@]} lines."
