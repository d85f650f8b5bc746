package strew.store.catalog;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/// Marks a record that [Records] stores. Its components' names, and those of the records inside it, are the format.
///
/// To add a field, raise the version, and make the field nullable or give it a default in the constructor: earlier
/// versions lack it.
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface StoredRecord {
    /// The version that is written. Every version from 1 to this one is read.
    int version();
}
