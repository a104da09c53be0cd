import type { Readable } from "node:stream";
import { json } from "node:stream/consumers";

/** Reads a request's JSON, and leaves the stream open for the answer. */
export async function readJson<T>(stream: Readable): Promise<T> {
  return (await json(stream.iterator({ destroyOnReturn: false }))) as T;
}
