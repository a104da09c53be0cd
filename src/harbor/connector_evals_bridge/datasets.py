"""Has Harbor list and download remote tasks, into folders that never change afterwards."""

import contextlib
import hashlib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harbor.environments.definition import environment_content_hash
from harbor.models.job.config import DatasetConfig
from harbor.models.task.id import GitTaskId, LocalTaskId, PackageTaskId
from harbor.registry.client.git_repo import GitRepoRegistryClient, ResolvedRepo
from harbor.tasks.client import TaskClient

TaskId = GitTaskId | PackageTaskId | LocalTaskId


async def list_tasks(dataset: dict[str, Any]) -> list[dict[str, Any]]:
    config = DatasetConfig.model_validate(dataset)
    with _explained():
        if config.repo and config.repo.startswith("file://"):
            ids = await _list_local_repository(config, config.repo)
        else:
            ids = [task.get_task_id() for task in await config.get_task_configs()]
    return [{"name": _name_of(task), "id": task.model_dump(mode="json")} for task in ids]


async def download_tasks(ids: list[dict[str, Any]], store: str) -> list[str]:
    """Returns each task's folder, which has the task's name."""
    tasks = [_parse(task) for task in ids]
    folders = {task: folder for task in tasks if (folder := _pinned_folder(task, Path(store))) and folder.exists()}
    missing = [task for task in dict.fromkeys(tasks) if task not in folders]
    Path(store).mkdir(parents=True, exist_ok=True)
    with _explained(), tempfile.TemporaryDirectory(dir=store, prefix=".incoming-") as incoming:
        downloads = await TaskClient().download_tasks(missing, output_dir=Path(incoming))
        for task, path in zip(missing, downloads.paths, strict=True):
            folders[task] = path.resolve() if isinstance(task, LocalTaskId) else _move_to_store(task, path, Path(store))
    return [str(folders[task]) for task in tasks]


async def _list_local_repository(config: DatasetConfig, source: str) -> list[TaskId]:
    """Harbor's parser takes only addresses with a host, but its client reads any repository."""
    url, _, ref = source.rpartition("@") if re.search(r"@[^/]+$", source) else (source, "", "")
    repo = ResolvedRepo(host="", org="", name=Path(url).stem, git_url=url, ref=ref or None)
    repo.resolved_sha = ref if _is_pin(ref) else None
    client = GitRepoRegistryClient(repo, path=config.path, registry_path=config.registry_path)
    metadata = await client.get_dataset_metadata("@".join(filter(None, [config.name, config.version])))
    return list(metadata.task_ids)


def _parse(task: dict[str, Any]) -> TaskId:
    kind = GitTaskId if "git_url" in task else PackageTaskId if "org" in task else LocalTaskId
    return kind.model_validate(task)


def _move_to_store(task: TaskId, download: Path, store: Path) -> Path:
    folder = _pinned_folder(task, store) or store / environment_content_hash(download) / _name_of(task)
    folder.parent.mkdir(exist_ok=True)
    try:
        download.rename(folder)
    except OSError:
        # An earlier run, or one beside this, has put the same files there.
        if not folder.exists():
            raise
    return folder


def _pinned_folder(task: TaskId, store: Path) -> Path | None:
    """Where the task belongs, if its id says all about its content."""
    version = task.git_commit_id if isinstance(task, GitTaskId) else getattr(task, "ref", None)
    key = hashlib.sha256(task.model_dump_json().encode()).hexdigest()[:32]
    return store / key / _name_of(task) if _is_pin(version) else None


def _is_pin(version: str | None) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}|(sha256:)?[0-9a-f]{64}", version or "") is not None


def _name_of(task: TaskId) -> str:
    return Path(task.get_name()).name or Path(getattr(task, "git_url", "")).stem


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Harbor's errors leave out what git said, and name its own temporary folders."""
    try:
        yield
    except subprocess.CalledProcessError as error:
        raise RuntimeError(f"git {error.cmd[1]} failed: {error.stderr.decode(errors='replace').strip()}") from error
    except FileNotFoundError as error:
        missing = Path(error.filename).name if error.filename else None
        raise RuntimeError(f'"{missing}" was not found' if missing else str(error)) from error
    except ExceptionGroup as group:
        raise group.exceptions[0] from group
