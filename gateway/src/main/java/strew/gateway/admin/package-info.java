/// The server side of the admin port's JSON API. Its records and its client are in `api`.
@NullMarked
package strew.gateway.admin;

import org.jspecify.annotations.NullMarked;
