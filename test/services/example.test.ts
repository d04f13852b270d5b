import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";

it("`npm start` shows, from inside the sandbox, the test that the example's change broke", () => {
  const output = execFileSync(process.execPath, ["scripts/start.js"], {
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(output).toContain("The change breaks test/shipping.test.js");
  expect(output).toContain("495 !== 0");
});
