import { formatPrice } from "./money.js";
import { type Order, total } from "./order.js";

export function pay(order: Order): string {
  if (order.status !== "open") throw new Error("The order is not open");
  order.status = "paid";
  return `Paid ${formatPrice(total(order))}`;
}
