#!/usr/bin/env bash
set -euo pipefail

tracker login <<<"$DEMO_TOKEN"
