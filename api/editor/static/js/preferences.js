// What this browser remembers from one visit to the next.

/** @type {(name: string, fallback: Json) => Json} */
export const recall = (name, fallback) =>
  JSON.parse(localStorage.getItem(`compositor/${name}`) ?? "null") ?? fallback;

/** Null forgets it. @type {(name: string, value: Json) => void} */
export function remember(name, value) {
  if (value === null) localStorage.removeItem(`compositor/${name}`);
  else localStorage.setItem(`compositor/${name}`, JSON.stringify(value));
}
