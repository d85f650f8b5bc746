/// The client behind `strew restore`, which writes what a kit opens into a folder.
@NullMarked
package strew.gateway.restore;

import org.jspecify.annotations.NullMarked;
