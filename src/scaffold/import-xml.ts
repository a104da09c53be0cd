import { basename } from "node:path";
import { parseXml, type XmlDocument, XmlElement, XmlError } from "@rgrove/parse-xml";
import { InputError, type Problem, throwIfAny } from "../base/errors.ts";
import { literal } from "../base/placeholders.ts";
import { readText, shown } from "../base/text.ts";
import { renderSuite, type SuiteEntry } from "./suite-file.ts";

/** The suite for an evaluation file of Anthropic's mcp-builder: `qa_pair`s at any depth, each a `question` and an `answer`. */
export function suiteFromXml(path: string, app: string): { content: string; tasks: number } {
  const text = readText(path);
  const file = shown(path);
  const pairs = pairsIn(parse(text, file));
  if (pairs.length === 0) {
    const message = "has no <qa_pair>. Each needs a <question> and an <answer>, as mcp-builder writes them.";
    throw new InputError([{ file, message }]);
  }
  const problems: Problem[] = [];
  let [line, counted] = [1, 0];
  const entries = pairs.map((pair, index): SuiteEntry => {
    line += text.slice(counted, pair.start).split("\n").length - 1;
    counted = pair.start;
    const [question = "", answer = ""] = ["question", "answer"].map((name) => {
      const [element, ...others] = elementsOf(pair).filter((child) => child.name === name);
      const value = element?.text.trim() ?? "";
      if (value === "" || others.length > 0)
        problems.push({ file, line, message: `this <qa_pair> needs one <${name}>, with text in it.` });
      else if (element && elementsOf(element).length > 0)
        problems.push({ file, line, message: `this <${name}> holds an element. Write each < of its text as &lt;.` });
      return value;
    });
    // A decimal stays text, since the version 1.10 is not 1.1.
    const expect = /^(0|-?[1-9]\d{0,14})$/.test(answer) ? Number(answer) : literal(answer);
    return { key: `q${index + 1}`, task: { ask: literal(question.replace(/\n[ \t]+/g, "\n")), expect } };
  });
  throwIfAny(problems);
  const comment = `Imported from ${basename(path)}. A task is unproved until it has a \`solve\`.`;
  return { content: renderSuite(comment, { apps: [app] }, entries), tasks: entries.length };
}

function parse(text: string, file: string): XmlDocument {
  try {
    return parseXml(text, { includeOffsets: true });
  } catch (error) {
    if (error instanceof RangeError) throw new InputError([{ file, message: "is nested too deeply to read." }]);
    if (!(error instanceof XmlError)) throw error;
    const fault = error.message.replace(/ \(line .*/s, "");
    const message = `is not XML: ${fault}. In a text, write & as &amp; and < as &lt;.`;
    throw new InputError([{ file, line: error.line, message }]);
  }
}

function pairsIn(parent: XmlDocument | XmlElement): XmlElement[] {
  return elementsOf(parent).flatMap((child) => (child.name === "qa_pair" ? child : pairsIn(child)));
}

function elementsOf({ children }: XmlDocument | XmlElement): XmlElement[] {
  return children.filter((child) => child instanceof XmlElement);
}
