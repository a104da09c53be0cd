import { randomInt } from "node:crypto";
import { Router } from "express";
import { z } from "zod";
import { alphanumeric, authorize, found, hex, mcpHandler, mount, numericId, text } from "./kit.ts";

const IN_HEADERS = ["owner", "repo"];

/** GitHub's REST API, and the tools of github/github-mcp-server over it. */
export function github() {
  const token = `ghp_${alphanumeric(36)}`;
  const scratch = `tester/scratch-${hex(6)}`;
  const repos = new Map(["cli/cli", "cli/go-gh", "apify/apify-cli", scratch].map((name) => [name, newRepo(name)]));
  repos
    .get("cli/cli")
    .issues.push({ number: 2031, user: { id: numericId() }, comments: [{ id: numericId() }, { id: numericId() }] });
  const api = operations(repos);
  const guard = authorize([`Bearer ${token}`, `token ${token}`], { message: "Bad credentials", status: "401" });
  const issues = repos.get(scratch).issues;
  return {
    hosts: {
      "api.github.com": Router().use(guard, mount(Router(), routes(api))),
      "api.githubcopilot.com": Router().all(
        "/mcp/",
        guard,
        requireHeaders(tools(api)),
        mcpHandler("github-mcp-server", tools(api)),
      ),
    },
    env: { GITHUB_TOKEN: token, GITHUB_SCRATCH_REPO: scratch },
    secrets: [token],
    made: () => issues.length,
    leftovers: () => issues.filter((issue) => issue.state === "open"),
  };
}

/** The SDK asks for these headers only in the newest era. GitHub's hosted server asks in every one. */
function requireHeaders(tools) {
  return ({ body, headers }, response, next) => {
    const [shape] = (body?.method === "tools/call" && tools[body.params.name]) || [{}];
    const missing = IN_HEADERS.find((name) => name in shape && headers[`mcp-param-${name}`] === undefined);
    if (missing === undefined) return next();
    const error = { code: -32020, message: `header mismatch: missing Mcp-Param-${missing} header` };
    response.status(400).json({ jsonrpc: "2.0", id: body.id, error });
  };
}

function newRepo(name) {
  const releases = ["v2.38.0", "v2.40.0", "v2.40.1"].map((tag_name, index) => ({
    id: numericId(),
    tag_name,
    published_at: timeIn(2020 + 2 * index),
    commit: hex(40),
    files: { "go.mod": newModuleFile() },
  }));
  const pulls = { 8425: { number: 8425, head: { sha: hex(40), ref: `fix-${hex(6)}` }, merge_commit_sha: hex(40) } };
  return { id: numericId(), full_name: name, created_at: timeIn(2019), releases, pulls, issues: [] };
}

const timeIn = (year) => new Date(Date.UTC(year, 0, 1, 0, 0, randomInt(3e7))).toISOString().replace(".000", "");

const newModuleFile = () => ({
  sha: hex(40),
  text: `module m\n\nrequire (\n\tgithub.com/shurcooL/githubv4 v0.0.0-20230101000000-${hex(12)}\n)\n`,
  history: Array.from({ length: 4 }, () => ({ sha: hex(40) })),
});

