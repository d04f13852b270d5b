import { test } from "vitest";
import { BOT, MAINTAINER, STRANGER } from "../pull-requests/forge-server.js";
import { FORGES, setScene } from "../pull-requests/scene.js";
import { SHOP, SHOP_CHANGE, walkThrough } from "../pull-requests/walk-through.js";

test.each(FORGES)(
  "a team's whole way through a pull request, on the stand-in for $name",
  async ({ start }) => {
    const { origin, pull, forge, freshMachine } = await setScene(start, SHOP, SHOP_CHANGE);
    const onLine = (line: number) =>
      pull.notes.filter(({ position }) => (position?.line ?? position?.new_line) === line);
    await walkThrough({
      number: "7",
      clone: (as) => freshMachine(forge.env(as === "bot" ? BOT : MAINTAINER)),
      checkOut(clone) {
        clone.git("fetch", "-q", "origin", "feature:feature");
        clone.git("checkout", "-q", "feature");
      },
      async say(who, body, line) {
        const [first] = line ? onLine(line) : [];
        const author = who === "writer" ? MAINTAINER : STRANGER;
        pull.add({ author, body, position: first?.position, replyTo: first?.id });
      },
      comments: async () => pull.notes.filter(({ position }) => !position).map(({ body }) => body),
      thread: async (line) => onLine(line).map(({ body }) => body),
      isGreen: async () => pull.statuses.at(-1)!.state === "success",
      push: async (files) => origin.commit(files),
      async mergeAndOpen(files) {
        origin.git("branch", "-f", "main", "feature");
        pull.merge(pull.head());
        origin.commit(files);
        return "7";
      },
    });
  },
  300_000,
);
