// What the stand-ins for GitHub and GitLab share: a real repository, paged lists and faults.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { TestRepository } from "../support/repository.js";

export interface Request {
  method: string;
  url: URL;
  token?: string;
  body: any; // oxlint-disable-line typescript/no-explicit-any
}

export type Reply = [status: number, body: unknown, headers?: Record<string, string>];
export type Route = [method: string, path: RegExp, (request: Request, id: string) => Reply];

/** Stands between the client and the forge, like a gateway. `pass` lets the forge do the work. */
export type Gateway = (request: Request, pass: () => Reply) => Reply;

export interface Note {
  id: number;
  author: string;
  body: string;
  /** Set on a comment on lines, as it was sent. */
  position?: Record<string, unknown>;
  replyTo?: number;
  resolved?: boolean;
}

/** Each token is the name of its account. */
export const BOT = "review-bot";
export const OTHER_BOT = "older-bot";
export const READ_ONLY = "read-only";
export const MAINTAINER = "maintainer";
export const STRANGER = "stranger";

export async function serve(handle: (request: Request) => Reply) {
  const requests: Request[] = [];
  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming);
    const request = {
      method: incoming.method!,
      url: new URL(incoming.url!, `http://${incoming.headers.host}`),
      token: incoming.headers.authorization?.replace("Bearer ", ""),
      body: sent ? JSON.parse(sent) : undefined,
    };
    requests.push(request);
    const [status, body, headers] = handle(request);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { requests, address: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A pull request from the branch `feature` to `main`, with its comments. */
export function pullRequestOf(origin: TestRepository) {
  const notes: Note[] = [];
  const tip = (branch: string) => origin.read(`.git/refs/heads/${branch}`).trim();
  const range = () => [tip("main"), tip("feature")];
  // Every request asks the same of the same two commits, and each process costs.
  const answers = new Map<string, string>();
  const git = (...args: string[]) => {
    if (!answers.has(args.join())) answers.set(args.join(), origin.git(...args));
    return answers.get(args.join())!;
  };
  const diff = (...args: string[]) => git("diff", "-M", range().join("..."), ...args);
  let lastId = 0;
  const merged: { number: number; commit: string; notes: Note[] }[] = [];
  return {
    notes,
    merged,
    /** Commit statuses as they were sent, with their commit. */
    statuses: [] as Record<string, unknown>[],
    /** Moves the comments to a merged pull request, so that number 7 starts afresh. */
    merge(commit = "") {
      merged.push({ number: 100 + merged.length, commit, notes: notes.splice(0) });
    },
    notesOf: (number: string) => merged.find((it) => it.number === Number(number))?.notes ?? notes,
    find: (id: string) => notes.find((note) => note.id === Number(id)),
    remove(id: string): Reply {
      const index = notes.findIndex((note) => note.id === Number(id));
      if (index < 0) return [404, { message: "Not Found" }];
      notes.splice(index, 1);
      return [204, undefined];
    },
    fork: false,
    /** Commenting needs less: GitHub asks for `contents: write`, and GitLab for a Developer. */
    mayResolve: true,
    gateway: ((_, pass) => pass()) as Gateway,
    base: () => git("merge-base", ...range()),
    head: () => tip("feature"),
    files() {
      const sections = diff()
        .split(/^diff --git .*\n/m)
        .slice(1);
      return diff("--name-status")
        .split("\n")
        .map((row, index) => {
          const [, oldPath, path = oldPath] = row.split("\t");
          const patch = /^@@[^]*/m.exec(sections[index])?.[0] ?? "";
          return { path, oldPath, patch, lines: numbered(patch) };
        });
    },
    add(note: Omit<Note, "id">) {
      notes.push({ id: ++lastId, ...note });
      return notes.at(-1)!;
    },
    summaries: () => notes.filter(({ body }) => body.startsWith("<!-- inquest:summary")),
    threads: () => notes.filter(({ position, replyTo }) => position && !replyTo),
  };
}

export type Pull = ReturnType<typeof pullRequestOf>;

/** Counted here afresh, so that a fault in the product's own count cannot pass unseen. */
function numbered(patch: string) {
  const lines: { hunk: number; old?: number; new?: number }[] = [];
  let [hunk, before, after] = [0, 0, 0];
  for (const line of patch.split("\n")) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (header) [hunk, before, after] = [hunk + 1, Number(header[1]), Number(header[2])];
    else if (line[0] === "+") lines.push({ hunk, new: after++ });
    else if (line[0] === "-") lines.push({ hunk, old: before++ });
    else if (line[0] === " ") lines.push({ hunk, old: before++, new: after++ });
  }
  return lines;
}

export function serveRoutes(pull: Pull, routes: Route[]) {
  return serve((request) =>
    pull.gateway(request, () => {
      if (![BOT, OTHER_BOT, READ_ONLY, MAINTAINER].includes(request.token ?? "")) {
        return request.token
          ? [401, { message: "Bad credentials" }]
          : [404, { message: "Not Found" }];
      }
      for (const [method, path, handle] of routes) {
        const match = method === request.method && path.exec(request.url.pathname);
        if (match) return handle(request, match[1]);
      }
      return [404, { message: "Not Found" }];
    }),
  );
}

/** Later numbers were merged later. */
export const mergedAt = (number: number) => new Date(Date.UTC(2026, 0, 1, number)).toISOString();

export function page({ url }: Request, items: unknown[], next: (page: number) => object): Reply {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const headers = number * size < items.length ? { ...next(number + 1) } : {};
  return [200, items.slice((number - 1) * size, number * size), headers];
}
