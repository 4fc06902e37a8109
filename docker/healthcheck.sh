#!/bin/sh
# Asks the server in this container, whose certificate is for a name other than loopback's.
scheme=http${TRIPLINE_TLS_CERT:+s}
curl --silent --show-error --fail --insecure --noproxy '*' \
    "$scheme://127.0.0.1:${TRIPLINE_HTTP##*:}/healthz" || exit 1
