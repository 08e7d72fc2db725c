import assert from "node:assert/strict";
import { test } from "node:test";
import reference from "devtools-protocol/json/js_protocol.json" with { type: "json" };
import { isocov, launch } from "./support/server.mjs";

/** Follows a `$ref`. Named types other than objects are the same on the wire as what they stand for. */
function resolve(protocol, domain, type) {
  if (!type.$ref) return { ...type, domain };
  const [id, owner = domain] = type.$ref.split(".").reverse();
  const found = protocol.domains
    .find((it) => it.domain === owner)
    ?.types.find((it) => it.id === id);
  assert.ok(found, `${type.$ref} is not defined`);
  return { ...found, domain: owner, name: found.properties && `${owner}.${id}` };
}

function checkType(protocol, domain, path, ourType, theirType) {
  const ours = resolve(protocol, domain, { ...ourType, name: undefined });
  const theirs = resolve(reference, domain, { ...theirType, name: undefined });
  assert.deepEqual([ours.type, ours.name], [theirs.type, theirs.name], `the type of ${path}`);
  assert.equal(Boolean(ours.enum), Boolean(theirs.enum), `whether ${path} is an enumeration`);
  for (const value of ours.enum ?? [])
    assert.ok(theirs.enum.includes(value), `${path} cannot be ${value}`);
  if (ours.items) checkType(protocol, domain, `${path}[]`, ours.items, theirs.items);
}

function checkFields(protocol, domain, path, ours = [], theirs = []) {
  for (const field of ours) {
    const expected = theirs.find(({ name }) => name === field.name);
    assert.ok(expected, `${path}.${field.name} is not in the protocol`);
    assert.equal(
      Boolean(field.optional),
      Boolean(expected.optional),
      `whether ${path}.${field.name} is optional`,
    );
    checkType(protocol, domain, `${path}.${field.name}`, field, expected);
  }
  for (const { name } of theirs.filter(({ optional }) => !optional)) {
    assert.ok(
      ours.some((field) => field.name === name),
      `${path}.${name} is required`,
    );
  }
}

test("everything in /json/protocol matches devtools-protocol", async () => {
  await using server = await launch(isocov());
  const protocol = await (await fetch(`http://127.0.0.1:${server.port}/json/protocol`)).json();
  assert.deepEqual(protocol.version, reference.version);
  assert.ok(protocol.domains.some(({ domain }) => domain === "Profiler"));
  for (const ours of protocol.domains) {
    const theirs = reference.domains.find(({ domain }) => domain === ours.domain);
    assert.ok(theirs, `${ours.domain} is not in the protocol`);
    for (const [section, key] of [
      ["types", "id"],
      ["commands", "name"],
      ["events", "name"],
    ]) {
      for (const item of ours[section]) {
        const path = `${ours.domain}.${item[key]}`;
        const expected = theirs[section].find((it) => it[key] === item[key]);
        assert.ok(expected, `${path} is not in the protocol`);
        for (const list of ["properties", "parameters", "returns"]) {
          checkFields(protocol, ours.domain, path, item[list], expected[list]);
        }
      }
    }
  }
});
