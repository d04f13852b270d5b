import type { Provider } from "../backend.js";
import type { Connect } from "./connection.js";
import { Conversation } from "./conversation.js";
import { Server } from "./server.js";

/** A backend that holds a conversation for each job, over one provider's API. */
export function apiBackend(connect: Connect): Provider["open"] {
  return async (setting) => {
    const server = new Server(await connect(setting), setting);
    return (job, attempt) => new Conversation(server, job, attempt).run();
  };
}
