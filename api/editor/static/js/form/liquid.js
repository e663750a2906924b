// The few forms of Liquid that menus can show. Any other is edited as it is written.

/** @typedef {import("./variables.js").Variable} Variable */
/** @typedef {{before: string, name: string, format: string, after: string}} Output */
/** @typedef {{name: string, test: string, other: string}} Condition */

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const OUTPUT = new RegExp(String.raw`^([^{]*)\{\{\s*(${NAME})\s*(?:\|\s*([^}]*?))?\s*\}\}([^{]*)$`, "u");
const OPERAND = String.raw`${NAME}|-?[\d.]+|"[^"]*"|'[^']*'`;
const CONDITION = new RegExp(`^(not )?(${NAME})(?: (==|!=|[<>]=?|contains) (${OPERAND}))?$`, "u");

/** By the type of a variable: filters, and their captions. The first applies at the start. @type {Record<string, Record<string, string>>} */
const FORMATS = {
  text: { "": "As it is", upcase: "CAPITALS", downcase: "small letters" },
  number: {
    "": "As it is",
    money: "Money",
    money_without_trailing_zeros: "Money, no .00",
    decimal: "Number",
    "decimal: 0": "Whole number",
    "decimal: 1": "One decimal",
    "decimal: 2": "Two decimals",
    percent: "Percentage",
  },
  date: { date: "Date", 'date: "short"': "Short date", 'date: "long"': "Long date", "": "As it is" },
  list: { 'join: ", "': "With commas", first: "The first", size: "How many" },
};

/** The first two need nothing to compare with. */
export const TESTS = {
  "": "has a value",
  not: "has no value",
  "==": "is",
  "!=": "is not",
  ">": "is more than",
  "<": "is less than",
  ">=": "is at least",
  "<=": "is at most",
  contains: "contains",
};

/** @type {(variable: Variable, all: Variable[]) => Record<string, string>} */
export function formatsOf({ name, type }, all) {
  const lower = all.filter((other) => type === "number" && other.type === type && other.name !== name);
  const discounts = lower.map((other) => [
    `minus: ${other.name} | divided_by: ${name} | percent`,
    `Percent off, to ${other.name}`,
  ]);
  return { ...(FORMATS[type] ?? { "": "As it is" }), ...Object.fromEntries(discounts) };
}

/** One variable, with any words around it. @type {(source: string) => Output | null} */
export function readOutput(source) {
  const [, before, name, format = "", after] = source.match(OUTPUT) ?? [];
  return name ? { before, name, format, after } : null;
}

/** @param {Output} output */
export const writeOutput = ({ before, name, format, after }) =>
  `${before}{{ ${name}${format && ` | ${format}`} }}${after}`;

/** @type {(source: string) => Condition | null} */
export function readCondition(source) {
  const [, not, name, test = "", other = ""] = source.trim().match(CONDITION) ?? [];
  return name && !(not && test) ? { name, test: not ? "not" : test, other } : null;
}

/** @param {string} test */
export const compares = (test) => test !== "" && test !== "not";

/** @param {Condition} condition */
export const writeCondition = ({ name, test, other }) =>
  compares(test) ? `${name} ${test} ${other}` : `${test} ${name}`.trim();

/** Liquid's strings have no escapes. @param {Json} value */
export function literal(value) {
  if (typeof value !== "string") return String(value);
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}

/** The names in a template's tags, or in a condition. @type {(source: string, isCondition: boolean) => string[]} */
export function namesIn(source, isCondition) {
  const code = isCondition ? source : (source.match(/\{[{%].*?[}%]\}/gs) ?? []).join();
  return (
    code.replace(/"[^"]*"|'[^']*'|\|\s*\w+/g, " ").match(/(?<![\p{L}\p{N}_.-])[\p{L}_][\p{L}\p{N}_-]*/gu) ??
    []
  );
}
