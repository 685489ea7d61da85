# The steps of .ci/run. Each runs in the project's root, and fails with its first failing command.
# shellcheck shell=bash disable=SC2154

ci_packages=(
    # Linters and sanitizers
    clang clang-format clang-tidy libclang-rt-dev shellcheck
    # Peers of the tests
    chromium haproxy libonnx-testdata prometheus python3-venv strace systemd
    # Other processors
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross libc6:arm64 libcmocka-dev:arm64
    libprotobuf-c-dev:arm64 qemu-user
    gcc-arm-linux-gnueabihf libc6-dev-armhf-cross libc6:armhf libcmocka-dev:armhf libprotobuf-c-dev:armhf
    # The package
    build-essential debhelper lintian man-db
    # The wheel, and the peers of its tests
    ccache cmake nasm
    libxcb-randr0 libxcb-render0 libxcb-shm0 libxcb-xfixes0 tesseract-ocr x11-utils xdotool xfonts-base xvfb
    # Windows
    "${windows_packages[@]}" unzip wine64
    # Training
    fonts-dejavu-core
    # The drawn test of the bundled weights
    fonts-noto-cjk
)

install_ci_packages() {
    as_root dpkg --add-architecture arm64
    as_root dpkg --add-architecture armhf
    install_packages "${build_packages[@]}" "${test_packages[@]}" "${ci_packages[@]}"
}

tracked() {
    git -c safe.directory="$root" ls-files -- "$@"
}

# serves_sample COMMAND...: started as the daemon, it must read a sample rightly and stop cleanly.
serves_sample() {
    local socket expected text daemon
    socket=$(mktemp -u)
    expected=$(awk -F '\t' '$1 == "jp.png" { print $NF }' "$root/samples/expected.tsv")
    "$@" serve --listen "unix:$socket" &
    daemon=$!
    text=$(curl -sS --retry 120 --retry-delay 1 --retry-all-errors --unix-socket "$socket" \
        --data-binary "@$root/samples/jp.png" 'http://localhost/ocr?model=jp&format=text' || true)
    kill "$daemon"
    wait "$daemon"
    echo "read: $text"
    [[ -n $text && $text == "$expected" ]]
}

# The C that only the interop tests reach in full. Without the corpus, which would take minutes.
instrumented_interop() {
    CNOCRD=$root/$1/cnocrd .venv/bin/pytest -qx -k 'not upstream' "${@:2}"
}

step_build() {
    configure_in build --enable-werror
    make_in build
}

step_test() {
    step_build
    scripts/test
}

step_python() {
    scripts/python-env --torch
}

step_lint() {
    scripts/check-layers
    tracked '*.c' '*.h' | xargs clang-format --dry-run --Werror
    { tracked '*.sh' '*.bash' '*.bats' && tracked | xargs grep -lIE '^#!.*[/ ](ba)?sh$'; } |
        sort -u | xargs shellcheck -x
    .venv/bin/ruff check
    .venv/bin/ruff format --check
    tracked '*.py' ':!tests/' | xargs .venv/bin/mypy
}

step_tidy() {
    tracked '*.c' ':!src/sys/windows/' |
        xargs -n 8 -P "${JOBS:-$(nproc)}" sh -c 'make -s -C build tidy FILES="$*"' -
}

step_interop() {
    CNOCRD=$root/build/cnocrd .venv/bin/pytest -q -rs tests/interop
}

step_wheel() {
    CNOCRD=$root/build/cnocrd tests/python/check-install
}

step_windows() {
    tests/windows/run
}

step_training() {
    CNOCRD=$root/build/cnocrd PYTHON=$root/.venv/bin/python tests/training/smoke.sh
}

# With gcc: clang takes minutes to instrument the unrolled kernels. The fuzzers use clang.
step_sanitize() {
    configure_in build-sanitize \
        CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
    make_in build-sanitize
    make_in build-sanitize check VERBOSE=1 BATS_FLAGS='--filter-tags !uninstrumented'
    instrumented_interop build-sanitize tests/interop/test_{convert,operators,zerorpc}.py
}

step_threads() {
    configure_in build-threads CC=clang --enable-werror CFLAGS='-O2 -gline-tables-only -fsanitize=thread'
    make_in build-threads
    export TSAN_OPTIONS="halt_on_error=1 suppressions=$root/.ci/tsan.supp"
    make_in build-threads tests/unit/library
    build-threads/tests/unit/library
    CNOCRD=$root/build-threads/cnocrd bats --filter-tags concurrent tests/integration
    instrumented_interop build-threads tests/interop/test_zerorpc.py
}

