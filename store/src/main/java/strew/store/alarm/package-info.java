/// The alarm for a mass deletion.
@NullMarked
package strew.store.alarm;

import org.jspecify.annotations.NullMarked;
