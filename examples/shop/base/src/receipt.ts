import { formatPrice } from "./money.js";
import type { Order } from "./order.js";

export function receipt(order: Order): string[] {
  return order.items.map((item) => `${item.name} ${formatPrice(item.cents)}`);
}
