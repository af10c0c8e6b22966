# shellcheck shell=bash disable=SC2034 # $python is for the other parts
# Part of ./dev: gets the packages that packages.txt lists.

tools=$PWD/build/tools
export PATH=$tools/bin:$PATH

has_apt() {
    command -v apt-get >/dev/null
}

# Debian's python3-* packages are for its own interpreter, which need not be the first on PATH.
# Homebrew's takes modules only in a virtual environment.
if has_apt; then
    python=${PYTHON:-/usr/bin/python3}
elif [[ -x build/venv/bin/python ]]; then
    python=${PYTHON:-$PWD/build/venv/bin/python}
else
    python=${PYTHON:-python3}
fi

# Homebrew keeps what macOS also has out of the usual paths.
homebrew=
if ! has_apt && command -v brew >/dev/null; then
    homebrew=$(brew --prefix)
    PATH=$PATH:$homebrew/opt/llvm/bin
    for formula in curl expat libedit zlib; do
        PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$homebrew/opt/$formula/lib/pkgconfig
    done
    export PKG_CONFIG_PATH CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$homebrew
fi

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || die "there is no sudo; run this as root, then try again: $*"
        sudo "$@"
    fi
}

# Another installer, such as unattended-upgrades, may hold the lock on a new machine.
apt_as_root() {
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

update_package_lists() {
    [[ ${lists_updated:-} ]] && return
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
    local folder=$1 plan
    shift
    plan=$(apt-get --simulate --no-install-recommends install "$@") || return
    awk '$1 == "Inst" && $2 ~ /^lib/ && $2 !~ /^libjs/ {print $2}' <<<"$plan" |
        (cd "$folder" && xargs apt-get -qq download "$@")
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
    quietly download_debs "$folder" "$@" || die "could not download: $*"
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

# rows_lacking GROUP...: "PACKAGE PROBE HOMEBREW" for each line of those groups whose probe fails.
rows_lacking() {
    local groups package test formula group
    grep '^[a-z]' .dev/packages.txt | while read -r groups package test formula; do
        for group; do
            [[ ,$groups, == *",$group,"* ]] || continue
            if has_apt || [[ $formula != - ]]; then
                probe "$test" </dev/null || echo "$package $test $formula"
            fi
            break
        done
    done
}

# read_offers ROWS: leaves in $offers a line "PACKAGE VERSION" for each that apt can install.
read_offers() {
    update_package_lists
    offers=$(awk '{ gsub(/[|+]/, " ", $1); print $1 }' <<<"$1" | LC_ALL=C xargs apt-cache policy | awk '
        /^[^ ]/ { name = $1; sub(/:$/, "", name) }
        $1 == "Candidate:" && $2 != "(none)" { sub(/^[0-9]+:/, "", $2); print name, $2 }')
}

offered_version() {
    awk -v name="${1%%+*}" '$1 == name { print $2; exit }' <<<"$offers"
}

# offered_package PACKAGES PROBE: prints the first of PACKAGES that can satisfy PROBE.
offered_package() {
    local package version
    for package in ${1//|/ }; do
        version=$(offered_version "$package")
        if [[ $version ]] && is_at_least "$version" "$(least_version "$2")"; then
            echo "$package"
            return
        fi
    done
    return 1
}

# refuse_unoffered ROWS: stops, before anything is installed, if apt cannot supply one of them.
refuse_unoffered() {
    local package test version refused=
    while read -r package test _; do
        offered_package "$package" "$test" >/dev/null && continue
        version=$(offered_version "${package%%|*}")
        say "this needs $(describe "$test"). The system's packages have ${version:+only }${version:-none}."
        refused=yes
    done <<<"$1"
    [[ -z $refused ]] || die "please install that from its makers, then try again"
}

# get_with_apt ROWS
get_with_apt() {
    local package test entry packages offers missing=() servers=()
    read_offers "$1"
    refuse_unoffered "$1"
    while read -r package test _; do
        package=$(offered_package "$package" "$test")
        if [[ $test == server:* ]]; then
            servers+=("$(probe_name "$test")+$package")
        else
            missing+=("$package")
        fi
    done <<<"$1"
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
    for entry in "${servers[@]}"; do
        IFS=+ read -ra packages <<<"$entry"
        unpack_server "${packages[@]}"
    done
}

# list_missing ROWS
list_missing() {
    local package test formula formulas='' modules=''
    while read -r package test formula; do
        say "this needs $(describe "$test"); Debian packages it as ${package%%[|+]*}"
        case $formula in
        '') ;;
        pip:*) modules+=" ${formula#pip:}" ;;
        *) [[ "$formulas " == *" $formula "* ]] || formulas+=" $formula" ;;
        esac
    done <<<"$1"
    if [[ $formulas && ($homebrew || $OSTYPE == darwin*) ]]; then
        say "with Homebrew: brew install$formulas"
    fi
    if [[ $modules ]]; then
        say "for Python: python3 -m venv build/venv && build/venv/bin/pip install$modules"
    fi
}

# need GROUP...
need() {
    local rows
    rows=$(rows_lacking "$@")
    if [[ $rows ]] && has_apt; then
        get_with_apt "$rows"
        hash -r
        # An older program may come before the new one on PATH.
        rows=$(rows_lacking "$@")
    fi
    [[ $rows ]] || return 0
    list_missing "$rows"
    die "please set that up, then try again"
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

# need_conda PACKAGE[=VERSION]: unpacks a package of conda-forge's under build/tools/PACKAGE.
need_conda() {
    local prefix=$tools/${1%%=*}
    compgen -G "$prefix/conda-meta/${1%%=*}-*.json" >/dev/null && return
    command -v micromamba >/dev/null || die "this needs micromamba on PATH, to get $1 from conda-forge"
    say "unpacking $1 from conda-forge under build/tools"
    quietly micromamba create --yes --prefix "$prefix" --channel conda-forge "$1"
}

# Whether Jolt is under build/tools, after trying to get it. That build needs AVX2.
try_jolt() {
    grep -qs avx2 /proc/cpuinfo && (need_conda jolt-physics=5.5.0) && return
    say "going on without Jolt: the scenarios that need it will be skipped"
    return 1
}

# Points go, when run in clients/go, at Debian's copies of its dependencies in place of a proxy.
need_go_modules() {
    local module file=build/go/go.mod
    need go
    export GOFLAGS=-buildvcs=false
    [[ -d /usr/share/gocode/src/github.com/vmihailenco ]] || return 0
    mkdir -p build/go
    cp clients/go/go.mod "$file"
    for module in github.com/vmihailenco/{msgpack/v5,tagparser/v2}; do
        echo "replace $module => /usr/share/gocode/src/$module" >>"$file"
    done
    export GOFLAGS="$GOFLAGS -modfile=../../$file" GOPROXY=off
}
