// Named admin tokens.

import { call, get, path } from "./api.js";
import { h } from "./dom.js";
import { ask, choice, copyable, field, input, showSecret, withSecret } from "./forms.js";
import { paged } from "./live.js";
import { action, empty, heading, name, notice, table, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @returns {Content}
 */
export function tokensView(signal) {
  /** @param {Api.Page<Api.Token>} page */
  function listing({ items }) {
    if (items.length === 0) {
      return empty("No named tokens", "Give each administrator their own, so that the audit log tells them apart.");
    }
    return table(
      items,
      ["Token", (token) => name(token.name)],
      ["May", (token) => (token.read_only ? "Only look" : "Do everything")],
      ["Made", (token) => when(token.created), "minor"],
      ["", (token) => action("Revoke…", () => revoke(token.name, list.refresh), "quiet"), "number"],
    );
  }
  /** @type {import("./live.js").Live} */
  const list = paged(signal, (query) => get(`tokens?${query}`), listing, { remembered: true, searched: "token" });
  const adding = action("New token", () => add(list.refresh), "primary");
  return [
    heading("Tokens", "They open this console and the admin API.", adding),
    h("div", { class: "card" }, list.element),
  ];
}

/** @param {() => unknown} onAdded */
function add(onAdded) {
  const title = input({ required: true });
  const readOnly = input({ type: "checkbox", checked: true });
  ask({
    title: "New token",
    content: [field("Name", title), choice(readOnly, "Read-only", "It changes nothing, and downloads nothing.")],
    verb: "Make token",
    async send() {
      /** @type {Promise<Api.AddedToken>} */
      const sent = call("POST", "tokens", { name: title.value.trim(), read_only: readOnly.checked });
      const { made, pending } = await withSecret(sent);
      onAdded();
      const warning = notice("warn", "Copy it now. It is not shown again.");
      return () => showSecret(["Token ", name(made.name)], pending, copyable("Secret", made.token), warning);
    },
  });
}

/**
 * @param {string} token
 * @param {() => unknown} onRevoked
 */
function revoke(token, onRevoked) {
  ask({
    title: ["Revoke ", name(token), "?"],
    content: h("p", {}, "Whoever holds it is refused from their next request."),
    verb: "Revoke",
    danger: true,
    async send() {
      await call("DELETE", path`tokens/${token}`);
      onRevoked();
    },
  });
}
