#!/bin/bash
# Asks the server for /healthz. Bash opens the socket, which spares the image an HTTP client.
set -euo pipefail

case $CAROM_BIND in
0.0.0.0) host=127.0.0.1 ;;
::) host=::1 ;;
*) host=$CAROM_BIND ;;
esac

exec 3<>"/dev/tcp/$host/$CAROM_HTTP_PORT"
printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3
read -r -t 4 _ status _ <&3
[[ $status == 200 ]]
