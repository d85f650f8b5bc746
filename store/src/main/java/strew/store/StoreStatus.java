package strew.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// The store at a glance.
///
/// @param logicalBytes the sum of the objects' sizes
/// @param storedBytes what the packs take on all clouds together
/// @param degradedPacks packs that lack a blob, or have one on a cloud that is down
/// @param warnings what the operator should know or do, a sentence each
public record StoreStatus(
        long objects,
        long logicalBytes,
        long storedBytes,
        long packs,
        long degradedPacks,
        List<CloudStatus> clouds,
        List<PoolStatus> pools,
        List<KeySourceStatus> keySources,
        List<GatewayStatus> gateways,
        Protection protection,
        List<String> warnings) {

    /// One of the gateways that share a catalog. The name is its process id and host.
    public record GatewayStatus(String name, boolean thisOne, boolean shipper) {}

    /// What is the matter with a cloud. One that is full or unwritable is up, and serves reads.
    public enum Condition {
        WORKING,
        UNREACHABLE,
        /// It answers, but not with this store's marker, as a disk that is unmounted or a bucket that was emptied.
        LOST,
        FULL,
        UNWRITABLE
    }

    /// One cloud. `problem` says why it is down, or why it takes no writes.
    public record CloudStatus(
            String name,
            boolean up,
            Condition condition,
            long storedBytes,
            @Nullable String problem) {}

    /// One pool.
    ///
    /// @param blowUp the bytes on all its clouds for each byte of a compressed chunk
    /// @param hiddenFromClouds how many of its clouds may collude and learn nothing of its content
    /// @param secrecy what more clouds than that would learn by colluding
    /// @param spareClouds how many more may fail before it cannot be read, which is negative past that
    /// @param writable whether enough clouds took their last write, and its key source is up
    public record PoolStatus(
            String name,
            List<String> clouds,
            int k,
            String scheme,
            double blowUp,
            int hiddenFromClouds,
            String secrecy,
            String keySource,
            int spareClouds,
            boolean writable) {}

    /// A key source in use, with what it has answered since the start. While it is not `up`, its pools take no writes.
    ///
    /// @param batches the requests answered, which for key sites or an OPRF is the number of segments
    public record KeySourceStatus(
            String name, String description, boolean up, long batches, long chunks, List<KeyServerStatus> servers) {}

    /// One replica of a key server.
    public record KeyServerStatus(
            String address, boolean up, @Nullable String problem) {}
}
