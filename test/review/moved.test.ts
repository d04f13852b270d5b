import { renameSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { finderAnswer } from "../support/answers.js";
import { cartRepository, offByOne } from "../support/cart.js";
import { reviewIn } from "../support/inquest.js";
import { openStored } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { repositoryAt, scratchFolder } from "../support/repository.js";

test.each(["the repository", "INQUEST_STATE_DIR"])(
  "moved worktrees keep their own runs and blockers, with the store in %s",
  async (where) => {
    const server = await startModelServer((asked) =>
      asked.role === "finder" ? finderAnswer(asked, [offByOne()]) : undefined,
    );
    const { cwd, env, git } = cartRepository();
    if (where === "INQUEST_STATE_DIR") env.INQUEST_STATE_DIR = scratchFolder("state");
    git("worktree", "add", "-q", `${cwd}-linked`);
    const blocked = await reviewIn({ cwd, env }, server.options);
    const linked = await reviewIn({ cwd: `${cwd}-linked`, env });

    git("worktree", "move", `${cwd}-linked`, `${cwd}-other`);
    renameSync(cwd, `${cwd}-moved`);
    const moved = repositoryAt(`${cwd}-moved`, env);
    moved.git("worktree", "repair");

    const resumed = await reviewIn({ cwd: `${cwd}-other`, env }, { resume: true });
    expect(resumed.run).toBe(linked.run);
    expect(await reviewIn(moved)).toMatchObject({
      exitCode: 1,
      rereview: { earlierRun: blocked.run },
    });

    // Git gives the new worktree the name that the removed one had.
    const unrelated = join(scratchFolder(), basename(`${cwd}-linked`));
    moved.git("worktree", "remove", "--force", `${cwd}-other`);
    moved.git("worktree", "add", "-q", "--detach", unrelated);
    await expect(openStored({ cwd: unrelated, env })).rejects.toThrow("has no run yet");
  },
);
