package strew.keyservice.segment;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import strew.keyservice.KeySource;

/// Metadedup's key sites: each segment goes to one of several sources, so one stolen secret exposes only its part.
///
/// No site stands in for another that is down, since its keys would differ. It does not own the sites.
public final class KeySites implements KeySource {
    private final Map<String, KeySource> sites;

    public KeySites(Map<String, KeySource> sites) {
        checkArgument(!sites.isEmpty(), "there must be a site");
        this.sites = Map.copyOf(sites);
    }

    @Override
    public byte[] keys(byte[] requests) throws IOException {
        return keysFor(NO_TENANT, requests);
    }

    /// Rendezvous hashing: the site with the highest hash wins. So their order does not matter, and adding or removing
    /// one moves only its part.
    @Override
    public byte[] keysFor(long tenant, byte[] requests) throws IOException {
        byte[] least = Segments.least(requests);
        return Collections.max(sites.entrySet(), Comparator.comparingLong(site -> draw(least, site.getKey())))
                .getValue()
                .keysFor(tenant, requests);
    }

    private static long draw(byte[] least, String site) {
        return Hashing.sha256()
                .newHasher()
                .putBytes(least)
                .putString(site, UTF_8)
                .hash()
                .asLong();
    }

    @Override
    public boolean keysSegments() {
        return true;
    }
}
