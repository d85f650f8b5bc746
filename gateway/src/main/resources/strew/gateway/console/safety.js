// The overview's account of backups, history and locks, or the first steps for an empty store.

import { get } from "./api.js";
import { h } from "./dom.js";
import { count, moment, number } from "./format.js";
import { addMachine } from "./machine.js";
import { action, badge, bucketLink, card, prose, stats, table, when } from "./widgets.js";

const WATCHES_READ = 1000;
const WATCHES_SHOWN = 20;

/** @typedef {{buckets: number, watched: Api.Page<Api.Bucket>}} Backups */

/** @returns {Promise<Backups>} */
export async function loadBackups() {
  /** @type {[Api.Page<Api.Bucket>, Api.Page<Api.Bucket>]} */
  const [all, watched] = await Promise.all([
    get("buckets?search=&limit=1"),
    get(`buckets?watched&limit=${WATCHES_READ}`),
  ]);
  return { buckets: all.total ?? 0, watched };
}

/**
 * @param {Api.Status} status
 * @param {Backups} backups
 * @param {() => unknown} onChange
 * @returns {Content}
 */
export function startCard(status, { buckets }, onChange) {
  const steps = [
    buckets === 0 && "Add a machine, which gets a bucket and keys of its own.",
    "Paste the lines that come with its keys into a shell there, and run a backup.",
    status.alerts.some((alert) => alert.name === "export_needed") &&
      "Run `strew export FILE`, and keep that file off this machine. Without it, nothing can be recovered.",
  ];
  return (
    status.objects === 0 &&
    card(
      "Getting started",
      action("Add a machine…", () => addMachine(onChange), "primary"),
      h(
        "ol",
        {},
        steps.map((step) => step && h("li", {}, prose(step))),
      ),
    )
  );
}

/**
 * @param {Api.Status} status
 * @param {Backups} backups
 * @returns {HTMLElement}
 */
export function safetyCard(status, { buckets, watched: page }) {
  const { alerts, history, protection, last_scrub: scrubbed, last_export: exported } = status;
  const outdated = exported && alerts.some((alert) => alert.name === "export_needed");
  const overdue = new Set(alerts.filter((alert) => alert.name === "bucket_stale").map((alert) => alert.subject));
  /** @param {Api.Bucket} bucket */
  const late = (bucket) => Number(overdue.has(bucket.name));
  const watched = page.items.toSorted((a, b) => late(b) - late(a));
  const locks = { off: "Off", protected: "Protected", locking: "Being locked", unprotected: "Not protected" };
  return card(
    "Safety",
    null,
    stats(
      ["Watched buckets", number(watched.length) + (page.next ? "+" : ""), `of ${count(buckets, "bucket")}`],
      ["Last checked", scrubbed ? when(scrubbed) : "Never", "by a scrub of every cloud"],
      ["Last export", exported ? when(exported) : "Never", outdated ? "and out of date" : "which a recovery needs"],
      ["History begins", when(history.earliest), `and holds ${count(history.versions, "version")}`],
      [
        "Provider locks",
        locks[protection.state],
        protection.until
          ? `until ${moment(protection.until)}`
          : (protection.explanation ?? "so whoever has this gateway can erase the clouds"),
      ],
    ),
    watched.length > 0 &&
      table(
        watched.slice(0, WATCHES_SHOWN),
        ["Bucket", (bucket) => bucketLink(bucket.name)],
        ["Last backup", (bucket) => (bucket.last_backup ? when(bucket.last_backup) : "none yet")],
        [
          "",
          (bucket) =>
            late(bucket)
              ? badge("bad", "Overdue")
              : bucket.last_backup
                ? badge("good", "On time")
                : badge("plain", "Not due yet"),
          "number",
        ],
      ),
    watched.length > WATCHES_SHOWN &&
      h("p", { class: "hint" }, `These are ${WATCHES_SHOWN} of them, the overdue ones first.`),
  );
}
