import { api } from "./api.ts";
import { createData } from "./data.ts";
import { createHandlers } from "./handlers.ts";
import { serve } from "./kit/serve.ts";
import { createService } from "./kit/service.ts";

const data = createData();
serve(createService(api, createHandlers(data), process.env.DEMO_LOG), data, "DEMO");
