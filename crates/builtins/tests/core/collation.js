const words = ["z", "ä", "a10", "a9", "B", "b", "ch", "d"];
for (const locale of [undefined, "en-US", "sv", "cs", "default", ["de"], "en-u-kn", "und"]) {
  print(`${locale}: ${words.toSorted((a, b) => a.localeCompare(b, locale))}`);
}
print(`${words.toSorted((a, b) => a.localeCompare(b, "en-u-kn", { numeric: false }))}`);
try {
  "a".localeCompare("b", "not a locale");
} catch (error) {
  print(error.name);
}
