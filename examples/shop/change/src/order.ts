export type Status = "open" | "paid" | "shipped" | "refunded";

export interface Order {
  status: Status;
  currency: string;
  items: { name: string; cents: number }[];
}

export function total(order: Order): number {
  return order.items.reduce((sum, item) => sum + item.cents, 0);
}
