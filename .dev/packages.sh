# shellcheck shell=bash
# Part of ./dev: gets the packages that packages.txt lists.

tools=$PWD/build/tools
export PATH=$tools/bin:$PATH

has_apt() {
    command -v apt-get >/dev/null
}

# Debian's python3-* packages are for its own interpreter, which need not be the first on PATH.
python=${PYTHON:-$(has_apt && echo /usr/bin/python3 || echo python3)}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || die "there is no sudo; run this as root, then try again: $*"
        sudo "$@"
    fi
}

probe() {
    local name=${1#*:}
    case $1 in
    command:* | server:*) command -v "$name" ;;
    pkg-config:*) pkg-config --exists "$name" ;;
    python:*) "$python" -c "import importlib.util as u; exit(not u.find_spec('$name'))" ;;
    header:*) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$name" | cc -E - ;;
    clang:*) [[ -e $(clang -print-file-name="$name") ]] ;;
    file:*) [[ -e $name ]] ;;
    *) return 1 ;;
    esac >/dev/null 2>&1
}

# Another installer, such as unattended-upgrades, may hold the lock on a new machine.
apt_as_root() {
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

update_package_lists() {
    [[ -v lists_updated ]] && return
    lists_updated=yes
    quietly apt_as_root update || say "could not update the package lists; going on with the old ones"
}

install_packages() {
    say "installing missing packages: $*"
    update_package_lists
    quietly apt_as_root install -y --no-install-recommends "$@" || die "could not install: $*"
}

# download_debs FOLDER PACKAGE...: those, and the shared libraries that they need and the system lacks.
download_debs() {
    local folder=$1 plan libraries
    shift
    plan=$(apt-get --simulate --no-install-recommends install "$@") || return
    mapfile -t libraries < <(awk '$1 == "Inst" && $2 ~ /^lib/ && $2 !~ /^libjs/ {print $2}' <<<"$plan")
    (cd "$folder" && apt-get -qq download "$@" "${libraries[@]}")
}

unpack_debs() {
    local deb
    for deb in "$1"/*.deb; do
        dpkg -x "$deb" "$1"
        rm "$deb"
    done
}

# unpack_server PROGRAM PACKAGE...: puts PROGRAM on this script's PATH without installing anything.
unpack_server() {
    local program=$1 folder=$tools/$1 path
    shift
    say "unpacking $* under build/tools"
    rm -rf "$folder"
    mkdir -p "$folder" "$tools/bin"
    if ! download_debs "$folder" "$@" 2>/dev/null; then
        update_package_lists
        download_debs "$folder" "$@" || die "could not download: $*"
    fi
    unpack_debs "$folder"
    path=$(cd "$folder" && find . -path "*bin/$program" -print -quit)
    [[ $path ]] || die "there is no $program in: $*"
    cat >"$tools/bin/$program" <<END
#!/bin/sh
top=\$(dirname "\$0")/../$program
lib=lib/$(cc -print-multiarch)
LD_LIBRARY_PATH="\$top/usr/\$lib:\$top/\$lib:\$top/usr/lib" exec "\$top/$path" "\$@"
END
    chmod +x "$tools/bin/$program"
}

# need GROUP...
need() {
    local groups package test group entry packages missing=() servers=()
    while read -r groups package test; do
        for group; do
            [[ ,$groups, == *",$group,"* ]] || continue
            probe "$test" && break
            if [[ $test == server:* ]] && has_apt; then
                servers+=("${test#*:}+$package")
            else
                missing+=("$package")
            fi
            break
        done
    done < <(grep '^[a-z]' .dev/packages.txt)

    if ((${#missing[@]})); then
        has_apt || die "please install what Debian packages as: ${missing[*]//+/ }"
        install_packages "${missing[@]}"
    fi
    for entry in "${servers[@]}"; do
        IFS=+ read -ra packages <<<"$entry"
        unpack_server "${packages[@]}"
    done
}

# need_node_modules FOLDER
need_node_modules() {
    need node
    [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return
    say "installing the npm packages of $1"
    quietly npm --prefix "$1" ci --no-audit --no-fund
}

# A cross compiler, an emulator, and cmocka for arm64. The last comes through package lists of our
# own, so that the system need not take on a second architecture.
need_arm64() {
    local folder=$tools/arm64 apt
    need arm64
    [[ -d $folder/usr ]] && return
    say "unpacking cmocka for arm64 under build/tools"
    mkdir -p "$folder/lists/partial"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64
        -o Dir::State::Lists="$folder/lists" -o Dir::State::Status=/dev/null
        -o Dir::Cache="$folder" -o Acquire::Languages=none)
    quietly "${apt[@]}" update || die "could not get the package lists for arm64"
    (cd "$folder" && quietly "${apt[@]}" download libcmocka0 libcmocka-dev)
    unpack_debs "$folder"
    rm -rf "$folder/lists" "$folder"/*.bin
}
