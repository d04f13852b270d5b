import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sandboxOf } from "../sandbox/support.js";
import { BIN, inquest, startInquest } from "../support/inquest.js";
import {
  createRepository,
  repositoryAt,
  scratchFolder,
  writeFiles,
} from "../support/repository.js";

const WAIT = { timeout: 30_000 };

const processesWith = (word: string) =>
  execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(word));

/** A repository that lies in its user's home folder. */
function repositoryAtHome(files) {
  const { cwd, env } = createRepository(files);
  renameSync(cwd, join(env.HOME!, "my shop"));
  return repositoryAt(join(env.HOME!, "my shop"), env);
}

test.each([
  ["the temporary folder", createRepository],
  ["the home folder", repositoryAtHome],
])(
  "a repository in %s: nothing private is read, and nothing outside is written",
  async (_, create) => {
    const repository = create({ a: "in the copy", ".gitignore": "db\nnode_modules\n" });
    const { cwd, env } = repository;
    const other = scratchFolder();
    repository.write({ db: "private", ".git/note": "private", "node_modules/p/i.js": "installed" });
    writeFiles(env.HOME!, {
      note: "private",
      "shared/data": "shared",
      ".cargo/credentials.toml": "private",
    });
    writeFiles(other, { note: "private" });
    writeFiles(env.XDG_CONFIG_HOME!, { "inquest/config.yml": "sandbox: { read: [~/shared] }\n" });
    symlinkSync(other, join(cwd, "node_modules/linked"));
    env.PATH = `${env.HOME}:${cwd}:${env.PATH}`;
    const hidden = [
      ...["db", ".git/note", "node_modules/linked/note"].map((path) => join(cwd, path)),
      ...["note", ".cargo/credentials.toml"].map((path) => join(env.HOME!, path)),
      join(other, "note"),
    ];
    const readAll = hidden.map((path) => `cat '${path}' 2>/dev/null`).join(";");
    const [run, runBare] = [
      await sandboxOf(repository),
      await sandboxOf(repository, { isolated: false }),
    ];

    expect((await runBare(readAll)).output).toBe("private".repeat(hidden.length));
    expect((await run(readAll)).output).toBe("");
    const allowed = `cat a node_modules/p/i.js '${env.HOME}/shared/data' && touch b "$HOME/b" "$TMPDIR/b"`;
    expect(await run(allowed)).toEqual({ code: 0, output: "in the copyinstalledshared" });

    const targets = [...hidden, join(cwd, "node_modules/p/i.js"), join(env.HOME!, "shared/data")];
    const before = targets.map((path) => readFileSync(path, "utf8"));
    await run([...targets, join(cwd, "new")].map((path) => `echo changed > '${path}'`).join(";"));
    expect(targets.map((path) => readFileSync(path, "utf8"))).toEqual(before);
    expect(existsSync(join(cwd, "new"))).toBe(false);
  },
);

test.runIf(process.platform === "linux")("only system folders and toolchains are readable", () => {
  const [srv, mnt, opt] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const marked = ["/srv/app/note", "/opt/app/note", "/mnt/note", "/srv/work/*/note"];
  writeFiles(srv, { "app/note": "private", "work/home/note": "private", "work/lib/note": "too" });
  writeFiles(mnt, { note: "allowed" });
  writeFiles(opt, { "app/note": "private", "ruby-3/lib/data": "ran" });
  writeFiles(opt, { "ruby-3/bin/ruby": "#!/bin/sh\ncat /opt/ruby/lib/data" });
  chmodSync(join(opt, "ruby-3/bin/ruby"), 0o755);
  symlinkSync("ruby-3", join(opt, "ruby"));
  const testFile = `: {file}; test "$(cat ${marked.join(" ")}; ruby)" = allowedtooran`;
  const { cwd, env } = createRepository({
    "a.test.js": "",
    ".inquest/config.yml": JSON.stringify({ commands: { testFile } }),
  });
  writeFiles(env.XDG_CONFIG_HOME!, {
    "inquest/config.yml": "sandbox: { read: [/mnt, /srv/work] }\n",
  });
  // The scratch folders stand in for the machine's own, in a mount namespace of this test.
  const mounts = Object.entries({ srv, mnt, opt }).flatMap(([at, from]) => [
    "--bind",
    from,
    `/${at}`,
  ]);
  const doctor = [process.execPath, BIN, "doctor", "--run"];
  const output = execFileSync("bwrap", ["--dev-bind", "/", "/", ...mounts, ...doctor], {
    cwd,
    env: { ...env, HOME: "/srv/work/home", PATH: `/opt/ruby/bin:${env.PATH}` },
    encoding: "utf8",
  });
  expect(output).toMatch(/ok +run testFile/);
});

