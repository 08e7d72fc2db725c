const attempt = (action) => {
  try {
    return action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const dates = ["2024-03-05T00:07:09.045Z", "1999-07-25T12:30:00Z", "-001199-02-15T23:59:59Z"].map((text) => new Date(text));
const show = (options, method = "toLocaleString") =>
  print(dates.map((date) => attempt(() => date[method]("en-US", { timeZone: "UTC", ...options }))).join(" | "));
const [n, two] = ["numeric", "2-digit"];
for (const options of [
  {}, { hour12: false }, { hourCycle: "h11" }, { hourCycle: "h24" }, { timeZoneName: "short" }, { month: "long" }, { weekday: "short" },
  { weekday: "long", year: n, month: "long", day: n }, { year: two, month: two, day: two }, { month: "short", year: n }, { weekday: "narrow", day: n },
  { hour: n }, { hour: n, hourCycle: "h24" }, { weekday: "short", hour: n, hourCycle: "h11" }, { hour: two, minute: two }, { minute: two, second: two }, { hour: n, minute: n, second: n, fractionalSecondDigits: 2 },
  { dateStyle: "short" }, { timeStyle: "short" },
]) {
  for (const method of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) show(options, method);
}
for (const style of ["full", "long", "medium", "short"]) show({ dateStyle: style, timeStyle: style });
for (const timeZone of ["America/New_York", "america/los_angeles", "Europe/London", "Europe/Berlin", "Asia/Kolkata", "Asia/Shanghai", "GMT", "+05:30", "-08"]) {
  for (const timeZoneName of ["short", "long", "longOffset"]) show({ timeZone, timeZoneName, hour: n, minute: n });
}
for (const options of [{ timeZone: "Nope" }, { timeZone: "+24:00" }, { month: "x" }, { dateStyle: "full", year: n }]) show(options);
print(dates[0].toLocaleTimeString("en", { timeZone: "+00:00", timeZoneName: "long" }));
print(new Date(NaN).toLocaleString("en-US"));
print(new Date(2024, 0, 2, 15, 4, 5).toLocaleString());
print(new Date(8.64e15).toLocaleString("en", { timeZone: "UTC" }));
