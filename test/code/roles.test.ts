import { beforeAll, expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository } from "../support/repository.js";

const PLAIN = "export const value = 1;\n";
const ROWS = [
  ["src/routes/orders.test.ts", PLAIN, "test"],
  ["src/routes/orders.ts", PLAIN, "boundary"],
  ["src/http/rate-middleware.go", "package http\n", "boundary"],
  ["src/admin.guard.ts", PLAIN, "boundary"],
  ["src/server.js", 'app.post("/orders", create);\n', "boundary"],
  ["shop/api.py", '@app.get("/orders")\ndef orders(): pass\n', "boundary"],
  ["shop/Orders.java", "@RestController\nclass Orders {}\n", "boundary"],
  ["app/controllers/orders_controller.rb", "class O < ApplicationController\nend\n", "boundary"],
  ["src/type-guards.ts", PLAIN, "code"],
  ["src/author.ts", PLAIN, "code"],
  ["src/scroll-controller.ts", PLAIN, "code"],
  ["src/routes/about/+page.svelte", "<p>About</p>\n", "code"],
  ["src/client.ts", 'api.get("/orders", options);\n// app.get("/orders", list);\n', "code"],
  ["docs/auth/login.md", "Log in.\n", "code"],
  ["examples/routes/hello.ts", PLAIN, "code"],
  ["db/schema.sql", "create table a (id int);\n", "persistence"],
  ["shop/migrations/0002_total.py", "operations = []\n", "persistence"],
  ["shop/models.py", "class Order(models.Model):\n    pass\n", "persistence"],
  ["src/order-repository.ts", "export const all = () => prisma.order.findMany();\n", "persistence"],
  ["src/report.go", 'package a\nconst q = "SELECT id FROM orders"\n', "persistence"],
  ["src/models/openai.ts", PLAIN, "code"],
  ["src/git/repository.ts", PLAIN, "code"],
  ["src/store/theme.ts", 'export const hint = "Select one from the list";\n', "code"],
  ["src/migrations/runner.ts", PLAIN, "code"],
  ["config/routes.yml", "a: 1\n", "config"],
  ["vite.config.ts", PLAIN, "config"],
  ["Dockerfile", "FROM scratch\n", "config"],
  ["lib/money.ts", "export function formatMoney() {\n  return 2;\n}\n", "hub"],
];

let files: { path: string; role: string; cluster: string; added: number; removed: number }[];
beforeAll(async () => {
  const user = 'import { formatMoney } from "./money";\nformatMoney();\n';
  const repository = createRepository(
    {
      "lib/money.ts": "export function formatMoney() {\n  return 1;\n}\n",
      ...Object.fromEntries(["a", "b", "c"].map((name) => [`lib/${name}.ts`, user])),
    },
    Object.fromEntries(ROWS.map(([path, text]) => [path, text])),
  );
  ({ files } = (await reviewIn(repository)).map);
});

test.each(ROWS)("%s", (path, _, role) => {
  expect(files.find((file) => file.path === path)?.role).toBe(role);
});

test("files come in reading order, larger first", () => {
  const roles = files.map(({ role }) => role).filter((role, index, all) => role !== all[index - 1]);
  expect(roles).toEqual(["boundary", "persistence", "hub", "code", "config", "test"]);
  const sizes = files.filter(({ role }) => role === "boundary").map(({ added }) => added);
  expect(sizes).toEqual([2, 2, 2, 1, 1, 1, 1]);
});

test("a file joins the deepest folder that it shares with another", () => {
  expect(Object.fromEntries(files.map(({ path, cluster }) => [path, cluster]))).toMatchObject({
    "src/routes/about/+page.svelte": "src/routes",
    "src/git/repository.ts": "src",
    "app/controllers/orders_controller.rb": "app/controllers",
    Dockerfile: ".",
  });
});
