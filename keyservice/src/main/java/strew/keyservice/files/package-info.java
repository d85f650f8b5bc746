/// Writes private files safely. The store and the gateway use it too: this is the lowest module that keeps secrets.
@NullMarked
package strew.keyservice.files;

import org.jspecify.annotations.NullMarked;
