# shellcheck shell=bash
# The set-up that the scripts share, for Debian 12 with GCC 16. The script that reads this sets `root` to the top of the checkout.

build_packages=(
    binutils ca-certificates libc6-dev meson ninja-build pkg-config python3
    clang-22 libclang-22-dev lld-22 llvm-22-dev libzstd-dev zlib1g-dev
    libhwloc-dev libxxhash-dev uthash-dev ocl-icd-opencl-dev opencl-c-headers libze-dev spirv-headers
    gnuplot-nox libcsv-dev libdw-dev libjansson-dev
)
test_packages=(clinfo gdb groff-base libcmocka-dev locales python3-numpy python3-pyopencl spirv-tools)
lint_packages=(clang-format-22 clang-tidy-22 flake8 git mypy shellcheck)

say() {
    echo "${0##*/}: $*" >&2
}

# Installs those of the named packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian, so these packages or their like are taken to be installed: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "installing missing packages: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "that needs root, and there is no sudo; as root, run: apt-get install ${missing[*]}"
            exit 1
        fi
        as_root=(sudo)
    fi
    # One unreachable third-party source fails the update, though Debian's own lists have been fetched.
    "${as_root[@]}" apt-get -qq update >&2 || say "some package lists could not be updated"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

install_for_running() {
    install_packages "${build_packages[@]}"
}

install_for_testing() {
    install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
}

install_for_fuzzing() {
    install_packages "${build_packages[@]}" "${test_packages[@]}" libclang-rt-22-dev
}

install_for_packaging() {
    install_packages "${build_packages[@]}" build-essential debhelper
}

# configure DIRECTORY [OPTION...]: an existing directory is looked at afresh, since packages may have arrived.
configure() {
    local directory=$1
    shift
    if [[ -f $directory/build.ninja ]]; then
        set -- --reconfigure "$@"
    fi
    meson setup "$@" "$directory" "${root:?}" >&2
}
