/// The admin API's paths, requests and answers, and a client. The server and the commands share these records, and the
/// console's `answers.d.ts` is generated from them. Many answers are the store's own records, in `strew.store.admin`.
@NullMarked
package strew.gateway.admin.api;

import org.jspecify.annotations.NullMarked;