test("a server outside cannot be reached, by port or by socket, and a test's own can", async () => {
  const socket = join(scratchFolder(), "s");
  const servers = [{ host: "127.0.0.1", port: 0 }, { path: socket }].map((where) =>
    createServer((client) => client.end("reached")).listen(where),
  );
  await Promise.all(servers.map((server) => once(server, "listening")));
  onTestFinished(() => servers.forEach((server) => server.close()));
  const { port } = servers[0]!.address() as AddressInfo;
  const repository = createRepository({
    "connect.cjs": `const net = require("net");
      const ask = (where) => net.connect(where).on("error", () => console.log("refused")).pipe(process.stdout);
      if (process.argv[2]) ask(JSON.parse(process.argv[2]));
      else net.createServer(function (client) { client.end("own"); this.close(); })
        .listen(0, "127.0.0.1", function () { ask({ host: "127.0.0.1", port: this.address().port }); });`,
  });
  // The socket's folder is readable, so only the ban on sockets stands in the way.
  writeFiles(repository.env.XDG_CONFIG_HOME!, {
    "inquest/config.yml": `sandbox: { read: ["${join(socket, "..")}"] }\n`,
  });
  const [run, runBare] = [
    await sandboxOf(repository),
    await sandboxOf(repository, { isolated: false }),
  ];
  for (const where of [{ host: "127.0.0.1", port }, { path: socket }]) {
    const command = `node connect.cjs '${JSON.stringify(where)}'`;
    expect((await runBare(command)).output).toBe("reached");
    expect((await run(command)).output).toBe("refused\n");
  }
  if (process.platform === "linux") expect((await run("node connect.cjs")).output).toBe("own");
});

test("toolchains in the home folder run, and what lies beside them stays hidden", async () => {
  const repository = createRepository({ a: "" });
  const home = repository.env.HOME!;
  const programs = {
    ".nvm/versions/node/v20/bin/node": ".nvm/versions/node/v20/lib/data",
    ".pyenv/shims/python": ".pyenv/versions/3.12/data",
    ".cargo/bin/cargo": ".rustup/toolchains/stable/data",
    "sdk/go1/bin/go": "sdk/go1/src/data",
    ".local/bin/ruby": ".local/lib/data",
  };
  writeFiles(home, { ".local/share/keyring": "private" });
  for (const [program, data] of Object.entries(programs)) {
    writeFiles(home, { [program]: `#!/bin/sh\ncat '${join(home, data)}'`, [data]: "ran " });
    chmodSync(join(home, program), 0o755);
    repository.env.PATH = `${join(home, program, "..")}:${repository.env.PATH}`;
  }
  const run = await sandboxOf(repository);
  const { output } = await run(
    `node; python; cargo; go; ruby; cat ${home}/.local/share/* 2>/dev/null`,
  );
  expect(output).toBe("ran ".repeat(5));
});

/** Starts a process in a session of its own, which a signal to the group would miss, and hangs. */
const HANGING = `require("child_process").spawn(process.execPath,
  ["-e", "setInterval(() => {}, 1000)", process.argv[2] + "-child"], { detached: true, stdio: "ignore" });
  setInterval(() => {}, 1000);`;

test("a hanging test and endless output are stopped, and leave no process", async () => {
  const mark = randomUUID();
  const run = await sandboxOf(createRepository({ "hang.cjs": HANGING }));
  const hanging = run(`node hang.cjs ${mark}`, { timeoutMs: 5000 });
  await expect.poll(() => processesWith(`${mark}-child`), WAIT).toHaveLength(1);
  expect(await hanging).toMatchObject({ code: null, stopped: "timeout" });
  const endless = await run(`yes ${mark}`);
  expect(endless).toMatchObject({ code: null, stopped: "output" });
  expect(endless.output.length).toBeLessThan(2_000_000);
  await expect.poll(() => processesWith(mark), WAIT).toEqual([]);
});

test.each(["SIGKILL", "SIGINT"] as const)("%s leaves no process and no copy", async (signal) => {
  const [mark, TMPDIR] = [randomUUID(), scratchFolder()];
  const repository = createRepository({
    "hang.test.cjs": HANGING,
    ".inquest/config.yml": `commands: { testFile: "node {file} ${mark}" }`,
  });
  const copies = () => readdirSync(TMPDIR).filter((name) => name.startsWith("inquest-sandbox-"));
  const { child, ended } = startInquest(repository, ["doctor", "--run"], { env: { TMPDIR } });
  await expect.poll(() => processesWith(`${mark}-child`), WAIT).toHaveLength(1);
  expect(copies()).toHaveLength(1);
  child.kill(signal);
  await ended;
  await expect.poll(() => [...processesWith(mark), ...copies()], WAIT).toEqual([]);
});

test("doctor says that the sandbox starts, and runs the project's commands in it", async () => {
  const repository = createRepository({
    "a.test.js": "",
    ".inquest/config.yml": 'commands: { testFile: "node --test {file}", check: test ! -e .git }',
  });
  const { code, stdout } = await inquest(repository, ["doctor", "--run"]);
  expect(stdout).toMatch(
    /ok +sandbox +it starts\n +ok +run testFile .* a.test.js\n +ok +run check/,
  );
  expect(code).toBe(0);
});
