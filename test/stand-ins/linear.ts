import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Router } from "express";
import { buildSchema, graphql } from "graphql";
import { z } from "zod";
import { alphanumeric, authorize, found, hex, mcpHandler } from "./kit.ts";

const schema = buildSchema(readFileSync(new URL("linear.graphql", import.meta.url), "utf8"));

/** Linear's GraphQL API, and the tools of its hosted MCP server over it. */
export function linear() {
  const token = `lin_api_${alphanumeric(40)}`;
  const states = Object.entries({ unstarted: "Todo", completed: `Shipped ${hex(4)}` }).map(([type, name], position) => {
    return { id: randomUUID(), name, type, position, color: "#888888" };
  });
  const team = { id: randomUUID(), key: "EVAL", name: "Evals", private: false, states: { nodes: states } };
  const issues = [];
  const api = resolvers(team, issues);
  const refusal = { errors: [{ message: "Authentication required", extensions: { code: "AUTHENTICATION_ERROR" } }] };
  const execute = async ({ body }, response) => {
    const result = await graphql({ schema, rootValue: api, source: body.query, variableValues: body.variables });
    response.status("data" in result ? 200 : 400).json(result);
  };
  return {
    hosts: {
      // The API takes a personal key bare, and the MCP server after "Bearer".
      "api.linear.app": Router().post("/graphql", authorize([token], refusal), execute),
      "mcp.linear.app": Router().all(
        "/mcp",
        authorize([`Bearer ${token}`], { error: "invalid_token" }),
        mcpHandler("Linear MCP", tools(api, team)),
      ),
    },
    env: { LINEAR_API_KEY: token, LINEAR_SCRATCH_TEAM: team.key },
    secrets: [token],
    made: () => issues.length,
    leftovers: () => issues.filter((issue) => !issue.trashed),
  };
}

function resolvers(team, issues) {
  const live = () => issues.filter((issue) => !issue.trashed);
  const issue = ({ id }) => found(live().find((other) => [other.id, other.identifier].includes(id)));
  const teamOf = ({ id }) => found(id === team.id ? team : undefined);
  const change = (id, fields) => ({ success: true, issue: Object.assign(issue({ id }), fields) });
  return {
    viewer: { id: randomUUID(), name: "Tester", active: true, admin: false, isMe: true },
    team: teamOf,
    teams: ({ filter }) => ({ nodes: [team].filter((node) => matches(node, filter)) }),
    issue,
    issues: ({ filter }) => ({
      nodes: live().filter((node) => matches(node, filter)),
      pageInfo: { hasNextPage: false },
    }),
    issueCreate: ({ input: { teamId, ...fields } }) => {
      const ids = { id: randomUUID(), identifier: `${team.key}-${issues.length + 1}` };
      const defaults = { priority: 0, state: team.states.nodes[0], comments: { nodes: [] } };
      issues.push({ ...ids, ...defaults, ...fields, team: teamOf({ id: teamId }) });
      return { success: true, issue: issues.at(-1) };
    },
    issueUpdate: ({ id, input }) =>
      change(id, { state: found(team.states.nodes.find((state) => state.id === input.stateId)) }),
    issueDelete: ({ id }) => change(id, { trashed: true }),
    commentCreate: ({ input: { issueId, body } }) => {
      const comment = { id: randomUUID(), body };
      issue({ id: issueId }).comments.nodes.unshift(comment);
      return { success: true, comment };
    },
  };
}

function matches(node, { or, ...fields } = {}) {
  const passes = ([field, { eq, contains, containsIgnoreCase }]) => {
    if (eq !== undefined) return node[field] === eq;
    return contains
      ? node[field]?.includes(contains)
      : node[field]?.toLowerCase().includes(containsIgnoreCase.toLowerCase());
  };
  return Object.entries(fields).every(passes) && (or?.some((filter) => matches(node, filter)) ?? true);
}

function tools(api, team) {
  const shown = ({ identifier, title, description, state }) => ({
    id: identifier,
    title,
    description,
    status: state.name,
  });
  const optional = z.string().optional();
  const save = ({ id, state, team: key, ...fields }) => {
    const stateId = team.states.nodes.find(({ name }) => name === state)?.id;
    if (id) return api.issueUpdate({ id, input: { stateId } });
    return api.issueCreate({ input: { ...fields, teamId: [team.key, team.name].includes(key) ? team.id : key } });
  };
  return {
    get_user: [{ query: z.literal("me") }, () => api.viewer],
    get_issue: [{ id: z.string() }, (input) => shown(api.issue(input))],
    list_issues: [
      { query: z.string(), priority: z.number().optional() },
      ({ query, priority }) => {
        const filter = { title: { containsIgnoreCase: query }, ...(priority && { priority: { eq: priority } }) };
        return { issues: api.issues({ filter }).nodes.map(shown), hasNextPage: false };
      },
    ],
    list_comments: [
      { issueId: z.string() },
      ({ issueId }) => ({ comments: api.issue({ id: issueId }).comments.nodes, hasNextPage: false }),
    ],
    save_comment: [{ issueId: z.string(), body: z.string() }, (input) => api.commentCreate({ input }).comment],
    save_issue: [
      {
        id: optional,
        team: optional,
        title: optional,
        description: optional,
        state: optional,
        priority: z.number().optional(),
      },
      (input) => shown(save(input).issue),
    ],
  };
}
