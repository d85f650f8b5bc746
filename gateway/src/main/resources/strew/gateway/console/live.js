// Parts of a page that load their own data, and keep it fresh until `signal` says that the page has gone.

import { connection, explain, path, session } from "./api.js";
import { fill, h, keepFocus } from "./dom.js";
import { count, number } from "./format.js";
import { button, empty, notice } from "./widgets.js";

const PAGE_SIZE = 25;
const REFRESH_MS = 30_000;
const RETRY_MS = 3000;
const TYPING_PAUSE_MS = 200;

/**
 * @template T
 * @typedef {object} Options
 * @property {(value: T) => number} [pauseMs] until the next load
 * @property {(value: T) => unknown} [shape] what must change for a redraw, which would lose the focus and the selection
 * @property {(value: T) => void} [update] runs after every load
 * @property {boolean} [audited] whether each load enters the audit log, so that none is made unasked
 * @property {boolean} [quiet] whether it shows nothing while it loads
 * @property {boolean} [remembered] whether the browser's Back button returns to the same place in a list
 * @property {string} [searched] what a list's items are called, if it has a search and a total
 */

/** @typedef {{element: HTMLElement, refresh: () => Promise<void>}} Live */

/**
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} load
 * @param {(value: T) => Content} draw
 * @param {Options<T>} [options]
 * @returns {Live}
 */
export function live(signal, load, draw, options = {}) {
  const element = h("div", { class: "stack" }, !options.quiet && h("p", { class: "loading" }, "Loading…"));
  let drawn = "";
  let turns = 0;
  let timer = 0;

  async function refresh() {
    const turn = ++turns;
    clearTimeout(timer);
    const [outcome] = await Promise.allSettled([load()]);
    if (turn !== turns || signal.aborted) {
      return;
    }
    let pauseMs = RETRY_MS;
    if (outcome.status === "fulfilled") {
      show(outcome.value);
      pauseMs = options.pauseMs?.(outcome.value) ?? REFRESH_MS;
      if (options.audited) {
        return;
      }
    } else if (!session.away || !drawn) {
      drawn = "";
      complain(explain(outcome.reason));
    }
    timer = setTimeout(refreshIfSeen, pauseMs);
  }

  /** @param {T} value */
  function show(value) {
    const shape = JSON.stringify(options.shape ? options.shape(value) : value);
    if (shape !== drawn) {
      drawn = shape;
      const focused = element.contains(document.activeElement);
      fill(element, draw(value));
      if (focused) {
        keepFocus();
      }
    }
    options.update?.(value);
  }

  /** @param {string} reason */
  function complain(reason) {
    // A screen reader would read out each new notice.
    if (element.textContent !== reason) {
      fill(element, notice("bad", reason));
    }
  }

  // A status is a request to every cloud, which a tab that nobody looks at should not pay for.
  function refreshIfSeen() {
    if (!document.hidden && !signal.aborted) {
      void refresh();
    }
  }

  document.addEventListener("visibilitychange", refreshIfSeen, { signal });
  connection.addEventListener("back", refreshIfSeen, { signal });
  connection.addEventListener("conflict", refreshIfSeen, { signal });
  void refresh();
  return { element, refresh };
}

/**
 * A list, a page at a time.
 * @template {Api.Page<unknown>} P
 * @param {AbortSignal} signal
 * @param {(query: string) => Promise<P>} load
 * @param {(page: P) => Content} draw
 * @param {Options<P>} [options]
 * @returns {Live & {rewind: () => Promise<void>}}
 */
export function paged(signal, load, draw, options = {}) {
  /** @type {{trail?: string[], search?: string, scroll?: number}} */
  const kept = (options.remembered && history.state) || {};
  /** The cursors of the pages after the first, up to the one that is shown. */
  let trail = kept.trail ?? [];
  let scroll = kept.scroll;
  /** @type {string | null} */
  let next = null;
  let timer = 0;
  const back = button("Previous", () => trail.length > 0 && turnTo(trail.slice(0, -1)));
  const forward = button("Next", () => next !== null && turnTo([...trail, next]));
  const place = h("span", { class: "muted", "aria-live": "polite" });
  const pager = h("nav", { class: "pager", "aria-label": "Pages", hidden: true }, place, back, forward);
  const search = h("input", { type: "search", "aria-label": "Search", placeholder: "Search", value: kept.search });
  const total = h("span", { class: "muted", "aria-live": "polite" });

  function query() {
    const page = path`limit=${String(PAGE_SIZE)}&after=${trail.at(-1) ?? ""}`;
    return options.searched ? page + path`&search=${search.value}` : page;
  }

  /** @param {P} page */
  const drawFound = (page) =>
    page.items.length === 0 && search.value !== "" ? empty("Nothing matches", "Search for less of it.") : draw(page);

  const list = live(signal, () => load(query()), drawFound, {
    ...options,
    shape: (page) => [search.value === "", options.shape ? options.shape(page) : page],
    update(page) {
      if (page.items.length === 0 && trail.length > 0) {
        void turnTo(trail.slice(0, -1));
      }
      next = page.next;
      pager.hidden = trail.length === 0 && next === null;
      const pages = page.total ? ` of ${number(Math.ceil(page.total / PAGE_SIZE))}` : "";
      place.textContent = `Page ${trail.length + 1}${pages}`;
      total.textContent = count(page.total ?? 0, options.searched ?? "");
      // A button that is really disabled would drop the keyboard's focus.
      back.ariaDisabled = String(trail.length === 0);
      forward.ariaDisabled = String(next === null);
      if (scroll !== undefined) {
        scrollTo(0, scroll);
        scroll = undefined;
      }
      options.update?.(page);
    },
  });

  function remember() {
    if (options.remembered) {
      history.replaceState({ trail, search: search.value, scroll: scrollY }, "");
    }
  }

  /** @param {string[]} cursors */
  function turnTo(cursors) {
    trail = cursors;
    remember();
    next = null;
    return list.refresh();
  }

  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || turnTo([]), TYPING_PAUSE_MS);
  });
  addEventListener("click", remember, { signal, capture: true });
  const head = options.searched && h("div", { class: "row apart search" }, search, total);
  return {
    element: h("div", { class: "stack" }, head, list.element, pager),
    refresh: list.refresh,
    rewind: () => turnTo([]),
  };
}