step_syscalls() {
    export CNOCRD=$root/build/cnocrd
    tests/systemd/check-syscalls
    tests/systemd/check-syscalls .venv/bin/pytest -q -k 'not upstream' tests/interop/test_zerorpc.py
}

step_fuzz() {
    scripts/fuzz 4
}

# What is in question is the tarball. Without -O2 and -g it compiles sooner.
step_distcheck() {
    make_in build distcheck VERBOSE=1 DISTCHECK_CONFIGURE_FLAGS='CFLAGS=-O1'
}

step_aarch64() {
    configure_in build-aarch64 --host=aarch64-linux-gnu --disable-program --enable-werror \
        CFLAGS=-O2 PKG_CONFIG=pkg-config PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig
    make_in build-aarch64
    make_in build-aarch64 check VERBOSE=1 LOG_COMPILER=qemu-aarch64
}

# As on 32-bit Raspberry Pi OS: the kernel says aarch64, and the compiler makes code for ARMv6.
step_armv6() {
    local cc='arm-linux-gnueabihf-gcc -march=armv6+fp -marm'
    configure_in build-armv6 --host=aarch64-linux-gnu --disable-program --enable-werror \
        CC="$cc" CFLAGS=-O1 AR=arm-linux-gnueabihf-ar RANLIB=arm-linux-gnueabihf-ranlib \
        PKG_CONFIG=pkg-config PKG_CONFIG_LIBDIR=/usr/lib/arm-linux-gnueabihf/pkgconfig
    grep '^LIBS = .*-latomic' build-armv6/Makefile
    make_in build-armv6
    make_in build-armv6 tests/unit/exec/network_test
    qemu-arm build-armv6/tests/unit/exec/network_test

    # The rest needs libraries that are not installed for this processor, so it is only checked.
    # shellcheck disable=SC2086
    tracked 'src/*.c' ':!src/nn/' ':!src/sys/windows/' | xargs $cc -fsyntax-only -std=c11 -Wall -Wextra -Werror \
        -include build-armv6/config.h -Isrc -Iinclude -Ibuild/src -DPKGDATADIR='""' -DSYSCONFDIR='""' \
        -idirafter /usr/include/x86_64-linux-gnu
}

# A processor without AVX: no newer instruction may have slipped in, and OpenBLAS must take over.
step_nehalem() {
    unset OPENBLAS_CORETYPE # it would name the real processor
    serves_sample qemu-x86_64 -cpu Nehalem build/cnocrd
    # And the portable kernels must, where OpenBLAS does not load.
    mkdir -p build-ci/no-blas
    : >build-ci/no-blas/libopenblas.so.0
    serves_sample qemu-x86_64 -cpu Nehalem -E LD_LIBRARY_PATH=build-ci/no-blas build/cnocrd \
        2>build-ci/no-blas/log
    grep 'isa portable' build-ci/no-blas/log
    # Any maker's processor gets the SIMD kernels that it can run.
    qemu-x86_64 -cpu max,vendor=HygonGenuine build/cnocrd read --isa avx2 -m azur_lane samples/digits.png |
        grep -x 47113
}

step_deb() {
    local work
    work=$(mktemp -d)
    # shellcheck disable=SC2064
    trap "rm -rf '$work'; as_root dpkg --purge cnocrd libcnocrd-dev libcnocrd0 2>/dev/null" EXIT
    mkdir "$work/cnocrd"
    tracked | tar -c -T - | tar -x -C "$work/cnocrd"
    cd "$work/cnocrd" || return
    DEB_BUILD_OPTIONS="nocheck parallel=${JOBS:-$(nproc)}" dpkg-buildpackage -b -us -uc
    lintian --allow-root --fail-on error,warning "$work"/*.changes
    as_root dpkg -i "$work"/cnocrd_*.deb
    cd / || return
    serves_sample /usr/bin/cnocrd
    systemd-analyze verify cnocrd.service cnocrd.socket
    as_root dpkg -i "$work"/libcnocrd{0,-dev}_*.deb
    "$root/tests/library/check-installed"
    as_root dpkg --purge cnocrd libcnocrd-dev libcnocrd0
    [[ ! -e /usr/bin/cnocrd && ! -e /etc/cnocrd.conf && ! -e /usr/share/cnocrd ]]
}
