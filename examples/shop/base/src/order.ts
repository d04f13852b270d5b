export type Status = "open" | "paid" | "shipped";

export interface Order {
  status: Status;
  items: { name: string; cents: number }[];
}
