#!/usr/bin/env bats
# Machines that lack something, or have something else in its place.
# shellcheck disable=SC2016

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# program NAME SCRIPT: puts it in bin/.
program() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "the scripts never have apt remove a package, nor replace a pkg-config" {
    program apt-get 'echo "$*" >>calls'
    program dpkg 'echo amd64'
    program dpkg-query false
    program sudo 'exec "$@"'
    program pkg-config true
    PATH=$PWD/bin:$PATH bash -c 'source "$1"; install_packages "${build_packages[@]}"' - \
        "$ROOT/scripts/setup.bash"
    run -0 grep ' install ' calls
    contains "$output" ' --no-remove '
    [[ $output == *libjansson-dev* && $output != *pkgconf* ]]
}

@test "the portable kernels read a line" {
    run -0 "$CNOCRD" read --isa portable --model azur_lane "$SAMPLES/digits.png"
    [[ $output == 47113 ]]
}