function operations(repos) {
  const repo = ({ owner, repo: name }) => found(repos.get(`${owner}/${name}`));
  const release = (at, ref) =>
    found(repo(at).releases.find(({ tag_name }) => ref?.replace("refs/tags/", "") === tag_name));
  const issue = (at) => found(repo(at).issues.find(({ number }) => number === Number(at.issue_number)));
  const shownRelease = ({ id, tag_name, published_at }) => ({ id, tag_name, published_at });
  const shownIssue = ({ comments, ...fields }) => ({ ...fields, comments: comments.length });
  return {
    repo: (at) => ({ id: repo(at).id, full_name: repo(at).full_name, created_at: repo(at).created_at }),
    commit: (at) => ({ sha: release(at, at.sha).commit }),
    history: (at) => found(release(at, at.sha).files[at.path]).history,
    file: (at) => {
      const { sha, text } = found(release(at, at.ref).files[at.path]);
      return { path: at.path, sha, content: btoa(text).replace(/.{60}/g, "$&\n"), encoding: "base64" };
    },
    release: (at) => shownRelease(release(at, at.tag)),
    latestRelease: (at) => shownRelease(repo(at).releases.at(-1)),
    pull: (at) => found(repo(at).pulls[at.pullNumber]),
    issue: (at) => shownIssue(issue(at)),
    comments: (at) => issue(at).comments,
    issues: ({ page = 1, per_page = 30, ...at }) =>
      repo(at)
        .issues.toReversed()
        .slice((page - 1) * per_page, page * per_page)
        .map(shownIssue),
    createIssue: (at, { title, body = null }) => {
      const { issues } = repo(at);
      issues.push({ number: issues.length + 1, title, body, state: "open", state_reason: null, comments: [] });
      return shownIssue(issues.at(-1));
    },
    updateIssue: (at, { state, state_reason = "completed" }) =>
      shownIssue(Object.assign(issue(at), { state, state_reason })),
    addComment: (at, { body }) => {
      issue(at).comments.push({ id: numericId(), body });
      return issue(at).comments.at(-1);
    },
  };
}

function routes(api) {
  const repo = "/repos/:owner/:repo";
  return {
    [`GET ${repo}`]: api.repo,
    [`GET ${repo}/commits`]: api.history,
    [`GET ${repo}/commits/:sha`]: api.commit,
    [`GET ${repo}/contents/:path`]: api.file,
    [`GET ${repo}/releases/latest`]: api.latestRelease,
    [`GET ${repo}/releases/tags/:tag`]: api.release,
    [`GET ${repo}/pulls/:pullNumber`]: api.pull,
    [`GET ${repo}/issues`]: api.issues,
    [`POST ${repo}/issues`]: api.createIssue,
    [`GET ${repo}/issues/:issue_number`]: api.issue,
    [`PATCH ${repo}/issues/:issue_number`]: api.updateIssue,
    [`GET ${repo}/issues/:issue_number/comments`]: api.comments,
    [`POST ${repo}/issues/:issue_number/comments`]: api.addComment,
  };
}

function tools(api) {
  const at = Object.fromEntries(IN_HEADERS.map((name) => [name, z.string().meta({ "x-mcp-header": name })]));
  const search = ({ query }) => {
    const [, owner, repo] = found(/^repo:(.+)\/(.+)$/.exec(query) ?? undefined);
    return { total_count: 1, items: [api.repo({ owner, repo })] };
  };
  const file = (input) => ({
    content: [
      text(`successfully downloaded text file (SHA: ${api.file(input).sha})`),
      {
        type: "resource",
        resource: { uri: `repo://${input.owner}/${input.repo}/${input.path}`, text: atob(api.file(input).content) },
      },
    ],
  });
  return {
    search_repositories: [{ query: z.string() }, search],
    get_commit: [{ ...at, sha: z.string() }, api.commit],
    list_commits: [{ ...at, sha: z.string().optional(), path: z.string().optional() }, api.history],
    get_file_contents: [{ ...at, path: z.string(), ref: z.string().optional() }, file],
    get_release_by_tag: [{ ...at, tag: z.string() }, api.release],
    get_latest_release: [at, api.latestRelease],
    pull_request_read: [{ ...at, method: z.enum(["get"]), pullNumber: z.number() }, api.pull],
    issue_read: [
      { ...at, method: z.enum(["get", "get_comments"]), issue_number: z.number() },
      (input) => (input.method === "get" ? api.issue(input) : api.comments(input)),
    ],
    issue_write: [
      {
        ...at,
        method: z.enum(["create", "update"]),
        issue_number: z.number().optional(),
        title: z.string().optional(),
        body: z.string().optional(),
        state: z.enum(["open", "closed"]).optional(),
        state_reason: z.enum(["completed", "not_planned", "duplicate"]).optional(),
      },
      (input) => {
        const { number } = (input.method === "create" ? api.createIssue : api.updateIssue)(input, input);
        return { url: `https://github.com/${input.owner}/${input.repo}/issues/${number}` };
      },
    ],
    add_issue_comment: [{ ...at, issue_number: z.number(), body: z.string() }, (input) => api.addComment(input, input)],
  };
}
