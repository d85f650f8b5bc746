// Numbers and times in words. The console's text is English, so these are too.

export const GIB = 2 ** 30;

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_IN = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

/**
 * @param {number} value
 * @param {number} [decimals] at most
 * @returns {string}
 */
export function number(value, decimals = 0) {
  return value.toLocaleString("en", { maximumFractionDigits: decimals });
}

/**
 * @param {number} value
 * @param {string} noun
 * @returns {string} such as "1 object" or "2,000 objects"
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @returns {number} the power of 1,024 in whose unit it is written
 */
export function magnitude(value) {
  return Math.floor(Math.log2(Math.max(1, value)) / 10);
}

/**
 * @param {number} value
 * @returns {string}
 */
export function bytes(value) {
  const power = magnitude(value);
  return `${number(value / 1024 ** power, 1)} ${UNITS[power]}`;
}

/**
 * @param {number} value
 * @param {string} currency as the price table names it, which need not be an ISO code
 * @returns {string}
 */
export function money(value, currency) {
  return `${amount(value)} ${currency}`;
}

/**
 * @param {number} value
 * @returns {string}
 */
export function amount(value) {
  const tiny = value > 0 && value < 0.005;
  return tiny ? "< 0.01" : value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

/**
 * @param {number} part
 * @returns {string}
 */
export function percent(part) {
  return part.toLocaleString("en", { style: "percent" });
}

/**
 * @param {string | number | Date} time
 * @returns {string} in the browser's time zone
 */
export function moment(time) {
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/**
 * @param {string} time
 * @returns {string}
 */
export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [unit, length] = SECONDS_IN.find(([, length]) => seconds >= length) ?? [];
  return unit && length ? RELATIVE.format(-Math.floor(seconds / length), unit) : "just now";
}

/**
 * @param {string} text
 * @returns {string}
 */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
