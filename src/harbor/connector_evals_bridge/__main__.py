import asyncio
import logging

from . import (
    channel,
    datasets,
    docker,
    jobs,
    preflight,
    prompts,
    provider,
    provider_checks,
    snapshot,
    stopping,
    trials,
    watchdog,
)

# Each trial's own log file has these lines.
logging.getLogger().addHandler(logging.NullHandler())
HANDLERS: dict[str, channel.Handler] = {
    "checkJobs": jobs.check_jobs,
    "checkAgent": preflight.check_agent,
    "runTrial": trials.run_trial,
    "verifyAlone": trials.verify_alone,
    "stopAgent": stopping.stop_agent,
    "snapshotTrial": snapshot.snapshot_trial,
    "aggregateJob": jobs.aggregate_job,
    "describeSandboxes": docker.describe_sandboxes,
    "listTasks": datasets.list_tasks,
    "downloadTasks": datasets.download_tasks,
    "checkProvider": provider_checks.check_provider,
    "checkTrials": provider_checks.check_trials,
    "shellExec": provider.shell_exec,
    "shellWrite": provider.shell_write,
    "shellDownload": provider.shell_download,
}
prompts.keep_first_lines()
watchdog.follow_parent(provider.has_sandboxes)
asyncio.run(channel.serve(HANDLERS))
