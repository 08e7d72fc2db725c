const attempt = (action) => {
  try {
    return action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
function sloppy() {}
sloppy();
for (const subject of [sloppy, new Function(), () => {}, function () { "use strict"; }, sloppy.bind()]) {
  for (const name of ["caller", "arguments"]) print(attempt(() => subject[name]));
}
