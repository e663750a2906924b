// A table in a legacy code page, as Excel's plain "CSV" is. The bytes do not tell which, so the user does.

import { html, render } from "../lit.js";
import { ask } from "../widgets.js";

/** Each with the languages for which Windows uses it. @type {[code: string, name: string, RegExp?][]} */
const CODE_PAGES = [
  ["windows-1252", "Western Europe and the Americas"],
  ["windows-1250", "Central Europe", /^(cs|hr|hu|pl|ro|sk|sl|sq)\b/],
  ["windows-1257", "Baltic", /^(et|lt|lv)\b/],
  ["windows-1251", "Cyrillic", /^(be|bg|kk|mk|ru|sr|uk)\b/],
  ["windows-1253", "Greek", /^el\b/],
  ["windows-1254", "Turkish", /^(az|tr)\b/],
  ["windows-1255", "Hebrew", /^he\b/],
  ["windows-1256", "Arabic", /^(ar|fa|ur)\b/],
  ["windows-874", "Thai", /^th\b/],
  ["windows-1258", "Vietnamese", /^vi\b/],
  ["shift_jis", "Japanese", /^ja\b/],
  ["euc-kr", "Korean", /^ko\b/],
  ["big5", "Traditional Chinese", /^zh-(TW|HK|Hant)/],
  ["gb18030", "Simplified Chinese", /^zh\b/],
  ["macintosh", "Western, from a Mac"],
];
const [SAMPLE_LINES, SAMPLE_LETTERS] = [5, 120];

/** UTF-16 and workbooks have zeros, and the service reads them. @param {Uint8Array} bytes */
function isLegacy(bytes) {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return false;
  } catch {
    return !bytes.includes(0);
  }
}

/**
 * A copy that the service can read, or null if the user gives up.
 *
 * @param {File} file
 */
export async function inUnicode(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!isLegacy(bytes)) return new File([bytes], file.name);
  const textIn = (/** @type {string} */ code) => new TextDecoder(code).decode(bytes);
  const sample = Object.assign(document.createElement("ul"), { className: "unsupported" });
  /** @param {string} code */
  const show = (code) => {
    const lines = textIn(code)
      .split(/[\r\n]/)
      .filter((line) => /\P{ASCII}/u.test(line));
    render(
      lines.slice(0, SAMPLE_LINES).map((line) => html`<li>${line.slice(0, SAMPLE_LETTERS)}</li>`),
      sample,
    );
  };
  const [likeliest] = CODE_PAGES.find(([, , users]) => users?.test(navigator.language)) ?? CODE_PAGES[0];
  show(likeliest);
  const content = html`
    <p><strong>${file.name}</strong> does not say which letters it uses. Choose those that read right.</p>
    <label>Letters <select name="code" @change=${(/** @type {Input} */ { target }) => show(target.value)}>
      ${CODE_PAGES.map(
        ([code, name]) => html`<option value=${code} ?selected=${code === likeliest}>${name}</option>`,
      )}
    </select></label>
    ${sample}`;
  const answer = await ask("Do these rows read right?", content, { action: "Open" });
  return answer && new File([textIn(String(answer.get("code")))], file.name);
}
