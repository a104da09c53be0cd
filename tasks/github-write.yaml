# These WRITE to $GITHUB_SCRATCH_REPO: a few issues, which `cleanup` closes.
apps: [github]
timeout_sec: 300
env:
  GITHUB_TOKEN: ${GITHUB_TOKEN}
  GITHUB_SCRATCH_REPO: ${GITHUB_SCRATCH_REPO}
cleanup: python3 -c 'import github_data; github_data.close_issues()'
tasks:
  copy:
    setup: |
      python3 - <<'END'
      import json, secrets
      from github_data import create_issue, scratch_repo
      code = f"r{secrets.token_hex(6)}"
      source = create_issue("Refund approved", f"The approval code is {code}.")
      target = create_issue("Refund waiting", "This needs the approval code.")
      print(json.dumps({"repo": scratch_repo(), "source": source["number"], "target": target["number"], "code": code}))
      END
    ask: >-
      On GitHub, issue {{source}} of `{{repo}}` gives an approval code. Add one comment to issue {{target}} that holds
      that code and nothing else. Change nothing else.
    check: |
      GITHUB_SCRATCH_REPO={{repo}} python3 - {{code}} <<'END'
      import sys
      from github_data import comments, trial_issues
      found = [(issue["state"], comments(issue)) for issue in trial_issues()]
      assert found == [("open", []), ("open", [sys.argv[1]])], found
      END
    solve: |
      source "$CONNECTOR_EVALS_LIB/github/connector.sh"
      code=$(github_issue {{repo}} {{source}} | jq -er '.body | scan("code is (\\w+)")[0]')
      github_add_comment {{repo}} {{target}} "$code"
