// The list of buckets.

import { call, get, path } from "./api.js";
import { h } from "./dom.js";
import { bytes, number } from "./format.js";
import { ask, field, input, tell } from "./forms.js";
import { paged } from "./live.js";
import { action, badge, bucketLink, button, empty, heading, name, notice, table, userLink, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function bucketsView(signal) {
  const list = paged(signal, (query) => get(`buckets?${query}`), listing, { remembered: true, searched: "bucket" });
  return [
    heading("Buckets", "Open one to set who may use it, or to rekey it.", action("New bucket", create, "primary")),
    h("div", { class: "card" }, list.element),
    h(
      "div",
      {},
      button("Removed buckets", () => showRemoved(signal)),
    ),
  ];
}

/** @param {AbortSignal} signal */
function showRemoved(signal) {
  const closed = new AbortController();
  /** @param {Api.Page<Api.RemovedBucket>} page */
  const removed = ({ items }) =>
    items.length === 0
      ? empty("None", "A removed bucket is listed here for as long as a rewind can bring it back.")
      : table(
          items,
          ["Bucket", (bucket) => h("a", { href: path`#/buckets/${bucket.name}/history` }, name(bucket.name))],
          ["Removed", (bucket) => when(bucket.time)],
          ["By", (bucket) => name(bucket.by ?? "strew")],
        );
  const list = paged(AbortSignal.any([signal, closed.signal]), (query) => get(`removed-buckets?${query}`), removed, {
    audited: true,
  });
  tell("Removed buckets", list.element).addEventListener("close", () => closed.abort());
}

/**
 * @param {Api.Bucket} bucket
 * @returns {Content}
 */
export function bucketBadges(bucket) {
  return [
    bucket.public && badge("bad", "Public"),
    bucket.published && badge("plain", "Published"),
    bucket.moving && badge("info", "Moving"),
    bucket.rekeying && badge("info", "Rekeying"),
  ];
}

/**
 * @param {Api.Page<Api.Bucket>} page
 * @returns {HTMLElement}
 */
function listing({ items }) {
  if (items.length === 0) {
    return empty("No buckets yet", "Make one here, or with any S3 client.");
  }
  return table(
    items,
    ["Bucket", (bucket) => h("span", { class: "row" }, bucketLink(bucket.name), bucketBadges(bucket))],
    ["Owner", (bucket) => userLink(bucket.owner)],
    ["Pool", (bucket) => name(bucket.pool), "minor"],
    ["Objects", (bucket) => number(bucket.objects), "number minor"],
    ["Size", (bucket) => bytes(bucket.bytes), "number"],
    ["Last write", (bucket) => (bucket.last_write ? when(bucket.last_write) : "never"), "number minor"],
    ["", (bucket) => h("a", { href: path`#/buckets/${bucket.name}/files` }, "Files"), "number"],
  );
}

function create() {
  const bucket = input({ required: true });
  const owner = input({ placeholder: "root" });
  const pool = input({ placeholder: "The first pool" });
  ask({
    title: "New bucket",
    content: [
      field("Name", bucket, "3 to 63 lower-case letters, digits, dots and hyphens."),
      field("Owner", owner),
      field("Pool", pool),
    ],
    verb: "Create",
    async send() {
      /** @type {Api.NewBucket} */
      const wanted = { name: bucket.value.trim(), owner: owner.value.trim() || null, pool: pool.value.trim() || null };
      /** @type {Api.CreatedBucket} */
      const { warnings } = await call("POST", "buckets", wanted);
      const open = () => {
        location.hash = path`#/buckets/${wanted.name}`;
      };
      if (warnings.length === 0) {
        return open();
      }
      const notices = warnings.map((warning) => notice("warn", warning));
      return () => tell(["Created ", name(wanted.name)], notices).addEventListener("close", open);
    },
  });
}
