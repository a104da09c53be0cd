import asyncio
import logging

from . import channel, docker, jobs, preflight, provider, trials, watchdog

# Each trial's own log file has these lines.
logging.getLogger().addHandler(logging.NullHandler())
HANDLERS = {
    "checkJobs": jobs.check_jobs,
    "checkAgent": preflight.check_agent,
    "runTrial": trials.run_trial,
    "aggregateJob": jobs.aggregate_job,
    "describeSandboxes": docker.describe_sandboxes,
    "shellExec": provider.shell_exec,
    "shellWrite": provider.shell_write,
    "shellDownload": provider.shell_download,
}
watchdog.follow_parent(provider.keeps_sandboxes)
asyncio.run(channel.serve(HANDLERS))
