function total(order) {
  return order.items.reduce((sum, item) => sum + item.cents, 0);
}

export function pay(order) {
  if (order.status !== "open") throw new Error("The order is not open");
  order.status = "paid";
  return { charge: total(order) };
}
