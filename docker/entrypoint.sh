#!/bin/sh
# Gives a new server its secret, and then becomes the container's command. A secret anywhere else
# is the operator's, and if it is missing the server should say so.
set -eu

secret=/secret/key
if [ "${2:-}" = serve ] && [ "${TRIPLINE_SECRET_FILE:-}" = $secret ] && [ ! -e $secret ]; then
    draft=$(mktemp $secret.XXXXXX)
    head -c 32 /dev/urandom | base64 >"$draft"
    # Of servers that share the volume and start together, the first wins.
    ln "$draft" $secret 2>/dev/null || [ -e $secret ]
    rm "$draft"
fi
exec "$@"
