// A push service and the browsers behind it. It shares no code with hive: it checks the VAPID token (RFC 8292) and
// decrypts (RFC 8291) with Node's own cryptography.
import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from "node:crypto";
import { type IncomingHttpHeaders, createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import type { PushMessage } from "../src/uhp/types";
import type { Hive } from "./hive";
import { listen } from "./servers";

export interface Delivery {
  message: PushMessage;
  headers: IncomingHttpHeaders;
  status: number;
  at: number;
  claims: { aud: string; sub: string; exp: number };
  key: string;
}

export class Mailbox {
  readonly deliveries: Delivery[] = [];
  /** For the next requests. After these, each gets 201. */
  readonly answers: [number, Record<string, string>?][] = [];
  private readonly pair = createECDH("prime256v1");
  private readonly auth = randomBytes(16);
  readonly subscription;

  constructor(endpoint: string) {
    const keys = { p256dh: this.pair.generateKeys("base64url"), auth: this.auth.toString("base64url") };
    this.subscription = { endpoint, expirationTime: null, keys };
  }

  /** Such as "blocked 201". */
  summary(): string[] {
    return this.deliveries.map(({ message, status }) => `${message.type} ${status}`);
  }

  decrypt(body: Buffer): PushMessage {
    const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), this.pair.getPublicKey(), sender]);
    const secret = Buffer.from(hkdfSync("sha256", this.pair.computeSecret(sender), this.auth, info, 32));
    const derive = (what: string, length: number) =>
      Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${what}\0`, length));
    const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
    cipher.setAuthTag(sealed.subarray(-16));
    const padded = Buffer.concat([cipher.update(sealed.subarray(0, -16)), cipher.final()]);
    return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
  }
}

function verified(authorization = ""): Pick<Delivery, "claims" | "key"> {
  const [, signed = "", claims = "", signature = "", key = ""] =
    /^vapid t=([^.]+\.([^.]+))\.([^,]+), k=(.+)$/.exec(authorization) ?? [];
  const point = Buffer.from(key, "base64url");
  const [x, y] = [1, 33].map((start) => point.toString("base64url", start, start + 32));
  const signer = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const proof = Buffer.from(signature, "base64url");
  if (!verify("sha256", Buffer.from(signed), { key: signer, dsaEncoding: "ieee-p1363" }, proof))
    throw new Error("the VAPID token is not signed by its key");
  return { claims: JSON.parse(Buffer.from(claims, "base64url").toString()), key };
}

export class PushService {
  origin = "";
  connections = 0;
  private readonly mailboxes: Mailbox[] = [];

  static async start(hive: Hive): Promise<PushService> {
    const service = new PushService();
    const server = createServer(async (request, response) => {
      const mailbox = service.mailboxes[Number(request.url?.slice(1))]!;
      const [message, { headers }] = [mailbox.decrypt(await buffer(request)), request];
      const [status, more] = mailbox.answers.shift() ?? [201];
      mailbox.deliveries.push({
        message,
        headers,
        status,
        at: Date.now(),
        ...verified(headers.authorization),
      });
      response.writeHead(status, more).end();
    });
    server.on("connection", () => (service.connections += 1));
    service.origin = `http://127.0.0.1:${await listen(server)}`;
    hive.atEnd(() => server.close().closeAllConnections());
    return service;
  }

  mailbox(): Mailbox {
    const mailbox = new Mailbox(`${this.origin}/${this.mailboxes.length}`);
    this.mailboxes.push(mailbox);
    return mailbox;
  }
}
