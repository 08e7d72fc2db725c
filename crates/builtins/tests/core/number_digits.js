const numbers = [
  0, -0, 0.5, 1.5, 2.5, -2.5, 1.005, 1.45, 8.345, 0.125, 25, 1250, 99.5, 0.000001, 1e-7, -1e-10, 0.1, 1 / 3,
  123456.789, 2 ** 52 - 0.5, 2 ** 53, 1e20, 1e23, 5e-324, Number.MAX_VALUE, 0.49999999999999994, 93329568090848.625,
];
for (const n of numbers) {
  print(`${n.toFixed()} ${n.toFixed(2)} ${n.toFixed(30)} ${n.toExponential()} ${n.toExponential(1)}`);
  print(`${n.toPrecision(1)} ${n.toPrecision(2)} ${n.toPrecision(16)} ${n.toPrecision(25)}`);
  print(`${1 / Math.round(n)} ${1 / Math.floor(-n)} ${1 / Math.ceil(-n)} ${1 / Math.trunc(-n)} ${Math.f16round(n)}`);
  if (n > 1e-20 && n < 2 ** 53) print(`${n.toString(2)} ${n.toString(3)} ${n.toString(36)}`);
}
for (const text of ['9007199254740993', '123456789012345678901234567890', '-0x1F', '1e3x', '.5e', '5.e-1', '-.', '']) {
  print(`${parseInt(text)} ${parseInt(text, 16)} ${parseFloat(text)}`);
}
