hosts: [api.github.com, uploads.github.com, codeload.github.com]
environment_env:
  GH_TELEMETRY: "false"
  GH_NO_UPDATE_NOTIFIER: "1"
  GH_PROMPT_DISABLED: "1"
setup_env:
  GITHUB_TOKEN: ${GITHUB_TOKEN}
