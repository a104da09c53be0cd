# The verifier's own image. It holds the tests, and the agent never runs in it.
FROM node:22-bookworm
COPY test.sh check.mjs /tests/
