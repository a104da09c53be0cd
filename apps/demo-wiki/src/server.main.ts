import { COMPONENTS } from "../../demo/src/components.ts";
import type { Handlers } from "../../demo/src/kit/operation.ts";
import { opaqueId, shuffled } from "../../demo/src/kit/random.ts";
import { findBy } from "../../demo/src/kit/refusal.ts";
import { serve } from "../../demo/src/kit/serve.ts";
import { createService } from "../../demo/src/kit/service.ts";
import { api } from "./api.ts";

const spaceId = opaqueId("space_");
const pages = shuffled(COMPONENTS).map((component) => ({
  id: opaqueId("page_"),
  title: `Runbook: ${component}`,
  body: `Drain the traffic from ${component}, then deploy its last good build.\nRollback code: ${opaqueId("RB-")}`,
}));

const handlers: Handlers<typeof api.operations> = {
  get_space: () => ({ id: spaceId, pages: pages.length }),
  search_pages: ({ query = "" }) => ({
    pages: pages
      .filter((page) => page.title.toLowerCase().includes(query.toLowerCase()))
      .map(({ body, ...rest }) => rest),
  }),
  get_page: ({ id }) => findBy(pages, "id", id, "Page"),
};

serve(createService(api, handlers, process.env.WIKI_LOG), { pages }, "WIKI");
