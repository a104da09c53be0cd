import { type Api, text } from "./kit/operation.ts";

export const PAGE_SIZE = 20;
const STATUSES = ["open", "closed"];
export const PRIORITIES = ["low", "medium", "high", "urgent"];

const key = { ...text("The issue's key, such as TRK-1234."), "x-mcp-header": "Key" };
const status = { type: "string", description: "The issue's status.", enum: STATUSES } as const;
const priority = { type: "string", description: "The issue's priority.", enum: PRIORITIES } as const;
const title = text("The issue's title.");
const body = text("The issue's description.");
const component = text("A component's name.");
const label = text("A label's name.");

export const api = {
  name: "tracker",
  description: "An issue tracker. Each issue belongs to a component, and each component to a team.",
  domain: "demo.test",
  operations: {
    get_workspace: { description: "Show the workspace, with its labels.", method: "GET", path: "/workspace" },
    search_issues: {
      description: `Find the issues that match every filter, ${PAGE_SIZE} to a page, without their descriptions and comments.`,
      method: "GET",
      path: "/issues",
      optional: {
        query: text("Text that the title contains, in any case."),
        status,
        priority,
        component,
        label,
        page: { type: "integer", description: "The page to show, from a result's next_page. Default: 1.", minimum: 1 },
      },
    },
    get_issue: {
      description: "Show an issue, with its description and comments.",
      method: "GET",
      path: "/issues/{key}",
      required: { key },
    },
    create_issue: {
      description: "Open an issue.",
      method: "POST",
      path: "/issues",
      required: { title, component },
      optional: { body, priority },
    },
    update_issue: {
      description: "Change the given fields of an issue.",
      method: "PATCH",
      path: "/issues/{key}",
      required: { key },
      optional: { title, body, status, priority },
    },
    delete_issue: {
      description: "Delete an issue for good.",
      method: "DELETE",
      path: "/issues/{key}",
      required: { key },
    },
    add_comment: {
      description: "Comment on an issue.",
      method: "POST",
      path: "/issues/{key}/comments",
      required: { key, body: text("The comment's text.") },
    },
    add_label: {
      description: "Put one of the workspace's labels on an issue.",
      method: "POST",
      path: "/issues/{key}/labels",
      required: { key, label },
    },
    list_components: { description: "List the components and their teams' ids.", method: "GET", path: "/components" },
    get_team: {
      description: "Show a team, with its on-call channel.",
      method: "GET",
      path: "/teams/{id}",
      required: { id: text("The team's id, as a component gives it.") },
    },
  },
} as const satisfies Api;
