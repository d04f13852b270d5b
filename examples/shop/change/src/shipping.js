const FREE_FROM = { USD: 5000, EUR: 4500 };

export function shippingCost(cents, currency = "USD") {
  return cents > FREE_FROM[currency] ? 0 : 495;
}
