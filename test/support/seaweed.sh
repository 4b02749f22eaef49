#!/usr/bin/env bash
# Becomes a SeaweedFS that keeps its state in DIR, and serves S3 on IP:PORT to the access key "test"
# with the secret key "secret". It also uses the next seven ports of 127.0.0.1.
set -euo pipefail

(($# == 3)) || { echo "usage: ${0##*/} DIR IP PORT" >&2; exit 1; }
dir=$1 ip=$2 port=$3
cd -- "$dir"
echo '{"identities": [{"name": "test", "actions": ["Admin"],
  "credentials": [{"accessKey": "test", "secretKey": "secret"}]}]}' >s3.json
exec "${KUBE_BIN:?}/weed" -logtostderr server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 \
  -master.telemetry=false -master.electionTimeout 200ms -master.heartbeatInterval 50ms \
  -master.volumeSizeLimitMB 1024 -volume.max 30 -volume.preStopSeconds 0 \
  -s3 -s3.config s3.json -s3.ip.bind "$ip" -s3.port "$port" -s3.port.iceberg 0 \
  -s3.localSocket "$dir/s3.sock" -filer.localSocket "$dir/filer.sock" \
  -s3.port.grpc $((port + 1)) -master.port $((port + 2)) -master.port.grpc $((port + 3)) \
  -volume.port $((port + 4)) -volume.port.grpc $((port + 5)) \
  -filer.port $((port + 6)) -filer.port.grpc $((port + 7))
