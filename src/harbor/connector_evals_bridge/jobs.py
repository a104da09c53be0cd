"""Checks jobs before a run, and sums them up for Harbor's viewer after it."""

import contextlib
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from harbor.job_plan import JobPlan
from harbor.models.agent.context import AgentContext
from harbor.models.job.config import JobConfig
from harbor.models.task.config import TaskConfig
from harbor.models.trial.result import AgentInfo, ExceptionInfo, StepResult, TrialResult
from harbor.models.verifier.result import VerifierResult
from pydantic import BaseModel, ValidationError


class Summed(BaseModel):
    """What Harbor's summary reads of a result. The rest would take most of the time and memory."""

    task_name: str
    trial_name: str
    source: str | None = None
    started_at: datetime | None = None
    agent_info: AgentInfo
    agent_result: AgentContext | None = None
    verifier_result: VerifierResult | None = None
    exception_info: ExceptionInfo | None = None
    step_results: list[StepResult] | None = None


async def check_jobs(jobs: list[dict[str, Any]], task_files: list[str]) -> list[dict[str, Any]]:
    """What Harbor's own models refuse in these JobConfigs and task.toml files."""
    refusals: list[dict[str, Any]] = []
    for file, source in [*((None, job) for job in jobs), *((file, file) for file in task_files)]:
        try:
            if file is None:
                JobConfig.model_validate(source)
            else:
                TaskConfig.model_validate_toml(Path(file).read_text(encoding="utf-8-sig"))
        except ValidationError as error:
            refusals += [{"file": file, "path": found["loc"], "message": found["msg"]} for found in error.errors()]
        except ValueError as error:
            refusals.append({"file": file, "path": [], "message": str(error)})
    return refusals


async def aggregate_job(folder: str, job_id: str, planned: int) -> None:
    job_dir = Path(folder)
    config = JobConfig.model_validate_json((job_dir / "config.json").read_text())
    metrics = await JobPlan.resolve_metrics(config, [])
    plan = JobPlan.from_resolved(
        config, task_configs=[], metrics=metrics, task_download_results={}, job_id=UUID(job_id)
    )
    results: list[TrialResult] = []
    for trial_dir in job_dir.iterdir():
        # The CLI's report names a damaged trial.
        with contextlib.suppress(ValueError, OSError):
            text = (trial_dir / "result.json").read_bytes()
            like = results[0] if results else TrialResult.model_validate_json(text)
            results.append(like.model_copy(update=vars(Summed.model_validate_json(text))))
    summary = plan.aggregate(results, n_total_trials=max(planned, len(results)))
    temporary = job_dir / "result.json.tmp"
    temporary.write_text(summary.model_dump_json(indent=4, exclude={"trial_results"}))
    temporary.replace(job_dir / "result.json")
