import { type api, PAGE_SIZE } from "./api.ts";
import { type Data, type Issue, keyOf, newIssue } from "./data.ts";
import type { Handlers } from "./kit/operation.ts";
import { opaqueId } from "./kit/random.ts";
import { findBy, Refusal } from "./kit/refusal.ts";

export function createHandlers(data: Data): Handlers<typeof api.operations> {
  const issueAt = (key: string): Issue => findBy(data.issues, "key", key, "Issue");
  return {
    get_workspace: () => data.workspace,
    search_issues({ query = "", label, page = 1, ...fields }) {
      const found = data.issues.filter(
        (issue) =>
          issue.title.toLowerCase().includes(query.toLowerCase()) &&
          (!label || issue.labels.includes(label)) &&
          Object.entries(fields).every(([field, value]) => issue[field as keyof typeof fields] === value),
      );
      const end = page * PAGE_SIZE;
      const issues = found.slice(end - PAGE_SIZE, end).map(({ body, comments, ...summary }) => summary);
      return { issues, total: found.length, next_page: end < found.length ? page + 1 : null };
    },
    get_issue: ({ key }) => issueAt(key),
    create_issue({ title, ...fields }) {
      findBy(data.components, "name", fields.component, "Component");
      const issue = newIssue(keyOf(++data.last_number), title, fields);
      data.issues.push(issue);
      return issue;
    },
    update_issue: ({ key, ...fields }) => Object.assign(issueAt(key), fields),
    delete_issue({ key }) {
      data.issues.splice(data.issues.indexOf(issueAt(key)), 1);
      return { deleted: key };
    },
    add_comment({ key, body }) {
      const comment = { id: opaqueId("com_"), body };
      issueAt(key).comments.push(comment);
      return comment;
    },
    add_label({ key, label }) {
      if (!data.workspace.labels.includes(label)) throw new Refusal(404, `Label ${label} not found`);
      const issue = issueAt(key);
      issue.labels = [...new Set([...issue.labels, label])];
      return issue;
    },
    list_components: () => ({ components: data.components }),
    get_team: ({ id }) => findBy(data.teams, "id", id, "Team"),
  };
}
