export type Status = "open" | "paid" | "shipped" | "refunded";

export interface Order {
  status: Status;
  currency: string;
  items: { name: string; cents: number }[];
}
