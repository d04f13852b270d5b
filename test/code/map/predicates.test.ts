import { expect, test } from "vitest";
import { reviewIn } from "../../support/inquest.js";
import { createRepository } from "../../support/repository.js";

const order = (values: string) => `export type Status = ${values};
export interface Order { status: Status }
export function rank(kind: Status) { return 1; }
`;
const job = (values: string) => `Phase = Literal[${values}]
class Job:
    phase: Optional[Phase]
`;
const lamp = (more: string) => `export type Lamp = { glow?: "dim" | "bright"${more} | null };\n`;
const fan = (more: string) => `class Fan:\n    pace: Literal["slow", "fast"${more}] = "slow"\n`;

test("ties a test of a field to the union that the field is declared with", async () => {
  const repository = createRepository({
    "order.ts": order(`"open" | "paid" | "refunded" | "cancelled"`),
    "imports.ts": `import type { Order } from "./order";
const isLive = (order: Order) => order.status === "open" || late ||
  (order.status === "paid");
const isOver = (order: Order) => order.status !== "open" && "paid" !== order.status;
const isPair = (a: Order, b: Order) => a.status === "open" || b.status === "paid";
`,
    "infers.ts": `switch (find()?.status) { case "open": }
["open", "paid"].includes(order.status);
`,
    "others.ts": `door.state === "open";
door.kind === "open";
switch (door.status) { case "open": case "ajar": }
door.status === "open" || door.status === "ajar";
switch (sky.mood) { case "dim": case "bright": }
`,
    "lamp.ts": lamp(""),
    "room.ts": `import type { Lamp } from "./lamp";\nlamp.glow === "dim";\nsky.mood === "dim";\n`,
    "fan.py": fan(""),
    "cool.py": `match fan.pace:\n    case "slow" | "fast": pass\n`,
    "job.py": job(`'new', 'running', 'stopped', 'done'`),
    "run.py": `from job import Job
a = job.phase == 'new' or job.phase == 'done'
b = job.phase not in ('new', 'running')
`,
  });
  repository.write({
    "order.ts": order(`"open" | "paid" | "refunded" | "cancelled" | "held"`),
    "job.py": job(`'new', 'running', 'stopped', 'done', 'lost'`),
    "lamp.ts": lamp(` | "off"`),
    "fan.py": fan(`, "still"`),
  });
  const { map, findings, leads } = await reviewIn(repository);
  const sites = map.predicates.items
    .flatMap(({ sites }) => sites.items)
    .map(
      ({ file, line, byName, accepts }) => `${byName ? "~" : ""}${file}:${line} ${accepts.join()}`,
    );
  expect(sites.toSorted()).toEqual([
    "imports.ts:2 open,paid",
    "imports.ts:4 refunded,cancelled,held",
    "imports.ts:5 open",
    "imports.ts:5 paid",
    "room.ts:2 dim",
    "run.py:2 new,done",
    "run.py:3 stopped,done,lost",
    "~cool.py:1 slow,fast",
    "~infers.ts:1 open",
    "~infers.ts:2 open,paid",
  ]);
  expect(findings).toEqual([]);
  expect(leads).toMatchObject([{ check: "REF-03", file: "cool.py" }]);
});
