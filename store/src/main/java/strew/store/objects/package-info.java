/// Buckets, objects and uploads: the catalog's records that give content a name.
@NullMarked
package strew.store.objects;

import org.jspecify.annotations.NullMarked;
