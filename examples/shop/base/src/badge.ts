import type { Status } from "./order.js";

export function badge(status: Status) {
  switch (status) {
    case "open":
      return "Awaiting payment";
    case "paid":
      return "Being packed";
    case "shipped":
      return "On its way";
  }
}
