import { createRequire } from "node:module";

type Parser = typeof import("unbash");

/** It takes long to load, and most commands never need it. */
export function shellParser(): Parser {
  return createRequire(import.meta.url)("unbash");
}
