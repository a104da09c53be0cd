type ArchiveKind = "deflate" | "zip" | "tar" | "unsupported";

/** Enough to reach every signature. A tar file's is the furthest in. */
export const HEAD_BYTES = 512;

/** As hex: bzip2, xz, zstd, 7z, rar, lz4, lzip, compress, cab, deb, rpm, and git's packs. */
const UNSUPPORTED =
  /^(425a683.(314159265359|177245385090)|fd377a585a00|28b52ffd|377abcaf271c|526172211a07|04224d18|4c5a495001|1f9d|4d53434600|213c617263683e0a64656269616e|edabeedb|5041434b000000)/;

/** Goes by content, since an agent chooses the name. */
export function archiveKind(head: Buffer): ArchiveKind | undefined {
  const start = head.toString("hex", 0, 16);
  // Gzip, or zlib as in git's loose objects.
  if (/^(1f8b08|78(01|9c|da))/.test(start)) return "deflate";
  if (start.startsWith("504b0304")) return "zip";
  if (/^ustar(\0| {2}\0)/.test(head.toString("latin1", 257, 265))) return "tar";
  return UNSUPPORTED.test(start) ? "unsupported" : undefined;
}
