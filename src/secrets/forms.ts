const BASE64_LINE = 76;

/**
 * The ways in which a program writes a value, as strings of bytes (latin1). Every value gives a list of the same
 * length and order, so one value's forms can stand for another's. A form that the value does not have is empty.
 */
export function formsOf(value: string): string[] {
  const json = escapeJson(value);
  const ascii = json.replace(/[\u007f-\uffff]/g, escapeUnicode);
  const escaped = [json, ascii, json.replaceAll("/", "\\/"), json.replace(/[<>&]/g, escapeUnicode)];
  // Trajectories hold JSON inside JSON strings.
  const texts = [value, ...escaped, ...escaped.map(escapeJson), ...urlForms(value), ...base64Forms(value)];
  return texts.map(toBytes);
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function escapeJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function escapeUnicode(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function urlForms(value: string): string[] {
  const component = encodeURIComponent(value);
  const strict = component.replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const form = new URLSearchParams({ v: value }).toString().slice(2);
  const lowerCase = component.replace(/%../g, (code) => code.toLowerCase());
  return [
    component,
    strict,
    strict.replaceAll("%2F", "/"),
    strict.replaceAll("%20", "+"),
    form,
    lowerCase,
    encodeURI(value),
  ];
}

function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  // The characters at either end also depend on the neighbouring bytes, so they are no part of the form.
  const cores = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6)),
  );
  const aligned = cores[0] ?? "";
  // The `base64` command breaks a long value over lines.
  const lines = [0, 1].map((line) => aligned.slice(line * BASE64_LINE, (line + 1) * BASE64_LINE));
  return [
    ...cores,
    ...cores.map((core) => core.replaceAll("+", "-").replaceAll("/", "_")),
    ...lines.map((line) => (line.length < 16 ? "" : line)),
  ];
}
