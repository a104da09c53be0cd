#!/usr/bin/env node
import { api } from "./api.ts";
import { runCli } from "./kit/cli.ts";

runCli(api, [
  'tracker search-issues --query "date picker" --status open',
  "tracker get-issue --key TRK-1234",
  'tracker add-comment --key TRK-1234 --body "Fixed in the next build."',
]);
