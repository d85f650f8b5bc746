package strew.cloud.setup;

import static java.util.stream.Collectors.groupingBy;
import static strew.cloud.CloudException.Kind.LOCKED;
import static strew.cloud.Finding.Level.OK;
import static strew.cloud.Finding.Level.PROBLEM;
import static strew.cloud.Finding.Level.UNKNOWN;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import strew.cloud.BlobContent;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.Finding;
import strew.cloud.ProviderTime;
import strew.cloud.VersionPage;

/// The part of a [CloudCheck] that proves locks. Its locked blob outlasts it, and a later check removes that.
final class LockProbe {
    /// By then a probe's lock has ended, and so has the check that wrote it.
    static final Duration STALE_AFTER = Duration.ofMinutes(3);

    private static final Duration LOCK = Duration.ofSeconds(30);

    /// Providers may give dates in whole seconds, so a change shows only after one.
    private static final Duration DATE_STEP = Duration.ofSeconds(1);

    private static final Pattern PROBES = Pattern.compile(CloudCheck.PREFIX + "[0-9a-f]{16}(-lock)?");
    private static final int MAX_VERSIONS = 1000;

    private final Cloud cloud;
    private final CloudVersions versions;
    private final String plainProbe;
    private final String name;
    private final byte[] bytes;
    private final List<Finding> findings = new ArrayList<>();

    /// @param plainProbe the check's other blob, which has been deleted by name
    LockProbe(Cloud cloud, String plainProbe, byte[] bytes) {
        this.cloud = cloud;
        this.versions = cloud.versions();
        this.plainProbe = plainProbe;
        this.name = plainProbe + "-lock";
        this.bytes = bytes;
    }

    List<Finding> findings(Duration staleAfter) {
        Optional<String> unable = whyNoLocks();
        if (unable.isPresent()) {
            return List.of(new Finding(PROBLEM, "lock is set, but " + unable.get()));
        }
        try {
            prove();
        } catch (CloudException e) {
            findings.add(new Finding(PROBLEM, e.getMessage()));
        }
        attempt(() -> removeProbes(now().minus(staleAfter)));
        return findings;
    }

    private Optional<String> whyNoLocks() {
        try {
            return versions.whyNoLocks();
        } catch (CloudException _) {
            return Optional.empty(); // The probe will tell.
        }
    }

    private void prove() throws CloudException {
        Instant until = now().plus(LOCK).truncatedTo(ChronoUnit.SECONDS);
        CloudVersions.Stored stored = versions.put(name, BlobContent.of(bytes), until);
        String version = stored.version();
        findings.add(new Finding(OK, "wrote a blob with a strict lock of %d seconds".formatted(LOCK.toSeconds())));
        Optional<Instant> written = firstDate(stored);
        Uninterruptibles.sleepUninterruptibly(DATE_STEP);
        attempt(() -> {
            versions.extend(name, version, until.plus(LOCK));
            return new Finding(OK, "extended its lock");
        });
        if (!survivesDelete(version, until)) {
            return;
        }
        attempt(() -> {
            cloud.put(name, BlobContent.of(new byte[bytes.length]));
            cloud.delete(name);
            return Arrays.equals(versions.getWhole(name, version, bytes.length), bytes)
                            && Arrays.equals(versions.get(name, version, 10, 20), Arrays.copyOfRange(bytes, 10, 30))
                    ? new Finding(OK, "overwrote it and deleted its name, and still read the locked version")
                    : new Finding(PROBLEM, "the locked version came back with other bytes after an overwrite");
        });
        attempt(() -> {
            Optional<Instant> date = listed(stored).map(BlobVersion::created);
            if (date.isEmpty()) {
                return new Finding(
                        PROBLEM,
                        "the listing of versions lacks the locked one as it was written, so a rescue would miss it");
            }
            return written.isEmpty() || written.equals(date)
                    ? new Finding(OK, "found the locked version in the listing of versions")
                    : new Finding(
                            PROBLEM,
                            "the locked version got a new date when it was extended or overwritten, so a rescue would"
                                    + " miss it");
        });
    }

    private Optional<Instant> firstDate(CloudVersions.Stored stored) {
        try {
            return listed(stored).map(BlobVersion::created);
        } catch (CloudException _) {
            return Optional.empty(); // The later listing will tell.
        }
    }

    private Optional<BlobVersion> listed(CloudVersions.Stored stored) throws CloudException {
        return list(name).stream()
                .filter(listed -> listed.version().equals(stored.version())
                        && listed.length() == bytes.length
                        && Objects.equals(listed.checksum(), stored.checksum()))
                .findFirst();
    }

    private boolean survivesDelete(String version, Instant until) throws CloudException {
        try {
            versions.delete(name, version);
        } catch (CloudException e) {
            if (e.kind() != LOCKED) {
                throw e;
            }
            findings.add(new Finding(OK, "a delete of the locked version was refused"));
            return true;
        }
        findings.add(new Finding(
                PROBLEM,
                now().isBefore(until)
                        ? "a delete of the locked version succeeded, so this provider's locks protect nothing"
                        : "the lock ended before a delete could be tried: check again"));
        return false;
    }

    /// Deleting this check's unlocked versions also proves that strew can free space once a lock has ended.
    private Finding removeProbes(Instant staleBefore) throws CloudException {
        boolean proven = false;
        for (List<BlobVersion> probe : list(CloudCheck.PREFIX).stream()
                .filter(version -> PROBES.matcher(version.name()).matches())
                .collect(groupingBy(BlobVersion::name))
                .values()) {
            String blob = probe.getFirst().name();
            if (blob.startsWith(plainProbe)
                    || probe.stream().allMatch(version -> !version.created().isAfter(staleBefore))) {
                proven |= remove(probe) && blob.equals(plainProbe);
            }
        }
        return proven
                ? new Finding(OK, "deleted a version that has no lock")
                : new Finding(
                        UNKNOWN, "could not try to delete a version that has no lock: the bucket may lock them all");
    }

    /// Markers go last, so that a version that is still locked stays hidden.
    private boolean remove(List<BlobVersion> probe) throws CloudException {
        boolean gone = true;
        for (BlobVersion version : probe) {
            if (!version.marker()) {
                gone &= deleteUnlessLocked(version);
            }
        }
        for (BlobVersion version : probe) {
            if (gone && version.marker()) {
                gone = deleteUnlessLocked(version);
            }
        }
        return gone;
    }

    private boolean deleteUnlessLocked(BlobVersion version) throws CloudException {
        try {
            versions.delete(version.name(), version.version());
            return true;
        } catch (CloudException e) {
            if (e.kind() == LOCKED) {
                return false;
            }
            throw e;
        }
    }

    private List<BlobVersion> list(String prefix) throws CloudException {
        VersionPage page = versions.list(prefix, null);
        List<BlobVersion> all = new ArrayList<>(page.versions());
        for (int pages = 1;
                page.nextToken() != null && pages < CloudCheck.MAX_PAGES && all.size() < MAX_VERSIONS;
                pages++) {
            page = versions.list(prefix, page.nextToken());
            all.addAll(page.versions());
        }
        return all;
    }

    private void attempt(CloudCheck.Step step) {
        findings.add(CloudCheck.outcomeOf(step));
    }

    /// Locks end by the provider's clock, and the last call was a moment ago.
    private Instant now() {
        return cloud.providerTime().map(ProviderTime::date).orElseGet(Instant::now);
    }
}
