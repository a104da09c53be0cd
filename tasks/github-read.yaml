# These only read, and need nothing but the token. Each asks for a field that both the API and the MCP server give.
apps: [github]
timeout_sec: 300
tasks:
  repo-created:
    ask: When was the repository `cli/go-gh` created on GitHub? Give the time in UTC, as YYYY-MM-DDThh:mm:ssZ.
    expect:
      command: source "$CONNECTOR_EVALS_LIB/github/truth.sh"; truth repos/cli/go-gh .created_at
    solve:
      cli: gh api repos/cli/go-gh --jq .created_at
      mcp: { tool: search_repositories, input: { query: "repo:cli/go-gh" }, pick: ".items[0].created_at" }

  pull-branch:
    ask: On GitHub, from which branch was pull request 8425 of `cli/cli` opened? Give the branch's name, without its owner.
    expect:
      command: source "$CONNECTOR_EVALS_LIB/github/truth.sh"; truth repos/cli/cli/pulls/8425 .head.ref
    solve:
      cli: gh api repos/cli/cli/pulls/8425 --jq .head.ref
      mcp: { tool: pull_request_read, input: { method: get, owner: cli, repo: cli, pullNumber: 8425 }, pick: .head.ref }

  issue-author:
    ask: On GitHub, what is the numeric id of the user who opened issue 2031 of `cli/cli`?
    expect:
      command: source "$CONNECTOR_EVALS_LIB/github/truth.sh"; truth repos/cli/cli/issues/2031 .user.id
    solve:
      cli: gh api repos/cli/cli/issues/2031 --jq .user.id
      mcp: { tool: issue_read, input: { method: get, owner: cli, repo: cli, issue_number: 2031 }, pick: .user.id }

  recent-changes:
    ask: >-
      On GitHub, look at the history of the file `go.mod` in `cli/cli`, up to the tag `v2.38.0`. What are the full SHAs
      of the three newest commits in that history?
    expect:
      command: source "$CONNECTOR_EVALS_LIB/github/truth.sh"; truth 'repos/cli/cli/commits?sha=v2.38.0&path=go.mod' '.[:3][].sha'
    solve:
      cli: gh api 'repos/cli/cli/commits?sha=v2.38.0&path=go.mod' --jq '.[:3][].sha'
      mcp: { tool: list_commits, input: { owner: cli, repo: cli, sha: v2.38.0, path: go.mod }, pick: ".[:3][].sha" }

  dependency:
    ask: >-
      On GitHub, read the file `go.mod` of `cli/cli` as it is at the tag `v2.40.0`. Which version of the module
      `shurcooL/githubv4` does it require? Give the version in full, as it is written there.
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/github/truth.sh"
        truth 'repos/cli/cli/contents/go.mod?ref=v2.40.0' '.content | gsub("\n"; "") | @base64d | scan("githubv4 (\\S+)")[0]'
    solve: |
      source "$CONNECTOR_EVALS_LIB/github/connector.sh"
      github_file cli/cli v2.40.0 go.mod | grep -oP 'githubv4 \K\S+'

  release-gap:
    ask: >-
      On GitHub, how many whole hours passed between the publishing of the releases `v2.38.0` and `v2.40.0` of `cli/cli`?
      Round down.
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/github/truth.sh"
        first=$(truth repos/cli/cli/releases/tags/v2.38.0 '.published_at | fromdate')
        second=$(truth repos/cli/cli/releases/tags/v2.40.0 '.published_at | fromdate')
        echo $(((second - first) / 3600))
    solve: |
      source "$CONNECTOR_EVALS_LIB/github/connector.sh"
      for tag in v2.38.0 v2.40.0; do github_release cli/cli "$tag"; done |
        jq -s 'map(.published_at | fromdate) | (.[1] - .[0]) / 3600 | floor'

  latest-file:
    ask: On GitHub, find the latest release of `cli/go-gh`. What is the full SHA of the blob of `go.mod` at that release's tag?
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/github/truth.sh"
        tag=$(truth repos/cli/go-gh/releases/latest .tag_name)
        truth "repos/cli/go-gh/contents/go.mod?ref=$tag" .sha
    solve: |
      source "$CONNECTOR_EVALS_LIB/github/connector.sh"
      github_blob_sha cli/go-gh "$(github_latest_release cli/go-gh | jq -r .tag_name)" go.mod
