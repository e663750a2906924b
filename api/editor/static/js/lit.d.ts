// The types of lit.js, whose own imports are minified.
export { html, noChange, nothing, render, svg } from "lit-html";
export { Directive, directive } from "lit-html/directive.js";
export { keyed } from "lit-html/directives/keyed.js";
export { live } from "lit-html/directives/live.js";
export { repeat } from "lit-html/directives/repeat.js";
