// Entering a cloud's prices, and whether the prices in use are old.

import { call, path } from "./api.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { ask, field, input } from "./forms.js";
import { name, notice } from "./widgets.js";

const YEAR_MS = 365 * 86_400_000;

/** @type {[keyof Api.Rates, string][]} */
const RATES = [
  ["storage", "Storage, for a GiB and a month"],
  ["egress", "Download, for a GiB"],
  ["put", "1,000 writes"],
  ["get", "1,000 reads"],
];

/**
 * @param {Api.Cost} cost
 * @param {Api.EnteredPrice[]} entered
 * @returns {Content}
 */
export function oldPrices({ prices_date: date, deduplicated }, entered) {
  return deduplicated.clouds.map(({ cloud, price, total }) => {
    const own = entered.find((each) => each.cloud === cloud);
    const free = !own && total === 0 && price === "directory";
    const since = own ? moment(own.time) : date;
    return (
      !free &&
      Date.now() - Date.parse(own?.time ?? date) > YEAR_MS &&
      notice("warn", h("span", {}, "The prices of cloud ", name(cloud), ` are over a year old, from ${since}.`))
    );
  });
}

/**
 * @param {string} cloud
 * @param {string} currency
 * @param {Api.EnteredPrice | undefined} present
 * @param {() => unknown} onChange
 */
export function enterPrices(cloud, currency, present, onChange) {
  const boxes = RATES.map(([key]) => input({ type: "number", min: 0, step: "any", value: present?.rates[key] }));
  ask({
    title: ["Prices of cloud ", name(cloud), `, in ${currency}`],
    content: [
      RATES.map(([, label], i) => field(label, boxes[i])),
      h("p", { class: "hint" }, "What is left empty is free. With all empty, the price table counts again."),
    ],
    verb: "Save",
    async send() {
      const route = path`prices/${cloud}?revision=${present?.revision ?? "none"}`;
      if (boxes.some((box) => box.value !== "")) {
        const rates = Object.fromEntries(RATES.map(([key], i) => [key, Number(boxes[i].value)]));
        await call("PUT", route, rates);
      } else if (present) {
        await call("DELETE", route);
      }
      onChange();
    },
  });
}
