#!/usr/bin/env node
import { runCli } from "../../demo/src/kit/cli.ts";
import { api } from "./api.ts";

runCli(api, ["wiki search-pages --query billing", "wiki get-page --id page_0123456789ab"]);
