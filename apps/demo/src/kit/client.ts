import { once } from "node:events";
import { json, text } from "node:stream/consumers";
import { hasBody, type Operation } from "./operation.ts";

/** Makes exactly one request. The global fetch would take longer to load than the request takes. */
export async function send(
  address: string,
  token: string,
  operation: Operation,
  input: Record<string, string>,
): Promise<unknown> {
  const { method, path } = operation;
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(input[name] ?? ""));
  const url = new URL(filled, address);
  const others = Object.entries(input).filter(([name]) => !path.includes(`{${name}}`));
  if (!hasBody(operation)) url.search = new URLSearchParams(others).toString();

  const { request } = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const sent = request(url, { method, headers }).end(
    hasBody(operation) ? JSON.stringify(Object.fromEntries(others)) : undefined,
  );
  const [response] = await once(sent, "response");
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}: ${await text(response)}`);
  return json(response);
}
