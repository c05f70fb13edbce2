// What stands around hive in a test, all on loopback: a real Caddy, and a network that can fail.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:https";
import { type AddressInfo, type Server, type Socket, connect, createServer } from "node:net";
import { expect } from "@playwright/test";
import type { Hive } from "./hive";

export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

export async function end(child: ChildProcess): Promise<void> {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

/** Serves `directive` at `https://localhost:port`, and gives the file of the authority behind its certificate. */
export async function startCaddy(hive: Hive, port: number, directive: string): Promise<string> {
  const options = "admin off\nskip_install_trust\nauto_https disable_redirects\nocsp_stapling off";
  const site = `bind 127.0.0.1\ntls internal\n${directive}`;
  hive.write("Caddyfile", `{\n${options}\n}\nhttps://localhost:${port} {\n${site}\n}\n`);
  const env = { HOME: hive.root, PATH: process.env.PATH };
  const caddy = spawn("caddy", ["run"], { cwd: hive.root, env, stdio: "ignore" });
  hive.atEnd(() => end(caddy));
  const authority = hive.path(".local/share/caddy/pki/authorities/local/root.crt");
  await expect(async () => {
    const asking = get({ host: "localhost", family: 4, port, ca: readFileSync(authority), agent: false });
    (await once(asking, "response"))[0].resume();
  }).toPass();
  return authority;
}

/** Passes connections on to a port, until it fails as a phone's network does: without a word to either side. */
export class Network {
  port = 0;
  private readonly sockets: Socket[] = [];
  private isDown = false;

  static async to(port: number): Promise<Network> {
    const network = new Network(port);
    network.port = await listen(network.server);
    return network;
  }

  private readonly server: Server;

  private constructor(target: number) {
    this.server = createServer((near) => {
      if (this.isDown) return void near.destroy();
      const far = connect(target, "127.0.0.1");
      this.sockets.push(near, far);
      near.on("error", () => far.destroy()).pipe(far);
      far.on("error", () => near.destroy()).pipe(near);
    });
  }

  fail(): void {
    this.isDown = true;
    for (const socket of this.sockets) socket.unpipe().resume();
  }

  mend(): void {
    this.isDown = false;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}
