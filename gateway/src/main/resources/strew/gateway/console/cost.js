// The monthly bill, beside the two ways that do not deduplicate.

import { get } from "./api.js";
import { h } from "./dom.js";
import { amount, bytes, count, money, number, percent } from "./format.js";
import { live } from "./live.js";
import { enterPrices, oldPrices } from "./prices.js";
import { action, bucketLink, card, empty, heading, name, prose, stats, table } from "./widgets.js";

const BUCKETS_SHOWN = 50;

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function costView(signal) {
  const lead = "A month of what is stored now, with the requests and downloads of the last 30 days.";
  /** @returns {Promise<[Api.Cost, Api.Page<Api.EnteredPrice>]>} */
  const load = () => Promise.all([get("cost"), get("prices")]);
  /** @type {import("./live.js").Live} */
  const body = live(signal, load, ([cost, prices]) => report(cost, prices.items, () => body.refresh()));
  return [heading("Cost", lead), body.element];
}

/**
 * @param {Api.Cost} cost
 * @param {Api.EnteredPrice[]} entered
 * @param {() => unknown} onChange
 * @returns {Content}
 */
function report(cost, entered, onChange) {
  /** @param {Api.Bill} bill */
  const stored = ({ clouds }) => clouds.reduce((sum, line) => sum + line.stored_bytes, 0);
  // History and the journal are no part of what deduplication and compression do.
  const data = cost.shares?.buckets.reduce((sum, part) => sum + part.stored_bytes, 0);
  const saved = Math.max(0, stored(cost.dispersal) - (data ?? stored(cost.deduplicated)));
  /** @param {string} cloud */
  const reprice = (cloud) =>
    enterPrices(
      cloud,
      cost.currency,
      entered.find((each) => each.cloud === cloud),
      onChange,
    );
  const basis = `The price table is of ${cost.prices_date}. Requests were measured for ${number(cost.measured_days ?? 0, 1)} days.`;
  const notes = [basis, ...cost.notes].map((note) => h("p", { class: "hint" }, prose(note)));
  return [
    oldPrices(cost, entered),
    stats(
      ["Saved", bytes(saved), "on the clouds, by deduplication and compression"],
      ["This store", money(cost.deduplicated.total, cost.currency), "a month"],
      ["Against one cloud", saving(cost.saving_over_one_cloud), "with no deduplication or redundancy"],
      ["Against dispersal alone", saving(cost.saving_over_dispersal), "the same clouds, no deduplication"],
      ["Upkeep", money(cost.upkeep?.total ?? 0, cost.currency), "more, for scrub, repair and collection"],
      ["History", history(cost), "of this store's month, at the last collection"],
    ),
    card("Three ways to keep the same data", null, comparison(cost)),
    card(`By cloud, in ${cost.currency}`, null, bill(cost.deduplicated, reprice), h("div", {}, notes)),
    card(`By bucket, in ${cost.currency}`, null, shares(cost.shares)),
  ];
}

/**
 * @param {Api.BillShares | null} parts
 * @returns {Content}
 */
function shares(parts) {
  if (parts === null) {
    return empty("Not measured yet", "The buckets' shares appear once the store has been surveyed.");
  }
  const rest = parts.buckets.slice(BUCKETS_SHOWN);
  /** @param {"stored_bytes" | "cost"} key */
  const sum = (key) => rest.reduce((all, part) => all + part[key], 0);
  /** @type {{label: Content, stored_bytes: number, cost: number}[]} */
  const rows = [
    ...parts.buckets.slice(0, BUCKETS_SHOWN).map((part) => ({ ...part, label: bucketLink(part.name) })),
    ...(rest.length > 0
      ? [{ label: count(rest.length, "other bucket"), stored_bytes: sum("stored_bytes"), cost: sum("cost") }]
      : []),
    { ...parts.history, label: "History" },
    { ...parts.rest, label: "Overhead, and what awaits collection" },
  ];
  return [
    table(
      rows,
      ["Bucket", (row) => row.label],
      ["Stored", (row) => bytes(row.stored_bytes), "number"],
      ["A month", (row) => amount(row.cost), "number"],
    ),
    h("p", { class: "hint" }, "Data that several buckets hold is divided among them."),
  ];
}

/**
 * @param {Api.Cost} cost
 * @returns {string}
 */
function history(cost) {
  const storage = cost.history?.storage ?? null;
  return storage === null ? "–" : money(storage, cost.currency);
}

/**
 * @param {number | null} part
 * @returns {string}
 */
function saving(part) {
  return part === null ? "–" : `${percent(Math.abs(part))} ${part < 0 ? "more" : "less"}`;
}

/**
 * @param {Api.Cost} cost
 * @returns {HTMLElement}
 */
function comparison(cost) {
  /** @type {[string, number][]} */
  const ways = [
    ["This store", cost.deduplicated.total],
    ["One cloud", cost.one_cloud.total],
    ["Dispersal alone", cost.dispersal.total],
  ];
  const most = Math.max(...ways.map(([, total]) => total));
  if (most === 0) {
    return empty("Nothing to pay", "Enter these clouds' prices below.");
  }
  const bars = ways.map(([label, total]) => {
    const bar = h("span", { class: "bar" });
    bar.style.width = `${(100 * total) / most}%`;
    return h("li", {}, h("span", {}, label), h("span", {}, bar), h("strong", {}, money(total, cost.currency)));
  });
  return h("ul", { class: "bars" }, bars);
}

/**
 * @param {Api.Bill} bill
 * @param {(cloud: string) => void} reprice
 * @returns {HTMLElement}
 */
function bill({ clouds }, reprice) {
  return table(
    clouds,
    ["Cloud", (line) => name(line.cloud)],
    ["Priced as", (line) => name(line.price), "minor"],
    ["Stored", (line) => bytes(line.stored_bytes), "number"],
    ["Storage", (line) => amount(line.storage), "number minor"],
    ["Requests", (line) => amount(line.requests), "number minor"],
    ["Egress", (line) => amount(line.egress), "number minor"],
    ["Total", (line) => h("strong", {}, amount(line.total)), "number"],
    ["", (line) => action("Prices…", () => reprice(line.cloud), "quiet"), "number"],
  );
}
