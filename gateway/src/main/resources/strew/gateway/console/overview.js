// The first page: is the data safe, and what does it take.

import { call, connection, explain, get, path } from "./api.js";
import { historyCard } from "./chart.js";
import { h } from "./dom.js";
import { bytes, count, number } from "./format.js";
import { live } from "./live.js";
import { loadBackups, safetyCard, startCard } from "./safety.js";
import { repairsCard, troubleCard } from "./trouble.js";
import {
  action,
  badge,
  button,
  card,
  chips,
  heading,
  name,
  notice,
  prose,
  stats,
  table,
  toast,
  when,
} from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function overview(signal) {
  const pools = h("div");
  /** @returns {Promise<[Api.Status, import("./safety.js").Backups | null]>} A store in trouble may give only its status. */
  const load = () => Promise.all([get("status"), loadBackups().catch(() => null)]);
  const repairs = repairsCard(signal, () => health.refresh());
  const changed = () => Promise.all([health.refresh(), repairs.refresh()]);
  /** @type {import("./live.js").Live} */
  const health = live(
    signal,
    load,
    ([status, backups]) => {
      pools.replaceChildren(poolsCard(status.pools));
      return [
        healthCard(status),
        alertsCard(status, changed),
        troubleCard(status, changed),
        repairs.element,
        backups && startCard(status, backups, changed),
        sizes(status),
        backups && safetyCard(status, backups),
      ];
    },
    { update: () => connection.dispatchEvent(new Event("status")) },
  );
  connection.addEventListener("alerts", health.refresh, { signal });
  const history = historyCard(signal);
  const refresh = button("Refresh", () => Promise.all([changed(), history.refresh()]));
  return [heading("Overview", null, refresh), health.element, history.element, pools];
}

/**
 * @param {Api.Status} status
 * @returns {HTMLElement}
 */
function healthCard(status) {
  const worst = status.pools.reduce((a, b) => (b.spare_clouds < a.spare_clouds ? b : a));
  const [tone, title] = verdict(status, worst.spare_clouds);
  const up = status.clouds.filter((cloud) => cloud.up).length;
  const facts = [
    worst.spare_clouds >= 0 && status.pools.every((pool) => pool.writable) && "Reads and writes work. ",
    `${up} of ${count(status.clouds.length, "cloud")} ${up === 1 ? "is" : "are"} up. `,
    status.pools.length > 1 ? ["The least safe pool, ", name(worst.name), ", needs"] : "Reading needs",
    ` any ${worst.k} of ${worst.clouds.length}.`,
    status.degraded_packs > 0 &&
      ` Short of a share: ${number(status.degraded_packs)} of ${count(status.packs, "pack")}.`,
  ];
  const mark = h("span", { class: "mark", "aria-hidden": "true" }, tone === "good" ? "✓" : "!");
  const words = h("div", {}, h("h2", {}, title), h("p", { class: "muted" }, facts));
  return h(
    "section",
    { class: "card", "aria-label": "Health" },
    h("div", { class: `verdict ${tone}` }, mark, words),
    h("ul", { class: "clouds" }, status.clouds.map(cloudTile)),
  );
}

/**
 * @param {Api.Status} status
 * @param {number} spare
 * @returns {[Tone, string]}
 */
function verdict(status, spare) {
  const blocked = status.pools.filter((pool) => !pool.writable).length;
  const writes = blocked === status.pools.length ? "every write fails" : "some writes fail";
  if (spare < 0) {
    const what = status.pools.every((pool) => pool.spare_clouds < 0) ? "No data can" : "Some data cannot";
    const until = `until ${count(-spare, "more cloud")} ${spare === -1 ? "is" : "are"} back`;
    return ["bad", `${what} be read ${until}${blocked > 0 ? `, and ${writes}` : ""}`];
  }
  // The margin leaves out the packs that are lost already.
  if (status.alerts.some((alert) => alert.name === "data_lost")) {
    return ["bad", `Some data is lost${blocked > 0 ? `, and ${writes}` : ""}`];
  }
  if (blocked > 0) {
    return ["bad", `Reads work, but ${writes}`];
  }
  if (spare === 0) {
    return ["warn", "No more clouds can be lost"];
  }
  const whole = status.degraded_packs === 0 && status.clouds.every((cloud) => cloud.up && !cloud.problem);
  return [whole ? "good" : "warn", `${count(spare, "more cloud")} can be lost`];
}

/**
 * @param {Api.Cloud} cloud
 * @returns {HTMLElement}
 */
function cloudTile(cloud) {
  const working = cloud.problem
    ? badge("warn", cloud.condition === "full" ? "Full" : "No writes")
    : badge("good", "Up");
  return h(
    "li",
    { class: !cloud.up && "down" },
    h("div", { class: "row apart" }, h("strong", {}, name(cloud.name)), cloud.up ? working : badge("bad", "Down")),
    h("p", { class: "muted" }, bytes(cloud.stored_bytes)),
    cloud.problem && h("p", { class: "hint" }, prose(cloud.problem)),
  );
}

/**
 * @param {Api.Status} status
 * @param {() => unknown} onChange
 * @returns {Content}
 */
function alertsCard({ alerts, warnings }, onChange) {
  /** @param {Api.Alert} alert */
  const dismiss = ({ name, subject }) =>
    call("POST", "alerts/dismiss", { name, subject }).then(onChange, (error) => toast(explain(error)));
  const firing = alerts.map((alert) => {
    const choices = alert.name === "mass_deletion" && [
      alert.subject && h("a", { href: path`#/buckets/${alert.subject}/history` }, "History"),
      action("It was meant", () => dismiss(alert), "quiet"),
    ];
    return notice("bad", prose(alert.message), choices, when(alert.since));
  });
  const others = warnings.filter((warning) => !alerts.some((alert) => alert.message === warning));
  const all = [...firing, ...others.map((warning) => notice("warn", prose(warning)))];
  return all.length > 0 && h("section", { class: "notices", "aria-label": "Alerts" }, all);
}

/**
 * @param {Api.Status} status
 * @returns {HTMLElement}
 */
function sizes({ objects, older_versions: older, logical_bytes: logical, stored_bytes: stored, alerts }) {
  const ratio = stored > 0 && logical > 0 ? `${number(logical / stored, 2)}×` : "–";
  return stats(
    [
      "Logical",
      bytes(logical),
      `in ${count(objects - older, "object")}${older > 0 ? `, ${count(objects, "version")}` : ""}`,
    ],
    ["Stored", bytes(stored), "on all clouds together"],
    ["Logical to stored", ratio, "with redundancy counted"],
    ["Alerts", alerts.length === 0 ? "None" : number(alerts.length), "firing now"],
  );
}

/**
 * @param {Api.Pool[]} pools
 * @returns {HTMLElement}
 */
function poolsCard(pools) {
  /** @param {Api.Pool} pool */
  const margin = ({ spare_clouds: spare }) =>
    spare < 0 ? badge("bad", "Unreadable") : badge(spare > 0 ? "good" : "warn", count(spare, "more cloud"));
  return card(
    "Pools",
    null,
    table(
      pools,
      ["Pool", (pool) => name(pool.name)],
      ["Clouds", (pool) => chips(pool.clouds), "minor"],
      ["Needs", (pool) => `${pool.k} of ${pool.clouds.length}`],
      ["Scheme", (pool) => pool.scheme, "minor"],
      ["Can lose", margin],
    ),
  );
}
