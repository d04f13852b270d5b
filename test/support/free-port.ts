import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** For a real server, which must be told its port before it starts. */
export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
