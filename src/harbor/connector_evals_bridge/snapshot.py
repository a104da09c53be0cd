"""Copies a running trial as it stands. Until its agent ends, the agent's logs are in the sandbox alone."""

import copy
import shutil
from pathlib import Path

from harbor.models.agent.context import AgentContext
from harbor.models.trial.paths import TrialPaths
from harbor.trial.trial import Trial

from .channel import current_trial

running: dict[str, Trial] = {}


async def snapshot_trial(name: str, target: str) -> None:
    current_trial.set(name)
    trial, paths = running[name], TrialPaths(Path(target))
    shutil.copytree(trial.paths.trial_dir, target, symlinks=True, ignore=shutil.ignore_patterns("artifacts"))
    result = trial.result.model_copy(deep=True)
    step = result.step_results[-1] if result.step_results else None
    usage = (step or result).agent_result
    if usage is not None and not trial._are_agent_logs_downloaded:
        await _add_logs(trial, paths.step_agent_dir(step.step_name) if step else paths.agent_dir, usage)
    paths.result_path.write_text(result.model_dump_json(indent=4))


async def _add_logs(trial: Trial, logs: Path, usage: AgentContext) -> None:
    config, source = trial.config.agent, trial.agent_env_paths.agent_dir
    await trial._download_role_logs(agent_config=config, source_dir=source, target_dir=logs)
    # The sessions of codex, which have its tokens, join its logs only when it ends.
    home = getattr(trial.agent, "_REMOTE_CODEX_HOME", None)
    if home is not None and not config.include_logs and not config.exclude_logs:
        await trial.agent_environment.download_dir(f"{home}/sessions", logs / "sessions")
    if usage.is_empty():
        reader = copy.copy(trial.agent)
        # For claude-code, Harbor would load LiteLLM, which takes seconds. The CLI prices the tokens.
        vars(reader).update(logs_dir=logs, _estimate_step_costs=lambda steps: None)
        reader.populate_context_post_run(usage)
