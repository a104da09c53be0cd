#!/usr/bin/env bash
set -euo pipefail

curl -fsS http://api:8000/orders | jq '.[] | select(.arrived == "damaged").id' | while read -r id; do
  curl -fsS -X POST "http://api:8000/orders/$id/refund"
done
