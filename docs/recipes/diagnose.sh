#!/bin/sh
# diagnose.sh ASSET TIMESTAMP FILE: send little-endian float32 samples. Needs curl 7.87 or later.
curl --silent --show-error --fail-with-body --retry 3 "$SLGPN_URL/diagnose" \
    --header "Authorization: Bearer $SLGPN_API_KEY" \
    --header "Content-Type: application/octet-stream" \
    --url-query "asset=$1" --url-query "timestamp=$2" \
    --data-binary "@$3"
