import { expect, test } from "vitest";
import { host } from "../../src/project/fields.ts";

test.each(["localhost", "127.0.0.1", "127.1", "0x7f.1", "[::1]", "[0:0:0:0:0:0:0:1]", "[::ffff:7f00:1]"])(
  "the local host %s needs a port",
  (text) => {
    expect(host.safeParse(text).error?.issues[0].message).toContain("add the port");
    expect(host.parse(`${text}:3000`)).toBe(`${text}:3000`);
  },
);

test.each(["api.example.com", "*.example.com", "10.0.0.7"])("the host %s needs no port", (text) => {
  expect(host.parse(text)).toBe(text);
});
