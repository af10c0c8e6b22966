# shellcheck shell=bash disable=SC2154 # $root, $jobs and the like are set by ./dev
# Part of ./dev: `./dev lint`. A linter is a function that takes the files of its kind.

lint_format() {
    if [[ $fix ]]; then clang-format -i "$@"; else clang-format --dry-run --Werror "$@"; fi
}

lint_includes() {
    "$python" .dev/check_includes.py "$@"
}

# Headers are checked through the sources that include them. A build of its own, which is never
# compiled, gives the flags of every source as clang spells them.
lint_tidy() {
    local database=$root/build/lint
    quietly cmake -S . -B "$database" -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCAROM_BUILD_BENCH=ON \
        -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ || return
    quietly cmake --build "$database" --target generated || return
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$jobs" clang-tidy --quiet -p "$database" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

lint_shell() {
    shellcheck --external-sources "$@"
}

# macOS has bash 3.2 and BSD's tools, and ShellCheck knows neither.
lint_portable() {
    local newer=(
        '\b(mapfile|readarray|coproc|globstar|lastpipe|inherit_errexit|BASHPID|EPOCH[A-Z]+)\b'
        '\b(declare|local) +-[a-z]*[Aglnu]' '(\[\[|&&|\|\||!) +-v ' '\bwait +-n' '&>>|\|&|;;?&'
        '\$\{[A-Za-z_0-9]+(\[[^]]*\])?(,|\^|@[A-Za-z])' '\[-[0-9]+\]\}' '\{[a-z_]+\}[<>]'
        '\b(realpath|nproc|tac|sha256sum|readlink +-f|sed +-[ir]|grep +-[a-zA-Z]*P|stat +-c|date +-d)\b'
    )
    grep -nHE "${newer[@]/#/-e}" "$@" | grep -v ":        '" || return 0
    say "those lines need bash 4 or GNU's tools"
    return 1
}

lint_python() {
    local check=(--check --diff) status=0
    [[ $fix ]] && check=()
    "$python" -m black --quiet --line-length 100 "${check[@]}" "$@" || status=1
    "$python" -m flake8 "$@" || status=1
    return $status
}

lint_mypy() {
    "$python" -m mypy --config-file .mypy.ini --no-error-summary "$@"
}

# The package's own `lint` script runs its linter and tsc.
lint_node() {
    need_node_modules clients/node
    [[ -z $fix ]] || npm --prefix clients/node run --silent format || return
    npm --prefix clients/node run --silent lint
}

lint_wasm() {
    need_node_modules clients/node
    need_node_modules clients/wasm
    [[ -z $fix ]] || npm --prefix clients/wasm run --silent format || return
    npm --prefix clients/wasm run --silent lint
}

lint_go() {
    need_go_modules
    [[ -z $fix ]] || gofmt -w "$@" || return
    ! gofmt -d "$@" | grep '' && (cd clients/go && go vet ./...)
}

lint_viewer() {
    need_node_modules tests/viewer
    [[ -z $fix ]] || npm --prefix tests/viewer run --silent format || return
    npm --prefix tests/viewer run --silent lint
}

lint_game() {
    need_game_modules
    [[ -z $fix ]] || npm --prefix "$game" run --silent format || return
    npm --prefix "$game" run --silent lint
}

lint_generated() {
    if [[ $fix ]]; then command_generate; else command_generate --check; fi
}

# run_linter NAME PATTERN [EXCEPT]: on those of $files that match PATTERN but not EXCEPT.
run_linter() {
    local path chosen=()
    while IFS= read -r path; do
        chosen+=("$path")
    done < <(printf '%s\n' "${files[@]}" | grep -E "$2" | grep -Ev "${3:-^$}")
    ((${#chosen[@]})) || return 0
    say "lint: $1 (${#chosen[@]} files)"
    "lint_$1" "${chosen[@]}" || failed+=("$1")
}

command_lint() {
    local fix='' path paths=() files=() failed=()
    if [[ ${1:-} == --fix ]]; then
        fix=yes
        shift
    fi
    need build lint
    for path; do
        [[ $path == /* ]] || path=$caller_dir/$path
        [[ -e $path ]] || die "there is no $path"
        paths+=("$path")
    done
    while IFS= read -r -d '' path; do
        [[ -f $path ]] && files+=("$path")
    done < <(git ls-files -z --cached --others --exclude-standard -- "${paths[@]}")
    ((${#files[@]})) || die "found no files to lint"

    run_linter game "^$game/"
    run_linter generated '^(proto|docs|clients/(node|python|go)|\.dev/generate)/'
    run_linter format '\.(c|h|cpp|hpp)$'
    run_linter includes '^(core|proto|server|clients)/.*\.[ch]$'
    run_linter shell '^(dev|\.ci/run|.*\.sh)$'
    run_linter portable '^(dev|\.ci/run|\.dev/.*\.sh)$'
    run_linter python '\.py$'
    run_linter mypy '\.py$' '(^|/)tests/'
    run_linter node '^clients/node/'
    run_linter wasm '^clients/(wasm|node/src)/'
    run_linter go '\.go$'
    run_linter viewer '^(server/http|tests)/viewer/'
    run_linter tidy '\.(c|cpp)$'
    ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
    say "lint is clean"
}
