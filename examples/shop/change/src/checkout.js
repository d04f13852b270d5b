function total(order) {
  return order.items.reduce((sum, item) => sum + item.cents, 0);
}

export function pay(order) {
  order.status = "paid";
  return { charge: total(order), currency: order.currency };
}

export function refund(order) {
  if (order.status === "open") throw new Error("The order was never paid");
  order.status = "refunded";
  return { credit: total(order), currency: order.currency };
}
