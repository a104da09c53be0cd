import { type Api, text } from "../../demo/src/kit/operation.ts";

export const api = {
  name: "wiki",
  description: "A wiki of runbooks.",
  domain: "wiki.test",
  operations: {
    get_space: { description: "Show the wiki's id and number of pages.", method: "GET", path: "/space" },
    search_pages: {
      description: "Find pages, without their text.",
      method: "GET",
      path: "/pages",
      optional: { query: text("Text that the title contains, in any case.") },
    },
    get_page: {
      description: "Show a page, with its text.",
      method: "GET",
      path: "/pages/{id}",
      required: { id: text("The page's id.") },
    },
  },
} as const satisfies Api;
