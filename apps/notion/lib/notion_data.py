"""Notion's API, for tasks' checks and scripts. All that a trial makes lies in one page, which has its id as a title."""

import os
import time
from collections.abc import Iterator
from typing import Any
from urllib.error import HTTPError

from connector_evals import request_json, trial_id

Record = dict[str, Any]

RETRIES = 5


def api(path: str, method: str = "GET", body: Any = None, retries: int = RETRIES) -> Record:
    headers = {"Authorization": f"Bearer {os.environ['NOTION_TOKEN']}", "Notion-Version": "2025-09-03"}
    try:
        return request_json(f"https://api.notion.com/v1/{path}", headers=headers, method=method, body=body)
    except HTTPError as error:
        # A set-up's burst can pass three requests a second. 409 is two trials adding to one page at once.
        if error.code not in (409, 429, 529) or retries == 0:
            raise
        time.sleep(float(error.headers.get("Retry-After", "1")))
        return api(path, method, body, retries - 1)


def rich(content: str) -> list[Record]:
    return [{"type": "text", "text": {"content": content}}]


def plain(pieces: list[Record]) -> str:
    return "".join(piece["plain_text"] for piece in pieces).strip()


def block(kind: str, content: str, **fields: Any) -> Record:
    return {"type": kind, kind: {"rich_text": rich(content), **fields}}


def text_of(found: Record) -> str:
    """A block's text, or the title of a page or database."""
    content = found[found["type"]]
    return content.get("title") or plain(content.get("rich_text", []))


def create_page(parent: str, title: str, *blocks: Record) -> str:
    body = {"parent": {"page_id": parent}, "properties": {"title": {"title": rich(title)}}, "children": list(blocks)}
    return api("pages", "POST", body)["id"]


def children(parent: str) -> Iterator[Record]:
    page = api(f"blocks/{parent}/children")
    yield from page["results"]
    while page["has_more"]:
        page = api(f"blocks/{parent}/children?start_cursor={page['next_cursor']}")
        yield from page["results"]


def named(parent: str, text: str) -> list[str]:
    """The ids of the blocks, pages and databases in the parent that have this text or title."""
    return [found["id"] for found in children(parent) if text_of(found) == text]


def create_trial_page(*blocks: Record) -> str:
    return create_page(os.environ["NOTION_SCRATCH_PAGE"], f"connector-evals {trial_id()}", *blocks)


def trial_pages() -> list[str]:
    # Not by search, whose index lags behind.
    return named(os.environ["NOTION_SCRATCH_PAGE"], f"connector-evals {trial_id()}")


def trash_pages() -> None:
    """The API cannot delete a page for good. What lies in a page goes to the trash with it."""
    for page in trial_pages():
        api(f"pages/{page}", "PATCH", {"in_trash": True})
