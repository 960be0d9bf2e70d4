import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { BadInputError } from "../../shared/errors.ts";

export interface Listener {
  server: Server;
  url: string;
  close(): Promise<void>;
}

/** On loopback only. Port 0 takes any that is free. */
export async function listenOnLoopback(port: number): Promise<Listener> {
  const server = createServer();
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new BadInputError(`Port ${port} ${isTaken ? "is taken" : "cannot be used"}; choose another with --port`);
  }
  return {
    server,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
