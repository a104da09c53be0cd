import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expect, test } from "vitest";

const root = resolve(import.meta.dirname, "..");
const manual = readdirSync(resolve(root, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const prose = (file: string) => readFileSync(file, "utf8").replace(/^```.*?^```/gms, "");

const relativeLinks = (file: string) =>
  [...prose(file).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link = ""]) => link).filter((link) => !/^[a-z]+:/.test(link));

/** The anchors that GitHub gives a page's headings. */
const anchors = (file: string) =>
  [...prose(file).matchAll(/^#+ (.+)$/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(["README.md", ...manual])("every relative link in %s leads to a file, and to one heading in it", (page) => {
  const file = resolve(root, page);
  const broken = relativeLinks(file).filter((link) => {
    const [path, anchor] = link.split("#");
    const target = path ? resolve(dirname(file), path) : file;
    if (!existsSync(target)) return true;
    return anchor !== undefined && anchors(target).filter((found) => found === anchor).length !== 1;
  });
  expect(broken).toEqual([]);
});
