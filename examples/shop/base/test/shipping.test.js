import assert from "node:assert/strict";
import test from "node:test";
import { shippingCost } from "../src/shipping.js";

test("a small order pays for shipping", () => {
  assert.equal(shippingCost(1200), 495);
});

test("an order of exactly $50 ships free", () => {
  assert.equal(shippingCost(5000), 0);
});
