"""Usage: viewer.py RUN. Prints what Harbor's own viewer serves for a run's folder."""

import json
import sys
from pathlib import Path

from fastapi.testclient import TestClient
from harbor.viewer.server import create_app

viewer = TestClient(create_app(Path(sys.argv[1])))
jobs = {}
for job in viewer.get("/api/jobs").raise_for_status().json()["items"]:
    trials = viewer.get(f"/api/jobs/{job['name']}/trials").raise_for_status().json()["items"]
    jobs[job["name"]] = {"trials": job["n_total_trials"], "rewards": [trial["reward"] for trial in trials]}
print(json.dumps(jobs))
