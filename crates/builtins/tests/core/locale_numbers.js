const attempt = (action) => {
  try {
    return action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const values = [0, -0, 0.5, -2.5, 1.005, -0.0004, 0.012345, 99.95, 1234.5678, 999999, 1e21, NaN, -Infinity, -12345678901234567890n];
const dollars = { style: "currency", currency: "USD" };
for (const options of [
  undefined, { minimumFractionDigits: 2 }, { maximumFractionDigits: 0 }, { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  { minimumFractionDigits: 5 }, { maximumSignificantDigits: 2 }, { minimumSignificantDigits: 3 }, { minimumIntegerDigits: 5 },
  { useGrouping: false }, { useGrouping: "min2" }, { style: "percent" }, { style: "percent", minimumFractionDigits: 1 },
  dollars, { ...dollars, maximumFractionDigits: 0 }, { ...dollars, currencySign: "accounting" }, { ...dollars, currencyDisplay: "code" },
  { ...dollars, trailingZeroDisplay: "stripIfInteger" }, { signDisplay: "always" }, { signDisplay: "exceptZero" },
  { maximumFractionDigits: 0, roundingMode: "halfEven" }, { maximumFractionDigits: 1, roundingMode: "floor" },
  { ...dollars, notation: "compact", currencySign: "accounting" }, { style: "percent", notation: "compact" },
  { notation: "compact" }, { notation: "compact", compactDisplay: "long" }, { ...dollars, notation: "compact", maximumFractionDigits: 1 },
]) {
  print(values.map((value) => value.toLocaleString("en-US", options)).join(" | "));
}
for (const currency of ["eur", "GBP", "JPY", "CNY", "INR", "CAD", "CHF", "SEK", "KWD"]) {
  print(["symbol", "narrowSymbol"].map((currencyDisplay) => (-1234.5).toLocaleString("en", { style: "currency", currency, currencyDisplay })));
}
for (const options of [
  null, { style: "currency" }, { currency: "x" }, { style: "x" }, { useGrouping: "x" }, { maximumFractionDigits: 101 },
  { minimumIntegerDigits: NaN }, { minimumFractionDigits: 3, maximumFractionDigits: 1 }, { minimumSignificantDigits: 3, maximumSignificantDigits: 2 },
]) {
  print(attempt(() => (1).toLocaleString("en", options)));
}
for (const locales of ["EN-us", "default", [], ["en", "de"], [1], null]) print(attempt(() => (1234).toLocaleString(locales)));
print([1234.5, 6n].toLocaleString("en", dollars));
print(Float64Array.of(0.25, 12).toLocaleString("en", { style: "percent" }));
print(Number.MIN_VALUE.toLocaleString("en", { maximumSignificantDigits: 21 }).length);
