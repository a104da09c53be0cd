"""A subclass of Harbor's adapter for each harness in src/harnesses."""

import os

SERVER_START_SECONDS = int(os.environ["CONNECTOR_EVALS_SERVER_START_SECONDS"])
