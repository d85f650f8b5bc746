// Tenants and their quotas.

import { call, get, path } from "./api.js";
import { h } from "./dom.js";
import { bytes } from "./format.js";
import { paged } from "./live.js";
import { askQuota } from "./quota.js";
import { action, badge, empty, heading, name, table } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function tenantsView(signal) {
  /** @param {Api.Tenant} tenant */
  function change({ name: tenant, quota_bytes: present, used_bytes: used, revision }) {
    askQuota(tenant, present, used, async (quota) => {
      const route = path`tenants/${tenant}/quota?revision=${revision}`;
      await (quota === null ? call("DELETE", route) : call("PUT", route, { quota_bytes: quota }));
      void list.refresh();
    });
  }

  /** @param {Api.Page<Api.Tenant>} page */
  function listing({ items }) {
    if (items.length === 0) {
      return empty("No tenants yet", "Each user has one, which is their own unless you name another.");
    }
    /** @param {Api.Tenant} tenant */
    const full = ({ quota_bytes: quota, used_bytes: used }) => quota !== null && used >= quota && badge("bad", "Full");
    return table(
      items,
      ["Tenant", (tenant) => h("span", { class: "row" }, name(tenant.name), full(tenant))],
      ["Holds", (tenant) => bytes(tenant.used_bytes), "number"],
      ["Quota", (tenant) => (tenant.quota_bytes === null ? "None" : bytes(tenant.quota_bytes)), "number"],
      ["", (tenant) => action("Quota…", () => change(tenant), "quiet"), "number"],
    );
  }

  /** @type {import("./live.js").Live} */
  const list = paged(signal, (query) => get(`tenants?${query}`), listing, { remembered: true, searched: "tenant" });
  return [
    heading("Tenants", "A tenant's users deduplicate together and share a quota."),
    h("div", { class: "card" }, list.element),
  ];
}
