// Who reaches a bucket, and by what. The gateway's authorizer has judged each row.

import { h } from "./dom.js";
import { count, number } from "./format.js";
import { badge, bucketLink, chips, empty, notice, table, userLink } from "./widgets.js";

/** @type {Record<Api.Reach["by"][number], string>} */
const CAUSES = {
  owner: "Owner",
  formula: "Formula",
  s3_policy: "S3 policy",
  bucket_acl: "Bucket's ACL",
  object_acl: "Objects' ACLs",
  deny: "Limited by a Deny",
};

const EXTENTS = ["none", "some", "all"];

/** @typedef {{user: string | null, draft: Api.Reach, present: Api.Reach}} Row */

/**
 * @param {Api.Preview} preview
 * @returns {Content}
 */
export function admitted({ totals, unheld_attributes: unheld, stranger, complete, items }) {
  const open = [stranger.read, stranger.write, stranger.list].some((extent) => extent !== "none");
  /** @type {Row[]} */
  const rows = open ? [{ user: null, draft: stranger, present: stranger }, ...items] : items;
  return [
    h(
      "p",
      { class: "row" },
      h("strong", {}, `${count(totals.readers, "reader")}, ${count(totals.writers, "writer")}`),
      open && badge("bad", "Public"),
      totals.gaining > 0 && badge("good", `${number(totals.gaining)} gaining`),
      totals.losing > 0 && badge("bad", `${number(totals.losing)} losing`),
    ),
    unheld.length > 0 && notice("warn", h("span", {}, "Check the spelling. No user has ", chips(unheld))),
    rows.length > 0 && rightsTable(rows),
    rows.length === 0 && complete && empty("No user is let in", "Only the root credentials reach this bucket."),
    !complete && notice("warn", "Its objects have too many different ACLs to read them all. Those may let others in."),
  ];
}

/**
 * @param {Api.Page<Api.BucketRights>} page
 * @returns {HTMLElement}
 */
export function reached({ items }) {
  if (items.length === 0) {
    return empty("No buckets", "This user owns none, and no policy or ACL lets them into one.");
  }
  return table(
    items,
    ["Bucket", ({ bucket }) => bucketLink(bucket)],
    ["Read", ({ reach }) => standing(reach.read, reach.read)],
    ["Write", ({ reach }) => standing(reach.write, reach.write)],
    ["By", ({ reach }) => reach.by.map((cause) => CAUSES[cause]).join(", ")],
  );
}

/**
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
export function rightsTable(rows) {
  return table(
    rows,
    ["User", ({ user }) => (user === null ? h("strong", {}, "Anyone, unsigned") : userLink(user))],
    ["Read", (row) => standing(row.present.read, row.draft.read)],
    ["Write", (row) => standing(row.present.write, row.draft.write)],
    ["List", (row) => standing(row.present.list, row.draft.list)],
    ["By", (row) => row.draft.by.map((cause) => CAUSES[cause]).join(", ")],
  );
}

/**
 * @param {Api.Reach["read"]} could
 * @param {Api.Reach["read"]} can
 * @returns {Content}
 */
function standing(could, can) {
  if (could === can) {
    return { all: "Yes", some: "Some", none: h("span", { class: "muted" }, "No") }[can];
  }
  if (EXTENTS.indexOf(can) > EXTENTS.indexOf(could)) {
    return badge("good", can === "all" ? "Gains" : "Gains some");
  }
  return badge("bad", can === "none" ? "Loses" : "Keeps only some");
}
