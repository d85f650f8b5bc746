package strew.cloud;

import org.jspecify.annotations.Nullable;

/// A cloud whose location is not known. It refuses every call, so that a store treats it as down, and not as empty.
public final class UnknownCloud implements Cloud {
    @Override
    public String put(String name, BlobContent content) throws CloudException {
        throw refusal();
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        throw refusal();
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        throw refusal();
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        throw refusal();
    }

    @Override
    public void delete(String name) throws CloudException {
        throw refusal();
    }

    @Override
    public void close() {}

    private static CloudException refusal() {
        return new CloudException(
                CloudException.Kind.REFUSED,
                "Its [[cloud]] table has type = \"unknown\": fill in its type, place and credentials, and restart.");
    }
}
