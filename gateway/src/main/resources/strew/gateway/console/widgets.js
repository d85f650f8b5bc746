// The small parts that views are made of.

import { path, session } from "./api.js";
import { fill, h } from "./dom.js";
import { ago, moment, number } from "./format.js";

const TOAST_MS = 8000;
const MOST_CHIPS = 100;
const UTC_TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** Where [toast] speaks. Screen readers follow only a region that is already in the page. */
export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {Content[]} content */
export function toast(...content) {
  const note = h("p", {}, content);
  fill(toasts, note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * Somebody's text, set apart so that its writing direction cannot reorder the words around it.
 * @param {string} text
 * @returns {HTMLElement}
 */
export function name(text) {
  return h("bdi", {}, text);
}

/**
 * A sentence of the gateway's, which puts commands and settings in backticks, and gives times in UTC.
 * @param {string} text
 * @returns {HTMLElement}
 */
export function prose(text) {
  return h(
    "span",
    {},
    text.split(/`([^`]+)`/).map((part, i) => (i % 2 === 1 ? h("code", {}, part) : part.replaceAll(UTC_TIME, moment))),
  );
}

/**
 * @param {string} user
 * @returns {HTMLElement}
 */
export function userLink(user) {
  return user === "root" ? name(user) : h("a", { href: path`#/users/${user}` }, name(user));
}

/**
 * @param {string} bucket
 * @returns {HTMLElement}
 */
export function bucketLink(bucket) {
  return h("a", { href: path`#/buckets/${bucket}` }, name(bucket));
}

/**
 * @param {string} time
 * @returns {HTMLElement}
 */
export function when(time) {
  return h("time", { datetime: time, title: moment(time) }, ago(time));
}

/** Keeps what [when] wrote true. */
export function ageTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = ago(time.dateTime);
  }
}

/**
 * @param {Content} title
 * @param {Content} lead
 * @param {Content[]} actions
 * @returns {HTMLElement}
 */
export function heading(title, lead, ...actions) {
  const words = h("div", {}, h("h1", { tabindex: -1 }, title), lead && h("p", { class: "muted" }, lead));
  return h("header", { class: "heading" }, words, h("div", { class: "row" }, actions));
}

/**
 * @param {string} title
 * @param {Content} actions
 * @param {Content[]} content
 * @returns {HTMLElement}
 */
export function card(title, actions, ...content) {
  const head = h("header", {}, h("h2", {}, title), h("div", { class: "row" }, actions));
  return h("section", { class: "card", "aria-label": title }, head, content);
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {"primary" | "danger" | "quiet"} [look]
 * @returns {HTMLButtonElement}
 */
export function button(label, onclick, look) {
  return h("button", { type: "button", class: look, onclick }, label);
}

/**
 * A button that changes the store, which a read-only token cannot press.
 * @type {typeof button}
 */
export function action(label, onclick, look) {
  const element = button(label, onclick, look);
  if (session.readOnly) {
    element.disabled = true;
    element.title = "This token is read-only.";
  }
  return element;
}

/**
 * @param {Tone} tone
 * @param {Content} content
 * @returns {HTMLElement}
 */
export function badge(tone, content) {
  return h("span", { class: `badge ${tone}` }, content);
}

/**
 * @param {string[]} names
 * @returns {HTMLElement}
 */
export function chips(names) {
  const rest = names.length - MOST_CHIPS;
  const all = names.slice(0, MOST_CHIPS).map((text) => h("span", { class: "chip" }, name(text)));
  return names.length === 0
    ? h("span", { class: "muted" }, "None")
    : h("span", { class: "chips" }, all, rest > 0 && ` and ${number(rest)} more`);
}

/**
 * @param {Tone} tone
 * @param {Content[]} content
 * @returns {HTMLElement}
 */
export function notice(tone, ...content) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, content);
}

/**
 * @param {string} title
 * @param {string} advice
 * @returns {HTMLElement}
 */
export function empty(title, advice) {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", { class: "muted" }, advice));
}

/**
 * @param {[label: string, value: Content, note?: Content][]} figures
 * @returns {HTMLElement}
 */
export function stats(...figures) {
  const tiles = figures.map(([label, value, note]) =>
    h("div", {}, h("dt", {}, label), h("dd", { class: "figure" }, value), note && h("dd", { class: "muted" }, note)),
  );
  return h("dl", { class: "stats" }, tiles);
}

/**
 * @template T
 * @param {T[]} rows
 * @param {[title: string, cell: (row: T) => Content, classes?: string][]} columns `number` aligns one to the right,
 *   `minor` leaves it out of a narrow window, and `lead` gives it a line of its own there
 * @returns {HTMLElement}
 */
export function table(rows, ...columns) {
  const titles = columns.map(([title, , classes]) => h("th", { scope: "col", class: classes }, title));
  const cells = rows.map((row) => columns.map(([, cell, classes]) => h("td", { class: classes }, cell(row))));
  const lines = cells.map((line) => h("tr", {}, line));
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, lines)));
}
