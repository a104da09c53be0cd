"""Checks jobs before a run, and sums them up for Harbor's viewer after it."""

import contextlib
from pathlib import Path
from typing import Any
from uuid import UUID

from harbor.job_plan import JobPlan
from harbor.models.job.config import JobConfig
from harbor.models.task.config import TaskConfig
from harbor.models.trial.result import TrialResult
from pydantic import ValidationError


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
    for path in job_dir.glob("*/result.json"):
        # The CLI's report names a damaged trial.
        with contextlib.suppress(ValueError):
            results.append(TrialResult.model_validate_json(path.read_bytes()))
            # The summary reads no trial's config, which is most of a result's memory.
            results[-1].config = results[0].config
    summary = plan.aggregate(results, n_total_trials=max(planned, len(results)))
    temporary = job_dir / "result.json.tmp"
    temporary.write_text(summary.model_dump_json(indent=4, exclude={"trial_results"}))
    temporary.replace(job_dir / "result.json")
