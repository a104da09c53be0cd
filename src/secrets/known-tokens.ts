import { createRequire } from "node:module";

/** The part of a secretlint rule that a scan of one text needs. Its own engine is asynchronous, and planning is not. */
interface Rule {
  meta: { type: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: [number, number] }): void },
    options: object,
  ): { file?(source: { content: string; filePath: string }): unknown };
}

const require = createRequire(import.meta.url);
/** A URL's password is found by parsing, which also tells a stock one from a real one. */
const URL_WITH_LOGIN = /^[\w+.-]+:\/\/[^/]*@/;

/** The parts of a value that have the shape of a vendor's token, by secretlint's recommended rules. */
export function knownTokensIn(value: string): string[] {
  // Loaded here, so that a project with no long value never waits for it.
  const { rules }: { rules: Rule[] } = require("@secretlint/secretlint-rule-preset-recommend");
  const found: string[] = [];
  const context = {
    createTranslator: () => () => {},
    report: ({ range }: { range: [number, number] }) => void found.push(value.slice(...range)),
  };
  for (const rule of rules.filter(({ meta }) => meta.type === "scanner"))
    rule.create(context, {}).file?.({ content: value, filePath: ".env" });
  return found.filter((token) => !URL_WITH_LOGIN.test(token));
}
