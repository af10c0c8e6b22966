#!/bin/bash
# Passes once the server has loaded its worlds. Bash opens the socket, which spares the image an HTTP client.
set -euo pipefail

case $CAROM_BIND in
0.0.0.0) host=127.0.0.1 ;;
::) host=::1 ;;
*) host=$CAROM_BIND ;;
esac

exec 3<>"/dev/tcp/$host/$CAROM_HTTP_PORT"
printf 'GET /healthz?ready HTTP/1.0\r\n\r\n' >&3
read -r -t 4 _ status _ <&3
# A node that drains or has lost etcd is not ready either, but a restart would only cost it its worlds.
[[ $status == 200 ]] || [[ $status == 503 && $(timeout 1 cat <&3) != *loading* ]]
