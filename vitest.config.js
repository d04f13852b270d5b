import { defineConfig } from "vitest/config";

const suite = (name, include, exclude = []) => ({
  extends: true,
  test: { name, include, exclude },
});

export default defineConfig({
  test: {
    // Tests run real git and real processes, which a busy machine can slow a long way.
    testTimeout: process.env.INQUEST_FUZZ ? 0 : 120_000,
    hookTimeout: 120_000,
    globalSetup: "test/support/scratch-root.ts",
    isolate: false,
    maxWorkers: "100%",
    projects: [
      suite("main", ["test/**/*.test.ts"], ["test/{services,agents,live,fixtures}/**"]),
      suite("services", ["test/services/**/*.test.ts"]),
      suite("agents", ["test/agents/**/*.test.ts"]),
      suite("live", ["test/live/**/*.test.ts"]),
    ],
  },
});
