# shellcheck shell=bash disable=SC2154 # $root, $tools and the like are set by ./dev
# Part of ./dev: checks for other systems than the one that it runs on.

# in_system FOLDER COMMAND...: the mounts are in a namespace of the command's own, and end with it.
in_system() {
    local name settings=(HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin "TERM=${TERM:-dumb}"
        NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt)
    for name in http_proxy https_proxy no_proxy CAROM_WERROR CMAKE_BUILD_PARALLEL_LEVEL; do
        [[ -z ${!name:-} ]] || settings+=("$name=${!name}")
    done
    # shellcheck disable=SC2016 # for the inner shell
    as_root unshare --mount --propagation private --pid --fork --kill-child sh -ec '
        mount --bind "$1" "$1"
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        mount --rbind /sys "$1/sys"
        exec chroot "$@"' sh "$1" env -i -C /carom "${settings[@]}" "${@:2}"
}

# Gives the system the host's way to the network, and the working tree but for ignored files.
furnish_system() {
    local file
    as_root cp -L /etc/hosts /etc/resolv.conf "$1/etc/"
    as_root cp -L /etc/ssl/certs/ca-certificates.crt "$1/etc/host-certificates.crt"
    as_root mkdir -p "$1/carom"
    as_root find "$1/carom" \( -path "$1/carom/build" -o -name node_modules \) -prune \
        -o ! -type d -exec rm {} +
    git ls-files -z --cached --others --exclude-standard | while IFS= read -r -d '' file; do
        [[ ! -e $file ]] || printf '%s\0' "$file"
    done | tar --null --files-from - --create | as_root tar --extract --no-same-owner -C "$1/carom"
}

command_debian_test() {
    [[ $OSTYPE == linux* ]] || die "debian-test needs Linux"
    need test bare
    if [[ ${1:-} == --root ]]; then
        system=${2:?--root needs a folder}
        [[ $system == /* ]] || system=$caller_dir/$system
        shift 2
    else
        system=$(mktemp -d "${TMPDIR:-/var/tmp}/carom-debian.XXXXXX")
        trap 'as_root rm -rf --one-file-system "$system"' EXIT
    fi
    # The mark keeps any other system, such as the host's, from being taken for one of ours.
    if [[ ! -e $system/.made-for-carom ]]; then
        [[ -z $(ls -A "$system" 2>/dev/null) ]] || die "--root must be new or empty: $system"
        say "making a bare Debian 13 in $system"
        quietly as_root mmdebstrap --variant=apt trixie "$system"
        as_root chmod 755 "$system"
        as_root touch "$system/.made-for-carom"
    fi
    furnish_system "$system"
    if (($#)); then
        in_system "$system" ./dev "$@"
    else
        in_system "$system" ./dev demo
        in_system "$system" ./dev test
    fi
}

command_macos_check() {
    local database=$root/build/macos
    has_apt || die "macos-check takes the libraries' headers from Debian's packages"
    need build pytest
    need_conda zig
    quietly cmake -S . -B "$database" -G Ninja -DCAROM_WERROR=ON
    quietly cmake --build "$database" --target generated
    "$python" .dev/check_macos.py "$tools/zig" "$database" "$jobs"
}
