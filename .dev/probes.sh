# shellcheck shell=bash disable=SC2154 # $python and $homebrew are set by packages.sh
# Part of ./dev: the probes of packages.txt, each of the form KIND:NAME or KIND:NAME>=VERSION.

probe_name() {
    local name=${1#*:}
    echo "${name%%>=*}"
}

least_version() {
    [[ $1 != *'>='* ]] || echo "${1##*>=}"
}

# is_at_least VERSION LEAST: by their numbers, from the left. Any version satisfies an empty LEAST.
is_at_least() {
    awk -v found="$1" -v least="$2" 'BEGIN {
        split(found, have, ".")
        count = split(least, want, ".")
        for (i = 1; i <= count; i++) {
            if (have[i] + 0 != want[i] + 0) exit have[i] + 0 < want[i] + 0
        }
    }'
}

program_for() {
    case $1 in
    python3) echo "$python" ;;
    chromium) echo "${CHROMIUM:-chromium}" ;;
    *) echo "$1" ;;
    esac
}

# Prints nothing for what is absent or does not run, as the stub for a snap does not.
found_version() {
    local name program text
    name=$(probe_name "$1")
    program=$(program_for "$name")
    case $1 in
    pkg-config:*) text=$(pkg-config --modversion "$name") ;;
    *) text=$("$program" --version || "$program" version) ;;
    esac 2>/dev/null </dev/null || return 0
    awk 'match($0, /[0-9]+(\.[0-9]+)+/) { print substr($0, RSTART, RLENGTH); exit }' <<<"$text"
}

probe() {
    local name=${1#*:}
    case $1 in
    *'>='*) is_at_least "$(found_version "$1")" "$(least_version "$1")" ;;
    command:* | server:*) command -v "$name" ;;
    pkg-config:*) pkg-config --exists "$name" ;;
    python:*) "$python" -c "import importlib.util as u; exit(not u.find_spec('$name'))" ;;
    header:*)
        local or='>) || __has_include(<'
        printf '#if !(__has_include(<%s>))\n#error\n#endif\n' "${name//|/$or}" |
            cc ${homebrew:+"-I$homebrew/include"} -E -
        ;;
    clang:*) [[ -e $(clang -print-file-name="$name") ]] ;;
    file:*) [[ -e $name ]] ;;
    *) return 1 ;;
    esac >/dev/null 2>&1
}

# What a probe asks for, in words, and what is there in its place.
describe() {
    local name least found=''
    name=$(probe_name "$1")
    least=$(least_version "$1")
    [[ -z $least ]] || found=$(found_version "$1")
    local wanted="$name${least:+ $least or later}"
    case $1 in
    command:chromium*) wanted+=" on PATH, or it or Chrome in \$CHROMIUM" ;;
    command:python3*) wanted+=" as $python, or in \$PYTHON" ;;
    command:* | server:*) wanted+=" on PATH" ;;
    pkg-config:*) wanted="the library $wanted, known to pkg-config" ;;
    python:*) wanted="the module $name for $python" ;;
    header:*) wanted="the header $name" ;;
    clang:*) wanted="clang's $name" ;;
    esac
    echo "$wanted${found:+ (found $found)}"
}
