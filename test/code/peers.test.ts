import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository } from "../support/repository.js";

const EXISTING = [
  "pay/ChargeHandler.java",
  "pay/PayoutHandler.java",
  "pay/VoidHandlerTest.java",
  "mail/BounceHandler.java",
  "pay/dispute-handler.ts",
  "stock/Inventory.java",
  "plugins/jest/index.ts",
  "cli/index.ts",
  "cli/utils.ts",
  "queue/redis_job_queue.py",
  "queue/old_worker.py",
];
const EXPECTED = {
  "pay/RefundHandler.java": ["pay/ChargeHandler.java", "pay/PayoutHandler.java"],
  "stock/impl/InventoryImpl.java": ["stock/Inventory.java"],
  "plugins/vitest/index.ts": ["plugins/jest/index.ts"],
  "queue/redis_job_queue_v2.py": ["queue/redis_job_queue.py"],
};
const WITHOUT_PEERS = [
  "pay/Currency.java",
  "pay/RefundHandlerTest.java",
  "queue/new_worker.py",
  "pay/utils.ts",
];

const filesAt = (paths: string[]) =>
  Object.fromEntries(paths.map((path) => [path, `"${path}";\n`]));

test("a new file's peers are the closest existing files of its kind", async () => {
  const repository = createRepository(filesAt(EXISTING), {
    ...filesAt([...Object.keys(EXPECTED), ...WITHOUT_PEERS]),
    "queue/old_worker.py": null,
  });
  // A deleted file is no peer, even when it is left out of the review.
  const { peers } = (await reviewIn(repository, { paths: ["!queue/old_worker.py"] })).map;
  expect(Object.fromEntries(peers.items.map((each) => [each.file, each.peers]))).toEqual(EXPECTED);
});
