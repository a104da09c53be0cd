import "reflect-metadata";
import { KeyObject, randomBytes } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";
import { memoize } from "../../base/memoize.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;

export interface Authority {
  certificate: string;
  /** What a TLS server needs to answer as this host. */
  contextFor(host: string): Promise<SecureContext>;
}

/** A certificate authority for one run. Its key cannot be exported, and is gone with the process. */
export async function createAuthority(): Promise<Authority> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);
  const serverKeys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const key = KeyObject.from(serverKeys.privateKey).export({ type: "pkcs8", format: "pem" });
  const common = {
    issuer: `CN=connector-evals gateway ${randomBytes(4).toString("hex")}`,
    signingKey: keys.privateKey,
    signingAlgorithm: ALGORITHM,
    // A virtual machine's clock can lag.
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 90 * DAY_MS),
  };
  // Strict verifiers, such as Python's, want key identifiers, key usages and critical constraints.
  const root = await x509.X509CertificateGenerator.create({
    ...common,
    subject: common.issuer,
    publicKey: keys.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });

  async function issue(host: string): Promise<SecureContext> {
    const certificate = await x509.X509CertificateGenerator.create({
      ...common,
      subject: "O=connector-evals",
      publicKey: serverKeys.publicKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
        await x509.SubjectKeyIdentifierExtension.create(serverKeys.publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    return createSecureContext({ key, cert: certificate.toString("pem") });
  }

  return { certificate: root.toString("pem"), contextFor: memoize(issue) };
}
