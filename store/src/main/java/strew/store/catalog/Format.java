package strew.store.catalog;

/// The version of a store as a whole: the least that a release must read to open it.
///
/// It is the version of whatever a release reads first: the catalog's journal row, PostgreSQL's first row, epoch
/// markers, segments and manifests. So an earlier release refuses the store before it can misread any of it.
public final class Format {
    public static final int CURRENT = 2;

    private Format() {}
}
