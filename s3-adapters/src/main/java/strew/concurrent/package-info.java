/// Thread utilities that know nothing of clouds. They are here because this is the lowest module that needs them.
@NullMarked
package strew.concurrent;

import org.jspecify.annotations.NullMarked;
