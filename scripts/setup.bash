# What the scripts share: Debian's packages, and building. Source it.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
    autoconf automake gcc libc6-dev make protobuf-c-compiler
    libdeflate-dev libjansson-dev libjpeg-dev libmicrohttpd-dev libmsgpack-dev
    libopenblas0-pthread libprotobuf-c-dev libstb-dev libwebp-dev libxxhash-dev libzmq3-dev
    curl
)
# On Ubuntu 22.04 it would push out pkg-config, which does as well.
command -v pkg-config >/dev/null || build_packages+=(pkgconf)
windows_packages=(cmake dpkg-dev gcc-mingw-w64-x86-64-posix nasm zip)
# Nothing here starts a service when it is installed; .ci/run adds the packages that do.
test_packages=(bats git jq libcmocka-dev procps python3 socat)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "there is no sudo here; as root, run: $*"
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null >&2
}

# A bare name is this machine's own build of the package, also beside one for another architecture.
is_installed() {
    local name=$1 states
    [[ $name == *:* ]] || name+=:$(dpkg --print-architecture)
    states=$(dpkg-query -W -f '${Status};' "$name" "${1%:*}:all" 2>/dev/null || true)
    [[ $states == *'ok installed;'* ]]
}

install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        [[ -f $root/build/Makefile ]] || say "this is not Debian; install its equivalents of: $*"
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    say "installing Debian packages: ${missing[*]}"
    apt_get update || say "the package lists could not all be updated; trying those at hand"
    apt_get install -y --no-install-recommends --no-remove "${missing[@]}" ||
        die "apt could not install these, or not without removing others: ${missing[*]}"
}

generate_configure() {
    [[ -x $root/configure ]] || (cd "$root" && autoreconf -i >&2)
}

# configure_in FOLDER [ARGUMENT]...: a folder that is configured already is left as it is.
configure_in() {
    local folder=$root/$1
    shift
    [[ ! -f $folder/Makefile ]] || return 0
    say "configuring in ${folder#"$root"/}/"
    generate_configure
    mkdir -p "$folder"
    (cd "$folder" && ../configure -q "$@" >&2)
}

# make_in FOLDER [ARGUMENT]...
make_in() {
    make -s --no-print-directory -j "${JOBS:-$(nproc)}" -C "$root/$1" "${@:2}"
}
