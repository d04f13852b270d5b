import { formatPrice } from "./money.js";
import { type Order, total } from "./order.js";

export function pay(order: Order): string {
  order.status = "paid";
  return `Paid ${formatPrice(total(order), order.currency)}`;
}

export function refund(order: Order): string {
  if (order.status === "open") throw new Error("The order was never paid");
  order.status = "refunded";
  return `Refunded ${formatPrice(total(order), order.currency)}`;
}
