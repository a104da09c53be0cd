"""Validates a trial with Harbor's models, and has its adapters turn a harness's logs into a trajectory."""

import sys
from pathlib import Path

from harbor.agents.installed.claude_code import ClaudeCode
from harbor.agents.installed.codex import Codex
from harbor.agents.installed.opencode import OpenCode
from harbor.models.agent.context import AgentContext
from harbor.models.trial.error_policy import ERROR_POLICIES
from harbor.models.trial.result import TrialResult

ADAPTERS = {"claude-code": ClaudeCode, "codex": Codex, "opencode": OpenCode}

for trial in map(Path, sys.argv[1:]):
    file = trial / "result.json"
    result = TrialResult.model_validate_json(file.read_text())
    result.agent_result = AgentContext()
    adapter = ADAPTERS[result.agent_info.name](logs_dir=trial / "agent", model_name=result.config.agent.model_name)
    adapter.populate_context_post_run(result.agent_result)
    file.write_text(result.model_dump_json())

for name, policy in ERROR_POLICIES.items():
    print(name, policy.cause)
