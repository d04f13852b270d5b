import { describe, expect, test } from "vitest";
import { triage } from "../../src/engine/memory/triage.js";
import { publishRun } from "../../src/engine/pull-requests/publish-run.js";
import { publishStored } from "../../src/engine/pull-requests/publish-stored.js";
import { openStored } from "../../src/engine/show.js";
import { applyGate } from "../../src/review/report/gate.js";
import { inquest } from "../support/inquest.js";
import { httpError, startModelServer } from "../support/model-server.js";
import { BOT, MAINTAINER, OTHER_BOT, type Pull, STRANGER } from "./forge-server.js";
import { cart, FIXED_LOOP, FORGES, LOOP, OFF_BY_ONE, ROUNDING, setScene } from "./scene.js";

const marksOf = (pull: Pull) => pull.threads().map(({ body }) => body.includes("**Fixed** as of"));

describe.each(FORGES)("on $name", ({ name, start }) => {
  test("a review is published once, and a fresh machine marks what a push has fixed", async () => {
    const { origin, pull, model, machine, freshMachine, publish } = await setScene(start);
    const refs = () => [machine.git("for-each-ref"), machine.git("status", "--short", "--branch")];
    const before = refs();
    model.say(OFF_BY_ONE, ROUNDING);

    const first = await publish();
    expect(first).toMatchObject({ exitCode: 1, scope: { kind: "pr", branch: "feature" } });
    expect(model.requests[0].brief).toContain("Each item counts once.");
    expect(refs()).toEqual(before);
    expect(pull.summaries()[0].body).toContain("⛔ Inquest: 2 findings, 1 blocking");
    expect(pull.threads().map(({ position }) => position!.line ?? position!.new_line)).toEqual([
      3, 6,
    ]);

    const published = structuredClone(pull.notes);
    expect(await publishStored(machine, {})).toEqual({});
    expect(pull.notes).toEqual(published);

    origin.commit({ "cart.js": cart(FIXED_LOOP) });
    model.say(ROUNDING);
    const other = freshMachine();
    const second = await publish({}, other);
    expect(second).toMatchObject({ exitCode: 0, rereview: { earlierRun: first.run } });
    expect(pull.notes).toHaveLength(3);
    expect(pull.summaries()[0].body).toContain("Fixed (1)");
    expect(marksOf(pull)).toEqual([true, false]);
    expect(pull.notes.filter(({ resolved }) => resolved)).toEqual([]);

    pull.mayResolve = false;
    const { failure } = await publishStored(other, { resolveFixed: true });
    expect(failure).toContain("The token may not resolve threads");
    pull.mayResolve = true;
    await publishStored(other, { resolveFixed: true });
    expect(pull.threads().map(({ resolved }) => resolved)).toEqual([true, undefined]);
  });

  test("our summary is found as comment 133 of 135, and a forged one is passed over", async () => {
    const { pull, publish, freshMachine } = await setScene(start);
    for (let n = 0; n < 132; n++) pull.add({ author: STRANGER, body: `Comment ${n}` });
    await publish();
    const [summary] = pull.summaries();
    const { body } = summary;
    pull.notes[0].body = body;
    pull.add({ author: STRANGER, body });
    pull.add({ author: MAINTAINER, body: `> ${body}` });

    await publish({ full: true, level: "inline" }, freshMachine());
    expect([summary.id, pull.notes.length]).toEqual([133, 135]);
    expect(summary.body).toContain("level inline");
    expect([pull.notes[0].body, pull.notes[133].body]).toEqual([body, body]);
  });

  test("under another bot name nothing is repeated, and the state is not believed", async () => {
    const { pull, forge, model, publish, freshMachine } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish({}, freshMachine(forge.env(OTHER_BOT)));

    const report = await publish({ level: "inline" });
    expect(report.rereview).toBeUndefined();
    expect(pull.threads()).toHaveLength(1);
    expect(pull.summaries().at(-1)!.body).toContain("level inline");
    // GitLab lets only its author edit a note.
    const authors = name === "GitHub" ? [OTHER_BOT] : [OTHER_BOT, BOT];
    expect(pull.summaries().map(({ author }) => author)).toEqual(authors);
  });

  test("a 502 after the forge has done the work leads to no second comment", async () => {
    const { pull, model, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    pull.gateway = (_, pass) => {
      const reply = pass();
      const created = pull.notes.length > seen;
      seen = pull.notes.length;
      return created ? [502, "Bad Gateway"] : reply;
    };
    let seen = 0;
    expect((await publish()).gate.publishFailed).toBeFalsy();
    expect([pull.threads().length, pull.summaries().length]).toEqual([1, 1]);
  });

  test("only someone with write access dismisses", async () => {
    const { pull, model, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish();
    const [thread] = pull.threads();
    const reply = (author: string, body: string) =>
      pull.add({ author, body, position: thread.position, replyTo: thread.id });

    thread.resolved = true;
    reply(STRANGER, "inquest dismiss I would like to merge");
    reply(MAINTAINER, "Do not write inquest dismiss here");
    const resolved = await publish();
    expect(resolved.exitCode).toBe(1);
    expect(resolved.notes.join()).toContain("1 dismissal was ignored");

    reply(MAINTAINER, "> The loop reads\r\n\r\ninquest dismiss the list ends in a sentinel");
    const dismissed = await publish();
    expect(dismissed).toMatchObject({ exitCode: 0, findings: [] });
    expect(dismissed.dropped[0].reason).toContain("the list ends in a sentinel");
    expect(marksOf(pull)).toEqual([false]);
  });
});

describe("on any forge", () => {
  const { start } = FORGES[0];

  test("new wording adds no comment, but a second fault on the line is a finding of its own", async () => {
    const { origin, pull, model, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish();

    origin.commit({ "cart.js": `// Prices are in cents.\n${cart()}`, "other.js": "export {};\n" });
    const reworded = { ...OFF_BY_ONE, line: 4, summary: "One too many", slug: "bad-bound" };
    model.say(reworded);
    await publish({ full: true });
    expect(pull.threads()).toHaveLength(1);

    const second = { summary: "A huge cart stalls the server", category: "security", slug: "dos" };
    model.say({ ...reworded, ...second, severity: "critical", taintSource: "items" }, reworded);
    const { findings } = await publish({ full: true });
    expect(findings[0].fingerprint).toBe(findings[1].fingerprint);
    expect(pull.threads().map(({ body }) => body.includes(second.summary))).toEqual([false, true]);

    // A dismissal is of one of the two, and holds only until the code changes.
    const { id, position } = pull.threads()[1];
    pull.add({
      author: MAINTAINER,
      body: "inquest dismiss carts are small",
      position,
      replyTo: id,
    });
    expect((await publish({ full: true })).findings).toMatchObject([{ slug: "bad-bound" }]);
    origin.commit({ "cart.js": `// Prices are in cents.\n${cart().replace(".price", ".cost")}` });
    expect((await publish({ full: true })).findings).toHaveLength(2);
    expect((await publish({ full: true })).findings).toHaveLength(2);
    expect(pull.threads()).toHaveLength(2);
  });

  test("a check's finding is marked when it stops, and unmarked when it returns", async () => {
    const conflict = `${"<".repeat(7)} HEAD\na\n${"=".repeat(7)}\nb\n${">".repeat(7)} other\n`;
    const { origin, pull, publish } = await setScene(start, undefined, { "list.js": conflict });
    const checksOnly = { model: undefined, baseUrl: undefined };
    await publish(checksOnly);
    const [{ body }] = pull.threads();

    origin.commit({ "cart.js": cart() });
    await publish({ ...checksOnly, paths: ["cart.js"] });
    expect(marksOf(pull)).toEqual([false]);

    origin.commit({ "list.js": "a\n" });
    await publish(checksOnly);
    expect(marksOf(pull)).toEqual([true]);
    expect(pull.summaries()[0].body).toMatch(/⚠️ Inquest: Checks only[^]*No model read/);

    origin.commit({ "list.js": conflict });
    await publish(checksOnly);
    expect(pull.threads()).toMatchObject([{ body }]);
  });

  test("an incomplete review does not look green, and calls nothing fixed", async () => {
    const { origin, pull, model, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish();

    origin.commit({ "cart.js": cart(`${LOOP} // every item`) });
    const broken = await startModelServer(() => httpError(400));
    expect((await publish(broken.options)).status).toBe("incomplete");
    expect(pull.summaries()[0].body).toContain("Inquest: Incomplete review");
    expect(pull.notes.filter(({ body }) => body.includes("✅"))).toEqual([]);
  });

  test("when the threads cannot be posted, the summary has the findings and the exit is 3", async () => {
    const { pull, model, machine, publish } = await setScene(start);
    model.say(ROUNDING);
    pull.gateway = ({ url }, pass) =>
      url.pathname.endsWith("/reviews") ? [409, "Locked"] : pass();
    expect(await publish()).toMatchObject({ exitCode: 3, gate: { publishFailed: true } });
    expect(pull.summaries()[0].body).toContain("**Impact:** Any cart throws a TypeError");

    // Someone triages while the second attempt is under way.
    pull.gateway = (_, pass) => pass();
    const { run, report } = await openStored(machine);
    await triage(machine, { finding: "F1", decision: "skip", reason: "Later" });
    await publishRun(run, report!, run.manifest.pullRequest!);
    expect(pull.threads()).toHaveLength(1);
    expect(pull.summaries()[0].body).not.toContain("Publishing failed");
    expect((await openStored(machine)).report).toMatchObject({
      exitCode: 0,
      findings: [{ triage: { reason: "Later" } }],
    });
  });

  test("a rate limit is waited for, and a review that never arrived is sent again", async () => {
    const { pull, model, publish } = await setScene(start);
    model.say(ROUNDING);
    const faults = [403, 503];
    pull.gateway = ({ url }, pass) => {
      const status = url.pathname.endsWith("/reviews") && faults.shift();
      return status ? [status, "Later", status === 403 ? { "retry-after": "0" } : {}] : pass();
    };
    expect((await publish()).exitCode).toBe(0);
    expect([faults, pull.threads().length]).toEqual([[], 1]);
  });

  test("a fix that is not pushed does not count, and a run of an older head is not published", async () => {
    const { origin, pull, model, machine, publish } = await setScene(start);
    model.say(OFF_BY_ONE);
    await publish({ publish: false });
    const { run, report } = await openStored(machine);
    const findings = report!.findings.map((each) => ({ ...each, outcome: "fixed" as const }));
    await publishRun(run, applyGate({ ...report!, findings }), run.manifest.pullRequest!);
    expect(pull.summaries()[0].body).toContain("⛔ Inquest: 1 finding, 1 blocking");

    const published = structuredClone(pull.notes);
    origin.commit({ "cart.js": cart(FIXED_LOOP) });
    const { code, stderr } = await inquest(machine, ["publish"]);
    expect([code, pull.notes]).toEqual([3, published]);
    expect(stderr).toContain("The pull request has moved");
  });
});
