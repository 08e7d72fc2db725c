// A subclass follows the specification's protocol, and must agree with the direct searches.
class Watched extends RegExp {}
const sources = ["", "a", "a*", "(a)|(b)", "(?<n>\\w)(x)?", "$", "^.", "(?=b)", "\\W"];
const inputs = ["", "aab-b", "b\u{1F600}a\u0100"];
const uses = [
  (r, s) => r.test(s), (r, s) => s.match(r), (r, s) => s.search(r), (r, s) => s.split(r), (r, s) => s.split(r, 2),
  (r, s) => s.replace(r, "[$2$01$&$`$'$$$<n>$10$0$]"), (r, s) => s.replace(r, (...all) => JSON.stringify(all)),
  (r, s) => [...r[Symbol.matchAll](s)].map((it) => [it.index, it.groups, it.indices, ...it]),
];
for (const source of sources) {
  let digest = 0;
  for (const flags of ["", "g", "y", "gy", "dgu"]) {
    for (const input of inputs) {
      for (const use of uses) {
        const [direct, watched] = [RegExp, Watched].map((Kind) => {
          const regexp = Object.assign(new Kind(source, flags), { lastIndex: 1 });
          return JSON.stringify([use(regexp, input), regexp.lastIndex]);
        });
        if (direct !== watched) print(`/${source}/${flags} ${use}: ${direct} is not ${watched}`);
        for (let i = 0; i < direct.length; i++) digest = (digest * 31 + direct.charCodeAt(i)) | 0;
      }
    }
  }
  print(digest);
}

const statics = () => print(JSON.stringify(["input", "$&", "$+", "$`", "$'", "$1", "$2", "$9"].map((it) => RegExp[it])));
/(?<=x)(\d)(\d)?/.test("ax1y");
statics();
/none/.test("a miss changes nothing");
statics();
"a1b23c".replace(/(\d)(\d)?/g, "");
RegExp.input = "changed";
statics();
print("a-b".replace(/\w/g, (outer) => "xy".replace(/\w/g, (inner) => outer + inner)));
print([new RegExp("/[/]\\/\n\\\n\u2028"), new RegExp(""), /a/yimg.flags]);

const words = ["b10", "B2", "b2", "\u00E9", "e", "E", "z", "_a", "a b", "ab", "\u0101"];
for (const options of [undefined, { numeric: true }, { sensitivity: "base" }, { caseFirst: "upper" }, { ignorePunctuation: true }]) {
  print(words.toSorted((a, b) => a.localeCompare(b, undefined, options)));
}
print(JSON.stringify(["\u00DF\u00FF\uD800a".toUpperCase(), "A\u03A3 \u0130".toLowerCase(), "e\u0301\uDC00".normalize()]));
