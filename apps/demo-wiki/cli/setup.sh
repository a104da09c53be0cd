#!/usr/bin/env bash
set -euo pipefail

wiki login <<<"$WIKI_TOKEN"
