import { expect, test } from "vitest";
import { realigned } from "./align";
import { addAttribute, removeAttribute, replaceLiteral } from "./attributes";
import { appendItem, removeItem } from "./lists";

/** The text without its « and », and the range between them. */
function marked(text: string, file = "a.tf") {
  return [text.replace(/[«»]/g, ""), { file, start: text.indexOf("«"), end: text.indexOf("»") - 1 }] as const;
}

const HEREDOC = "\uFEFFa {\r\n  script   = <<X\r\n  é\r\n\r\n\r\nX\r\n  size =  «1»   # why\r\n}";

test.each([
  [HEREDOC, 2, HEREDOC.replace("«1»", "2")],
  ['a = «"30"»', 7, 'a = "7"'],
  ["a = f(«30», 1)", "7", "a = f(7, 1)"],
  ['a = «"x"»', "${y}", 'a = "$${y}"'],
  ["a = «[\n  1, # one\n  2,\n]»\n", [1, 3], "a = [\n  1, # one\n  3,\n]\n"],
  ["a = «<<-X\n  old\nX»\n", "new\n text\n", "a = <<-X\n  new\n   text\nX\n"],
  ["a = «<<X\nold\nX»\n", "${aws:username}\n", "a = <<X\n$${aws:username}\nX\n"],
])("replacing in %j changes no other byte", async (text, value, expected) => {
  expect(await replaceLiteral(...marked(text), value)).toBe(expected);
});

test.each([
  [
    "«a {\r\n\tb = 1\r\n\r\n\tc {\r\n\t\td = 1\r\n\t}\r\n}»",
    "x",
    5,
    "a {\r\n\tb = 1\r\n\tx = 5\r\n\r\n\tc {\r\n\t\td = 1\r\n\t}\r\n}",
  ],
  ["«a {}»", "tags", { "a:b": 5 }, 'a {\n  tags = {\n    "a:b" = 5\n  }\n}'],
  ["«a { b = 1 }»", "c", 5, "a {\n  b = 1\n  c = 5\n}"],
  ["«a {\n  b = 1\n\n  tags = {}\n}»", "long", 5, "a {\n  b = 1\n\n  long = 5\n\n  tags = {}\n}"],
  ["a = merge(b, «{ c = 1 }»)", "x", 5, "a = merge(b, { c = 1, x = 5 })"],
  ["a = «{\n  c = 1 # why\n}»", "x", 5, "a = {\n  c = 1 # why\n  x = 5\n}"],
  ["a = {\n  c = «{}»\n}", "x", 5, "a = {\n  c = { x = 5 }\n}"],
])("adding to %j follows its layout", async (text, name, value, expected) => {
  expect(await addAttribute(...marked(text), name, value)).toBe(expected);
});

test.each([
  ["a = «[]»", "a = [5]"],
  ["a = «[x.arn]»", "a = [x.arn, 5]"],
  ["a = «[\r\n  y # why\r\n]»", "a = [\r\n  y, # why\r\n  5,\r\n]"],
])("an item joins %j", async (text, expected) => {
  expect(await appendItem(...marked(text), 5)).toBe(expected);
});

test.each([
  ["a = [«1», z]", "a = [z]"],
  ["a = [z, «1»]", "a = [z]"],
  ["a = [«1»,]", "a = []"],
  ["a = [\n  «1», # old\n  z, # why\n]", "a = [\n  z, # why\n]"],
])("an item leaves %j", async (text, expected) => {
  expect(await removeItem(...marked(text))).toBe(expected);
});

test("the lines beside an edit are aligned again, unless their author had not aligned them", () => {
  const [before, after] = ["a = 1\n\nb  =  1\n", "a = 1\nlong = 2\nmap = {\n}\n\nb  =  1\nlonger = 2\n"];
  expect(realigned("a.tf", before, after)).toBe(after.replace("a =", "a    ="));
});

test.each([
  ["a {\n  b = «1» # why\n  c = 2\n}", "a {\n  c = 2\n}"],
  ["a = { b = 1, c = «2» }", "a = { b = 1 }"],
  ["a = { b = «1», c = 2 }", "a = { c = 2 }"],
])("removing from %j leaves the rest", async (text, expected) => {
  expect(await removeAttribute(...marked(text))).toBe(expected);
});

test("JSON files are edited as JSON", async () => {
  expect(await replaceLiteral(...marked('{"a": {"b": «1»}}', "a.tfvars.json"), ["x"])).toBe('{"a": {"b": ["x"]}}');
  expect(await addAttribute(...marked('{"resource": {"a": {"b": «{"c": 1}»}}}', "a.tf.json"), "d", 2)).toContain(
    '{"c": 1, "d": 2}',
  );
});

test("a computed value, a duplicate and a file that is not UTF-8 are refused", async () => {
  await expect(replaceLiteral(...marked('a = «"x${b}"»'), "y")).rejects.toThrow("computed");
  await expect(addAttribute(...marked("«a {\n  b = 1\n}»"), "b", 2)).rejects.toThrow("already set");
  await expect(replaceLiteral(...marked("# caf\uFFFD\na = «1»"), 2)).rejects.toThrow("not UTF-8");
});
