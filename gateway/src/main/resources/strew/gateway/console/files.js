// A bucket's objects: browsing, older versions and downloads.

import { download, explain, get, path } from "./api.js";
import { h } from "./dom.js";
import { bytes } from "./format.js";
import { field, form, input, tell } from "./forms.js";
import { paged } from "./live.js";
import { action, badge, button, empty, name, prose, table, toast, when } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @param {string} prefix
 * @returns {Content}
 */
export function filesView(signal, bucket, prefix) {
  /** @param {string} start */
  const address = (start) => path`#/buckets/${bucket}/files/${start}`;
  const folder = prefix.slice(0, prefix.lastIndexOf("/") + 1);

  /** @param {Api.Page<Api.FileEntry>} page */
  function listing({ items }) {
    if (items.length === 0) {
      return empty(prefix ? "No key begins so" : "The bucket is empty", "Its history lists what has been deleted.");
    }
    return table(
      items,
      [
        "Name",
        (entry) => {
          const label = name(entry.key.slice(folder.length) || entry.key);
          return entry.folder ? h("a", { href: address(entry.key) }, label) : label;
        },
        "lead",
      ],
      ["Size", (entry) => !entry.folder && bytes(entry.size), "number"],
      ["Written", (entry) => entry.modified && when(entry.modified), "number minor"],
      [
        "",
        (entry) =>
          !entry.folder && [
            button("Versions", () => showVersions(signal, bucket, entry.key), "quiet"),
            downloader(bucket, entry),
          ],
        "number",
      ],
    );
  }

  const start = input({ value: prefix });
  const search = form(field("Keys that begin with", start), h("button", { type: "submit" }, "Search"), async () => {
    location.hash = address(start.value);
  });
  const above = folder.slice(0, folder.slice(0, -1).lastIndexOf("/") + 1);
  const route = path`buckets/${bucket}/objects?delimiter=%2F&prefix=${prefix}&`;
  const list = paged(signal, (query) => get(route + query), listing, { audited: true, remembered: true });
  return h("div", { class: "card" }, search, folder && h("a", { href: address(above) }, "Up one folder"), list.element);
}

/**
 * @param {string} bucket
 * @param {Api.FileEntry} entry
 * @returns {HTMLElement}
 */
function downloader(bucket, { key, version, identity }) {
  return downloadButton(
    bucket,
    path`key=${key}&identity=${identity ?? ""}` + (version ? path`&version=${version}` : ""),
  );
}

/**
 * @param {string} bucket
 * @param {string} query which version
 * @returns {HTMLElement}
 */
export function downloadButton(bucket, query) {
  const save = () => download(path`buckets/${bucket}/content?` + query).catch((error) => toast(prose(explain(error))));
  return action("Download", save, "quiet");
}

/**
 * @param {AbortSignal} signal
 * @param {string} bucket
 * @param {string} key
 */
export function showVersions(signal, bucket, key) {
  const closed = new AbortController();

  /**
   * A key comes before all the others that begin with it, so the first of those ends its versions.
   * @param {string} query
   * @returns {Promise<Api.Page<Api.FileEntry>>}
   */
  async function load(query) {
    /** @type {Api.Page<Api.FileEntry>} */
    const page = await get(path`buckets/${bucket}/objects?versions=true&prefix=${key}&` + query);
    const items = page.items.filter((entry) => entry.key === key);
    return { items, next: items.length < page.items.length ? null : page.next };
  }

  /** @param {Api.Page<Api.FileEntry>} page */
  const listing = ({ items }) =>
    table(
      items,
      ["Written", (entry) => [entry.modified && when(entry.modified), " ", entry.latest && badge("good", "Newest")]],
      ["Size", (entry) => (entry.marker ? "Deleted" : bytes(entry.size)), "number"],
      ["", (entry) => !entry.marker && downloader(bucket, entry), "number"],
    );
  const list = paged(AbortSignal.any([signal, closed.signal]), load, listing, { audited: true });
  tell(["Versions of ", name(key)], list.element).addEventListener("close", () => closed.abort());
}
