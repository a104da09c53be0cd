import asyncio
import logging

from . import channel, jobs, trials

# Each trial's own log file has these lines.
logging.getLogger().addHandler(logging.NullHandler())
asyncio.run(
    channel.serve({"checkJobs": jobs.check_jobs, "runTrial": trials.run_trial, "aggregateJob": jobs.aggregate_job})
)
