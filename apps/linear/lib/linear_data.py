"""Linear's API, for tasks' checks and scripts. A trial's issues have its id in their titles."""

import os
from typing import Any
from urllib.error import HTTPError

from connector_evals import request_json, trial_id

Record = dict[str, Any]

TEAM = """query ($key: String!) {
  teams(filter: {key: {eq: $key}}) { nodes { id key states { nodes { id name type } } } }
}"""
ISSUES = """query ($text: String!) {
  issues(first: 20, filter: {title: {contains: $text}}) {
    nodes { id identifier title description priority team { key } state { type } comments { nodes { body } } }
  }
}"""


def api(query: str, **variables: Any) -> Record:
    # A personal key goes without "Bearer".
    headers = {"Authorization": os.environ["LINEAR_API_KEY"]}
    body = {"query": query, "variables": variables}
    try:
        reply = request_json("https://api.linear.app/graphql", headers=headers, method="POST", body=body)
    except HTTPError as error:
        # A rate limit comes as a 400, which would count against the agent in a sandbox that has no gateway.
        raise ConnectionError(f"Linear refused the request: {error.read().decode(errors='replace')}") from error
    if reply.get("errors"):
        raise ConnectionError(f"Linear refused the request: {reply['errors']}")
    return reply["data"]


def scratch_team() -> Record:
    key = os.environ["LINEAR_SCRATCH_TEAM"].upper()
    teams = api(TEAM, key=key)["teams"]["nodes"]
    if not teams:
        raise SystemExit(f'Linear has no team with the key "{key}". Set LINEAR_SCRATCH_TEAM to a key such as ENG.')
    return teams[0]


def trial_title(subject: str) -> str:
    return f"{subject} (connector-evals {trial_id()})"


def create_issue(team: Record, subject: str, **fields: Any) -> Record:
    query = "mutation ($input: IssueCreateInput!) { issueCreate(input: $input) { issue { id identifier } } }"
    return api(query, input={"teamId": team["id"], "title": trial_title(subject), **fields})["issueCreate"]["issue"]


def add_comment(issue: Record, body: str) -> None:
    query = "mutation ($input: CommentCreateInput!) { commentCreate(input: $input) { success } }"
    api(query, input={"issueId": issue["id"], "body": body})


def comments(issue: Record) -> list[str]:
    return [comment["body"].strip() for comment in issue["comments"]["nodes"]]


def trial_issues() -> list[Record]:
    return api(ISSUES, text=trial_id())["issues"]["nodes"]


def delete_issues() -> None:
    for issue in trial_issues():
        api("mutation ($id: String!) { issueDelete(id: $id) { success } }", id=issue["id"])
