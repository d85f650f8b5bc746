package strew.store;

/// Bytes that have been written, but are not yet an object or a part. Closing an uncommitted draft abandons them.
public interface Draft extends AutoCloseable {
    long size();

    @Override
    void close();
}
