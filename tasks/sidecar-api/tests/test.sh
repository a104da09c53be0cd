#!/usr/bin/env bash
node /tests/check.mjs
