// One bucket: its figures, watch, quota, pool, policy and key, and the way to its files and history.

import { call, explain, get, path } from "./api.js";
import { bucketBadges } from "./buckets.js";
import { h } from "./dom.js";
import { filesView } from "./files.js";
import { bytes, count, number } from "./format.js";
import { ask, choice, field, group, input, tell } from "./forms.js";
import { historyView } from "./history.js";
import { startJob } from "./jobs.js";
import { live } from "./live.js";
import { loadPolicy, policyEditor } from "./policy.js";
import { askQuota } from "./quota.js";
import { watchCard } from "./watch.js";
import { action, heading, name, prose, stats, toast, userLink, when } from "./widgets.js";

/** @type {Record<string, (signal: AbortSignal, bucket: string, prefix: string) => Content>} */
const TABS = { Settings: settingsView, Files: filesView, History: historyView };

/**
 * @param {AbortSignal} signal
 * @param {string[]} address the bucket, a tab and a prefix
 * @returns {Content}
 */
export function bucketView(signal, [bucket, tab, prefix = ""]) {
  const shown = Object.keys(TABS).find((title) => title.toLowerCase() === tab) ?? "Settings";
  const links = Object.keys(TABS).map((title) =>
    h(
      "a",
      { href: path`#/buckets/${bucket}/${title.toLowerCase()}`, "aria-current": title === shown && "page" },
      title,
    ),
  );
  return [
    h("a", { class: "crumb", href: "#/buckets" }, "Buckets"),
    heading(name(bucket), null),
    h("nav", { class: "row tabs", "aria-label": "Bucket" }, links),
    TABS[shown](signal, bucket, prefix),
  ];
}

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @returns {Content}
 */
function settingsView(signal, bucket) {
  /** @type {import("./live.js").Live} */
  const facts = live(
    signal,
    () => get(path`buckets/${bucket}`),
    (/** @type {Api.Bucket} */ found) => [
      figures(found),
      h(
        "div",
        { class: "row" },
        action("Quota…", () => setQuota(found, facts.refresh)),
        action("Move…", () => move(found).catch((error) => toast(explain(error)))),
        action(found.published ? "Unpublish…" : "Publish…", () => publish(found)),
        action("Rekey…", () => rekey(found)),
      ),
      watchCard(found, () => facts.refresh()),
    ],
  );
  /** @param {import("./policy.js").Saved} policy */
  const editor = (policy) => policyEditor(signal, bucket, policy, facts.refresh);
  /** @type {ReturnType<typeof loadPolicy> | undefined} */
  let first;
  // The policy is loaded once, so that no refresh can replace a draft.
  const load = () => {
    first ??= loadPolicy(bucket);
    return first.catch((error) => {
      first = undefined;
      throw error;
    });
  };
  return [facts.element, live(signal, load, editor).element];
}

/**
 * @param {Api.Bucket} bucket
 * @param {() => unknown} onChange
 */
function setQuota(bucket, onChange) {
  askQuota(bucket.name, bucket.limits.quota_bytes, bucket.bytes, async (quota) => {
    /** @type {Api.BucketLimits} */
    const limits = { ...bucket.limits, quota_bytes: quota };
    await call("PUT", path`buckets/${bucket.name}/limits?revision=${bucket.revision}`, limits);
    onChange();
  });
}

/** @param {Api.Bucket} bucket */
async function move(bucket) {
  /** @type {Api.Page<Api.Pool>} */
  const { items } = await get("pools");
  const others = items.filter((each) => each.name !== bucket.pool);
  if (others.length === 0) {
    tell(
      ["Move ", name(bucket.name)],
      h("p", {}, prose("The store has only one pool. `strew cloud add` makes another.")),
    );
    return;
  }
  const options = others.map(({ name, k, clouds }) =>
    h("option", { value: name }, `${name}: any ${k} of ${clouds.join(", ")}`),
  );
  const pool = h("select", {}, options);
  ask({
    title: ["Move ", name(bucket.name)],
    content: field("To pool", pool, "Every object is read and written again, beside the clients' requests."),
    verb: "Move",
    send: () => follow({ kind: "bucket-move", bucket: bucket.name, pool: pool.value }, bucket.revision),
  });
}

/** @param {Api.Bucket} bucket */
function publish({ name: bucket, published, revision }) {
  const words = published
    ? "No kit can then restore it. What kits need is taken off the clouds."
    : "The kits of those who may read it can then restore it straight from the clouds.";
  ask({
    title: [published ? "Unpublish " : "Publish ", name(bucket), "?"],
    content: h("p", {}, words),
    verb: published ? "Unpublish" : "Publish",
    send: () => follow({ kind: published ? "unpublish" : "publish", bucket }, revision),
  });
}

/**
 * @param {Api.JobRequest} request
 * @param {string} revision
 */
async function follow(request, revision) {
  await startJob(request, revision);
  location.hash = "#/jobs";
}

/**
 * @param {Api.Bucket} bucket
 * @returns {HTMLElement}
 */
function figures(bucket) {
  return stats(
    [
      "Size",
      bytes(bucket.bytes),
      [
        `in ${count(bucket.objects, "object")}`,
        bucket.versions !== bucket.objects && `, ${count(bucket.versions, "version")}`,
        bucket.limits.quota_bytes !== null && `, with a quota of ${bytes(bucket.limits.quota_bytes)}`,
      ],
    ],
    ["Last write", bucket.last_write ? when(bucket.last_write) : "never"],
    ["Owner", userLink(bucket.owner), h("span", { class: "row" }, bucketBadges(bucket))],
    ["Key version", number(bucket.key_version), ["in pool ", name(bucket.pool)]],
  );
}

/** @param {Api.Bucket} bucket */
function rekey({ name: bucket, revision }) {
  const lazy = input({ type: "radio", name: "kind", checked: true });
  const active = input({ type: "radio", name: "kind" });
  ask({
    title: ["Rekey ", name(bucket)],
    content: [
      h("p", {}, "The gateway refuses a user who has lost access at once. A new key also shuts out their restore kit."),
      group(
        "Give a new key to",
        choice(lazy, "Later writes", "A revoked kit still opens the older objects."),
        choice(active, "Every object", "A revoked kit opens nothing that is now published. No data moves."),
      ),
      h("p", { class: "hint" }, "Neither protects what somebody saved beforehand."),
    ],
    verb: "Rekey",
    send: () => follow({ kind: "rekey", bucket, active: active.checked }, revision),
  });
}
