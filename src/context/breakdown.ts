import { sum } from "../base/collections.ts";
import { hashOf } from "../base/files.ts";
import { type ContextShare, mergeShares } from "../record/context.ts";
import { type createOwners, type Owner, REST } from "./owners.ts";
import type { Piece } from "./pieces.ts";
import type { ModelInput } from "./request.ts";
import { apportion, weigh } from "./weigh.ts";

/** Divides a request's input tokens among their owners. Without the provider's `total`, it gives the estimate itself. */
export type Breakdown = (input: ModelInput, total?: number) => ContextShare[];

interface Weighed {
  owner: Owner;
  text: number;
  unseen: number;
}

/** A guess for an image or a block of reasoning, until a request of text alone has shown the model's scale. */
const UNSEEN_TOKENS = 1000;
/** The keys and brackets in which a provider shows the model a tool. */
const TOOL_FRAME_TOKENS = 16;

/** For the requests of one trial, in their order. Each repeats most of the last, so a piece is weighed once. */
export function createBreakdown(stretchesOf: ReturnType<typeof createOwners>): Breakdown {
  const known = new Map<string, Weighed[]>();
  let scale: number | undefined;

  const weighPiece = (piece: Piece): Weighed[] =>
    stretchesOf(piece).flatMap(({ owners, text }, index) => {
      const [frame, unseen] = index === 0 ? [piece.type === "tool" ? TOOL_FRAME_TOKENS : 0, piece.unseen] : [0, 0];
      const share = { text: (frame + weigh(text)) / owners.length, unseen: unseen / owners.length };
      return owners.map((owner) => ({ owner, ...share }));
    });

  return ({ pieces }, given) => {
    const items = pieces
      .filter((piece) => !(piece.type === "tool" && piece.deferred))
      .flatMap((piece) => {
        const key = hashOf(JSON.stringify({ ...piece, text: "" }) + piece.text);
        const earlier = known.get(key);
        const weighed = earlier ?? weighPiece(piece);
        known.set(key, weighed);
        return weighed.map((item) => ({ ...item, isNew: earlier === undefined }));
      });
    const [text, unseen] = [sum(items.map((item) => item.text)), sum(items.map((item) => item.unseen))];
    const total = given ?? Math.round(text + unseen * UNSEEN_TOKENS);
    if (text + unseen === 0) return [{ ...REST, tokens: total }];
    if (unseen === 0) scale = total / text;
    // What the text does not explain belongs to the images and the reasoning, and must not swell the schemas.
    const each = scale && unseen > 0 ? Math.max(total / scale - text, 0) / unseen : UNSEEN_TOKENS;
    const tokens = apportion(
      total,
      items.map((item) => item.text + item.unseen * each),
    );
    const shares = items.map(({ owner, isNew }, index): ContextShare => {
      const share = tokens[index] ?? 0;
      return { ...owner, tokens: share, ...(owner.part === "results" && { returned: isNew ? share : 0 }) };
    });
    return mergeShares(shares).filter((share) => share.tokens > 0);
  };
}
