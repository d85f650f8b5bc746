// What surrounds every view: the navigation, and the watch on the gateway.

import { call, connection, session } from "./api.js";
import { auditView } from "./audit.js";
import { bucketView } from "./bucket.js";
import { bucketsView } from "./buckets.js";
import { costView } from "./cost.js";
import { fill, h, svg } from "./dom.js";
import { count, moment } from "./format.js";
import { jobsView } from "./jobs.js";
import { live } from "./live.js";
import { overview } from "./overview.js";
import { tenantsView } from "./tenants.js";
import { tokensView } from "./tokens.js";
import { userView } from "./user.js";
import { usersView } from "./users.js";
import { ageTimes, badge, button, empty, heading, name, notice, toasts } from "./widgets.js";

const PULSE_MS = 5000;
const PULSE_PATIENCE_MS = 10_000;

/**
 * @typedef {object} Section
 * @property {string} title in lower case, the first part of its address
 * @property {string} icon a path on a grid of 24
 * @property {(signal: AbortSignal) => Content} view
 * @property {(signal: AbortSignal, address: string[]) => Content} [item]
 */

/** @type {Section[]} */
const SECTIONS = [
  { title: "Overview", icon: "M3 12h4l3-7 4 14 3-7h4", view: overview },
  {
    title: "Buckets",
    icon: "M4 7a8 3 0 0 0 16 0A8 3 0 0 0 4 7l2 11a6 2.5 0 0 0 12 0l2-11",
    view: bucketsView,
    item: bucketView,
  },
  { title: "Users", icon: "M8 8a4 4 0 0 0 8 0 4 4 0 0 0-8 0M4 21a8 6 0 0 1 16 0", view: usersView, item: userView },
  { title: "Tenants", icon: "M4 21V7l8-4 8 4v14zM9 21v-6h6v6", view: tenantsView },
  { title: "Jobs", icon: "M3 12a9 9 0 0 0 18 0 9 9 0 0 0-18 0M12 7v5l3 3", view: jobsView },
  { title: "Cost", icon: "M6 3h12v18l-3-2-3 2-3-2-3 2zM10 8h4M10 12h4", view: costView },
  { title: "Tokens", icon: "M3 12a4 4 0 0 0 8 0 4 4 0 0 0-8 0M11 12h10M17 12v4M21 12v3", view: tokensView },
  { title: "Audit", icon: "M4 6h16M4 12h16M4 18h10", view: auditView },
];

/** @returns {HTMLElement} */
export function brand() {
  return h("div", { class: "brand" }, h("img", { src: "icon.svg", alt: "", width: 28, height: 28 }), "strew");
}

/**
 * @param {AbortSignal} signal of signing out
 * @param {Api.Caller} caller
 * @param {() => void} signOut
 */
export function showConsole(signal, caller, signOut) {
  const links = SECTIONS.map(({ title, icon }) => {
    const picture = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon }));
    return h("a", { href: `#/${title.toLowerCase()}` }, picture, title);
  });
  const banner = h("div", { class: "banner" });
  const main = h("main", { class: "stack" });
  const who = h("span", {}, name(caller.name), caller.read_only && badge("plain", "read-only"));
  const side = h(
    "header",
    { class: "side" },
    brand(),
    h("nav", { "aria-label": "Sections" }, links),
    h("div", { class: "account" }, who, button("Sign out", signOut, "quiet")),
  );
  fill(toasts);
  fill(document.body, h("div", { class: "shell" }, side, h("div", { class: "page" }, banner, main)), toasts);
  links[0].append(watch(signal, banner, main));

  let shown = new AbortController();
  function route() {
    shown.abort();
    shown = new AbortController();
    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.close();
    }
    const [, first, ...address] = location.hash.split("/");
    const section = SECTIONS.find(({ title }) => title.toLowerCase() === (first || "overview"));
    links.forEach((link, i) => {
      link.ariaCurrent = SECTIONS[i] === section ? "page" : null;
    });
    fill(main, draw(AbortSignal.any([signal, shown.signal]), section, address));
    const title = main.querySelector("h1");
    document.title = `${title?.textContent} · strew`;
    title?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  addEventListener("hashchange", route, { signal });
  route();
}

/**
 * @param {AbortSignal} signal
 * @param {Section | undefined} section
 * @param {string[]} address percent-encoded
 * @returns {Content}
 */
function draw(signal, section, address) {
  const [item] = address;
  try {
    if (section && !item) {
      return section.view(signal);
    }
    if (section?.item && item) {
      return section.item(signal, address.map(decodeURIComponent));
    }
  } catch (error) {
    if (!(error instanceof URIError)) {
      throw error;
    }
  }
  return [heading("Not found", null), empty("There is no such page", "Pick one from the menu.")];
}

/**
 * Asks for the alerts every few seconds, which costs the clouds nothing, and so notices a gateway that has gone or a
 * token that has been revoked.
 * @param {AbortSignal} signal
 * @param {HTMLElement} banner
 * @param {HTMLElement} main
 * @returns {HTMLElement} the number of alerts
 */
function watch(signal, banner, main) {
  /** @type {string | undefined} */
  let last;
  /** @param {Api.Alerts} answer */
  function counted({ alerts }) {
    const now = JSON.stringify(alerts.map((alert) => [alert.name, alert.subject]));
    if (last !== undefined && last !== now) {
      connection.dispatchEvent(new Event("alerts"));
    }
    last = now;
    return alerts.length;
  }
  /** @returns {Promise<number>} */
  async function countAlerts() {
    ageTimes();
    /** @type {Promise<Api.Alerts>} */
    const answer = call("GET", "alerts", undefined, { patienceMs: PULSE_PATIENCE_MS });
    // The banner and the views say what has failed.
    return answer.then(counted, () => 0);
  }
  const pulse = live(
    signal,
    countAlerts,
    (alerts) => alerts > 0 && h("span", { class: "badge bad", title: count(alerts, "alert") }, String(alerts)),
    { pauseMs: () => PULSE_MS },
  );

  connection.addEventListener("status", pulse.refresh, { signal });

  function showState() {
    const words = h(
      "span",
      {},
      h("strong", {}, "The gateway does not answer. "),
      `What you see may be out of date: it was last heard on ${moment(session.heard)}.`,
    );
    fill(banner, session.away && notice("bad", words, button("Try now", pulse.refresh)));
    main.classList.toggle("stale", session.away);
  }
  connection.addEventListener("away", showState, { signal });
  connection.addEventListener("back", showState, { signal });
  return pulse.element;
}
