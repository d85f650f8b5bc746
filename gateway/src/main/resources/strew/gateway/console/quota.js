// The dialog for a bucket's or a tenant's quota.

import { bytes, GIB } from "./format.js";
import { ask, field, input } from "./forms.js";
import { name } from "./widgets.js";

/**
 * @param {string} whose
 * @param {number | null} present
 * @param {number} used
 * @param {(bytes: number | null) => Promise<unknown>} save
 */
export function askQuota(whose, present, used, save) {
  const quota = input({ type: "number", min: 0, step: "any", value: present === null ? "" : present / GIB });
  const hint = `It holds ${bytes(used)} in all versions, and takes no new data past its quota. Leave it empty for none.`;
  ask({
    title: ["Quota of ", name(whose)],
    content: field("GiB", quota, hint),
    verb: "Save",
    send: () => save(quota.value === "" ? null : Math.round(quota.valueAsNumber * GIB)),
  });
}
