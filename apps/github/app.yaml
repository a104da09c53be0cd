# The website and raw files give the same answers as the API, so they count as the app too.
hosts:
  - api.github.com
  - api.githubcopilot.com
  - uploads.github.com
  - codeload.github.com
  - github.com
  - raw.githubusercontent.com
secrets: [GITHUB_TOKEN]
token_prefixes: [ghp_, gho_, ghu_, ghs_, github_pat_]
commands: [gh]
install:
  conda: [gh=2.102.0]
# Every kind of token may read a public repository, while an installation's token is refused at /user.
probe: gh api repos/cli/cli --silent
verifier_env:
  GITHUB_TOKEN: ${GITHUB_TOKEN}
# GitHub limits bursts, and allows 80 writes a minute.
max_concurrent_trials: 4
# https://docs.github.com/en/rest/using-the-rest-api/rate-limits-for-the-rest-api
refusals:
  - status: [403, 429]
    headers: { x-ratelimit-remaining: 0 }
    means: rate limit
    hint: The token's requests are used up for now. `gh api rate_limit` says until when.
  # This one may come with no header that tells it from a lack of rights.
  - status: 403
    body: secondary rate limit
    means: rate limit
  - status: 429
    means: rate limit
  # GraphQL gives the type RATE_LIMIT or RATE_LIMITED.
  - status: 200
    headers: { x-ratelimit-resource: graphql }
    body: '"type":"RATE_LIMIT'
    means: rate limit
