// The dialog for a bucket's or a tenant's quota.

import { number } from "./format.js";
import { ask, field, input } from "./forms.js";
import { name } from "./widgets.js";

/**
 * @param {string} whose
 * @param {number | null} present
 * @param {number} used
 * @param {(bytes: number | null) => Promise<unknown>} save
 */
export function askQuota(whose, present, used, save) {
  const quota = input({ type: "number", min: 0, step: "any", value: present === null ? "" : present / 1e9 });
  const hint = `It holds ${number(used / 1e9, 2)} GB in all versions, and takes no new data past its quota. Leave it empty for none.`;
  ask({
    title: ["Quota of ", name(whose)],
    content: field("GB", quota, hint),
    verb: "Save",
    send: () => save(quota.value === "" ? null : Math.round(quota.valueAsNumber * 1e9)),
  });
}
