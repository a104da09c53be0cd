export const MIN_OPAQUE_LENGTH = 20;
/** Fewer than that, since a token's prefix and separators do not look random. */
const MIN_RANDOM_CHARACTERS = 14;
/** Of a piece's neighbouring characters. Words have about a tenth, and random text half or more. */
const MAX_ODD_SHARE = 0.28;

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;
const HEX_ID = /(?<![\da-z])[\da-f]{32}(?![\da-z])/gi;
const DIGEST = /(?<![\da-z])([\da-f]{40}|[\da-f]{64})(?![\da-z])/gi;
const NAMES_AN_ID =
  /(?<!SESSION_)(?<![A-Z])(IDS?|[UG]UID|PAGE|PARENT|BLOCK|DATABASE|DB|DATASET|FOLDER|BOARD|SPACE|WORKSPACE|PROJECT|TEAM|ORG|ORGANI[SZ]ATION|TENANT|ACCOUNT|SUBSCRIPTION|ZONE|USER|ISSUE)(_?\d+)?$/i;
/** Webhooks and hosted MCP servers put their secret in the path. Pages and commits have shorter ids, or hex ones. */
const LONG_SEGMENT = /(?<=[^/]\/)[\w:=-]{32,}(?=[/?#]|$)/g;
const NAMES_A_DIGEST = /(^|_)(SHA\d*|COMMIT|REF|REV|REVISION|DIGEST|CHECKSUM)$/i;

/** For each letter from a to z, the letters that often follow it in a word. */
const FOLLOWERS = `bcdfgiklmnprstuvwxy aeilorsuy acehiklortuy adegilorsuy abcdefgilmnpqrstvwxy aefilortu aeghilnorsu
  aeimortuy abcdefgklmnoprstvxz aeosu aeisu adeilostuy abeimopuy acdefgiknostuvy abcdfgiklmnoprstuvwx aehiloprstu lu
  acdegiklmnorstuvy acehiklopstuy acehilorstuwy abcdegilmnprst aeio aehino pt eops ae`.split(/\s+/);

/** Whether a value looks random, and is no path, address, sentence, or id under one of these names. */
export function isOpaque(value: string, names: string[] = []): boolean {
  let text = value;
  if (names.some((name) => NAMES_AN_ID.test(name))) text = text.replace(UUID, "").replace(HEX_ID, "");
  if (names.some((name) => NAMES_A_DIGEST.test(name))) text = text.replace(DIGEST, "");
  const words = text.split(/\s+/);
  const plain = words.filter((word) => /^\p{L}{1,16}[.,;:!?]?$/u.test(word));
  const isSentence = words.length > 2 && plain.length > words.length / 2;
  return !isSentence && words.some((word) => !isLocation(word) && looksRandom(word));
}

/** Whether a web address has a part in its path that is too long and too random for a name or an id. */
export function hasOpaquePath(value: string): boolean {
  const segments = /^https?:\/\/\S+$/.test(value) ? (value.match(LONG_SEGMENT) ?? []) : [];
  return segments.some((segment) => looksRandom(segment.replace(UUID, "").replace(DIGEST, "").replace(HEX_ID, "")));
}

/** A path or a URL. Base64 has slashes too, but hardly ever a word before the first, or a file's extension. */
export function isLocation(text: string): boolean {
  return (
    /^([\w+.:-]+:\/\/|(~|\.\.?)\/|[A-Za-z]:\\)/.test(text) ||
    (/^(\/([a-z]{2,}|[A-Z][a-z]{3,})|\.?[a-z]{4,})([._-][\w.-]*)?\//.test(text) && !/\+|=$/.test(text)) ||
    /^[\w./@-]+\.[a-z][a-z\d]{1,5}$/.test(text)
  );
}

function looksRandom(word: string): boolean {
  if (word.length < MIN_OPAQUE_LENGTH) return false;
  const pieces = word.replace(UUID, (uuid) => uuid.replaceAll("-", "")).split(/[-_./:,;=@"'{}[\]]|[^ -~]/);
  return pieces.filter(isRandomPiece).join("").length >= MIN_RANDOM_CHARACTERS;
}

function isRandomPiece(piece: string): boolean {
  // Names of models and versions are made of short pieces such as A22B and fp8.
  if (piece.length < 6) return /[a-z].*[A-Z]|.[A-Z].*[a-z]|[^A-Za-z\d]/.test(piece);
  // Short names such as msgpackr are not spelt like words.
  if (piece.length < MIN_RANDOM_CHARACTERS && /^[a-z]+\d{0,2}$/.test(piece)) return false;
  if (/^[\da-f]{20,}$/i.test(piece)) return new Set(piece).size > 5;
  let odd = 0;
  for (let at = 1; at < piece.length; at++) odd += oddness(piece.slice(at - 1, at + 3));
  return odd / (piece.length - 1) > MAX_ODD_SHARE;
}

/** How unlike a word or a number the first two characters of a text are, from 0 to 1. */
function oddness(text: string): number {
  if (/^\d\d/.test(text)) return 0;
  // A new word in camel case.
  if (/^[a-z][A-Z][a-z]/.test(text)) return 0.5;
  if (!/^([A-Za-z][a-z]|[A-Z][A-Z])/.test(text)) return 1;
  const pair = text.toLowerCase();
  return FOLLOWERS[pair.charCodeAt(0) - "a".charCodeAt(0)]?.includes(pair.charAt(1)) ? 0 : 1;
}
