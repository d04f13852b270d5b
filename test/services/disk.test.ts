// These mount a file system, so they need root on Linux.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tornFiles, usersFiles } from "../robustness/support.js";
import { cartRepository, finding, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { repositoryAt, scratchFolder } from "../support/repository.js";

const ROOMY = 16 * 1024 * 1024;

function canMount() {
  const folder = scratchFolder();
  if (spawnSync("mount", ["-t", "tmpfs", "tmpfs", folder]).status !== 0) return false;
  execFileSync("umount", [folder]);
  return true;
}

/** A repository with a bug, on a small disk of its own. */
function repositoryOnDisk() {
  const cwd = scratchFolder("disk");
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${ROOMY}`, "tmpfs", cwd]);
  onTestFinished(() => void execFileSync("umount", [cwd]));
  cpSync(cartRepository().cwd, cwd, { recursive: true });
  const remount = (option: string) => execFileSync("mount", ["-o", `remount,${option}`, cwd]);
  const leaveFree = (free: number) => {
    const { blocks, bfree, bsize } = statfsSync(cwd);
    remount(`size=${(blocks - bfree + free) * bsize}`);
  };
  return { repository: repositoryAt(cwd), remount, leaveFree };
}

const mounting = test.runIf(canMount());

mounting(
  "a disk that fills at any block of a run loses nothing",
  { timeout: 600_000 },
  async () => {
    const { repository, remount, leaveFree } = repositoryOnDisk();
    const store = join(repository.cwd, ".git/inquest");
    const before = usersFiles(repository);
    const server = await startModelServer(finding({ "all-angles": [offByOne()] }));

    let free = 0;
    for (; ; free++) {
      rmSync(store, { recursive: true, force: true });
      leaveFree(free);
      const { code, stderr } = await inquest(repository, [...server.flags, "--level", "low"]);
      remount(`size=${ROOMY}`);
      if (code === 1) break;
      expect({ free, code, stderr }).toEqual({
        free,
        code: 3,
        stderr: expect.stringContaining("The disk is full"),
      });
      expect(tornFiles(store)).toEqual([]);

      const files = readdirSync(store, { recursive: true, encoding: "utf8" });
      const stored = files.filter((path) => /answers.*\.json$/.test(path)).length;
      const asked = server.requests.length;
      const report = await reviewIn(repository, { ...server.options, level: "low", resume: true });
      expect(report).toMatchObject({ status: "complete", exitCode: 1, findings: [{ line: 3 }] });
      // A finder and a verifier, of which only those with no stored answer are paid for again.
      expect(server.requests.length - asked).toBe(2 - stored);
      expect(usersFiles(repository)).toEqual(before);
    }
    console.log(`The disk filled at ${free} different points.`);
    expect(free).toBeGreaterThan(10);
  },
);

mounting("a read-only repository uses the per-user store", async () => {
  const { repository, remount } = repositoryOnDisk();
  remount("ro");
  const { run } = await reviewIn(repository);
  expect((await inquest(repository, ["show", "--format", "json"])).json().run).toBe(run);
  expect(existsSync(join(repository.env.HOME, ".local/state/inquest"))).toBe(true);
});

mounting("with a read-only home too, the store is in the temporary folder", async () => {
  const { repository, remount } = repositoryOnDisk();
  remount("ro");
  const env = { HOME: join(repository.cwd, "home"), TMPDIR: scratchFolder("tmp") };
  const { run } = await reviewIn(repository, { env });
  expect((await inquest(repository, ["show", "--format", "json"], { env })).json().run).toBe(run);

  chmodSync(join(env.TMPDIR, `inquest-state-${process.getuid!()}`), 0o777);
  await expect(reviewIn(repository, { env })).rejects.toThrow("not yours alone");
});
