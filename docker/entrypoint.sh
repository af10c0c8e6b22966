#!/bin/bash
# Starts carom-server with the flags given, and with a token unless told how else to guard it.
set -euo pipefail

# make_token FILE MODE: keeps a token that is there already.
make_token() {
    [[ -s $1 ]] && return
    (umask 077 && od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >"$1.new")
    chmod "$2" "$1.new"
    mv "$1.new" "$1"
}

configured=${CAROM_TOKEN_FILE:-}
no_auth=${CAROM_NO_AUTH:-}
case ${no_auth,,} in 1 | true | yes | on) configured=yes ;; esac
for flag; do
    case $flag in --token-file | --token-file=* | --no-auth | --help | --version) configured=yes ;; esac
done

if [[ -z $configured ]]; then
    export CAROM_TOKEN_FILE=/data/token
    make_token "$CAROM_TOKEN_FILE" 600
    echo "carom: no token is configured, so using the random one in $CAROM_TOKEN_FILE" >&2
fi

# For a volume that is shared with a monitor, which reads the file as a member of our group.
if [[ ${CAROM_READ_TOKEN_FILE:-} == /read-token/token ]]; then
    make_token "$CAROM_READ_TOKEN_FILE" 640
fi

# The server takes this process's place, so that it gets SIGTERM itself.
exec carom-server "$@"
