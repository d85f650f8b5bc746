package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static strew.store.StoreException.Reason.FULL;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudException;
import strew.store.admin.Admin;
import strew.store.admin.AuditLog;
import strew.store.admin.BucketSettings;
import strew.store.admin.Policy;
import strew.store.admin.User;
import strew.store.admin.Users;
import strew.store.admin.WatchFilter;
import strew.store.catalog.Table;
import strew.store.config.DatabaseConfig;
import strew.store.engine.LocalCatalog;
import strew.store.engine.SetClock;
import strew.store.engine.Store;
import strew.testbed.Postgres;

/// The recovery of a whole store as of a past time.
class PastRecoveryTest {
    private static final ListQuery ALL = new ListQuery("", "", "", 1000);
    private static final byte[] OLD = random(1, 20_000);
    private static final byte[] NEW = random(2, 9_000);
    private static final VersioningSettings VERSIONED =
            new VersioningSettings(VersioningSettings.Versioning.ENABLED, false, null);

    @TempDir
    Path root;

    private final SetClock clock = new SetClock(Instant.parse("2030-01-01T12:00:00Z"));
    private TestStore test;
    private int states;

    @BeforeEach
    void create() {
        test = new TestStore(root, 2, 3);
        test.tuning = test.tuning.withLease(Duration.ofMillis(150));
    }

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void everythingComesBackExactlyAndASecondRecoveryUndoesTheFirst() {
        open();
        bringsEverythingBackAndForth();
    }

    @Test
    void soItDoesInPostgres(@TempDir Path directory) throws Exception {
        try (Postgres server = Postgres.start(directory)) {
            test.database = new DatabaseConfig(server.newDatabase(), null, DatabaseConfig.FEWEST_CONNECTIONS);
            open();
            bringsEverythingBackAndForth();
            test.close();
        }
    }

    private void bringsEverythingBackAndForth() {
        String token = fill();
        Map<String, Object> then = picture();
        Instant before = moment();
        wreck();
        test.store.maintenance().rekey(BUCKET, true, Progress.NONE);
        test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ofDays(7), false), Progress.NONE);
        Map<String, Object> wrecked = picture();
        test.store.uploads().create(BUCKET, "open", new TreeMap<>());
        moment();

        RecoveryReport.Past past = recover(before).past();

        assertThat(picture()).isEqualTo(then);
        assertThat(past.restoredBuckets()).containsExactly("gone", "retaken");
        assertThat(past.removedBuckets()).containsExactly("later", "retaken");
        assertThat(past.abortedUploads()).isOne();
        assertThat(past.accessKeys())
                .extracting(RecoveryReport.AccessKey::id, RecoveryReport.AccessKey::user)
                .containsExactly(tuple("key-ann", "ann"), tuple("key-bob", "bob"));
        assertThat(past.tokens()).containsExactly("monitor");
        assertThat(admin().tokens().find(token)).isNotNull();
        assertThat(admin().users().findSigner("key-eve")).isNull();
        assertThat(admin().audit().list(Long.MAX_VALUE, 1))
                .extracting(AuditLog.Entry::action, AuditLog.Entry::outcome)
                .containsExactly(tuple("store.recover", "done"));
        test.store.buckets().create("bobs", "bob", "bob");
        moment();

        recover(past.began());
        test.collect();

        assertThat(picture()).isEqualTo(wrecked);
        assertFails(StoreException.Reason.CONFLICT, "has been removed", () -> test.addUser("bob"));
    }

    @Test
    void aReadOnlyRecoveryShowsThePastExactlyBesideTheGatewayAndWritesNothing() {
        open();
        fill();
        Map<String, Object> then = picture();
        Instant before = moment();
        wreck();
        lock(BUCKET);
        hold(BUCKET, test.put("same", NEW));
        List<String> changes = new CopyOnWriteArrayList<>();

        try (Store running = test.store) {
            test.store = null;
            test.state = "drill";
            test.eachCloud = HookedCloud.with((_, call) -> {
                if (call.startsWith("put") || call.startsWith("delete")) {
                    changes.add(call);
                }
            });
            clock.recover(test.config(), true, before, Progress.NONE);
            open();

            assertThat(picture()).isEqualTo(then);
            assertThat(changes).isEmpty();
            running.buckets().create("still-running", "owner", "tenant");
        }
    }

    @Test
    void aTimeOutsideHistoryIsRefusedBeforeTheGatewayIsStopped() {
        open();
        test.withBucket();
        Instant before = moment();
        test.collect();
        moment();
        test.state = "other";

        assertFails(
                REFUSED,
                "too long ago. History reaches from 2030-01-01T12:00:02",
                () -> clock.recover(test.config(), false, before, Progress.NONE));
        assertFails(
                REFUSED,
                "in the future",
                () -> clock.recover(test.config(), false, before.plus(Duration.ofDays(1)), Progress.NONE));

        moment();
        test.put("still running", NEW);
        assertThat(test.files("a", "epochs")).hasSize(1);
    }

    @Test
    void lockedVersionsStayBeneathThePastAndKeepTheirBuckets() {
        open();
        test.withBucket();
        test.put("replaced", OLD);
        test.store.buckets().create("retaken", "owner", "tenant");
        test.put("retaken", "k", OLD);
        Instant before = moment();
        lock(BUCKET);
        ObjectInfo onTop = hold(BUCKET, test.put("replaced", NEW));
        ObjectInfo added = hold(BUCKET, test.put("added", NEW));
        removeBucket("retaken");
        test.addUser("eve");
        admin().buckets().create("retaken", "eve", null);
        test.allow("retaken", "anyone");
        lock("retaken");
        ObjectInfo inLater = hold("retaken", test.put("retaken", "k", NEW));
        moment();

        RecoveryReport report = recover(before);

        String aside = test.store.buckets().list("retaken-", "", 9).getFirst().name();
        assertThat(report.warnings())
                .anyMatch(text -> text.contains("still hold 2 versions in bucket bucket"))
                .anyMatch(text -> text.contains("under the name " + aside));
        assertThat(objects().list(BUCKET, ALL).entries())
                .extracting(ObjectInfo::key)
                .containsExactly("replaced");
        assertThat(test.get("replaced")).isEqualTo(OLD);
        assertThat(test.get("retaken", "k")).isEqualTo(OLD);
        assertThat(objects().list(aside, ALL).entries()).isEmpty();
        assertThat(admin().buckets().get(aside).owner()).isEqualTo(User.ROOT);
        assertThat(admin().buckets().policy(aside)).isEqualTo(Policy.OWNER_ONLY);
        assertThat(List.of(read(BUCKET, onTop), read(BUCKET, added), read(aside, inLater)))
                .containsOnly(NEW);
        assertThat(test.store.buckets().get(BUCKET).versioning()).isEqualTo(VersioningSettings.LOCKING);
        moment();

        recover(report.past().began());

        assertThat(test.get("retaken", "k")).isEqualTo(NEW);
        assertThat(objects().head(BUCKET, "replaced").version()).isEqualTo(onTop.version());
    }

    @Test
    void noKitComesBackAndKeysAreSpentWhereSomeoneLosesAccess() {
        open();
        test.addUser("ann", "staff");
        List.of("shared", "promoted", "untouched")
                .forEach(name -> test.store.buckets().create(name, "owner", "tenant"));
        test.allow("promoted", "boss");
        int revoked = admin().kits().issue("ann").serial();
        Instant before = moment();
        admin().kits().revoke("ann", revoked);
        int kept = admin().kits().issue("ann").serial();
        admin().users().changeAttributes("ann", Set.of("boss"), Set.of());
        admin().kits().issue("ann");
        test.allow("shared", "staff");
        moment();

        RecoveryReport report = recover(before);

        assertThat(admin().users().get("ann").kits())
                .extracting(User.Kit::serial)
                .containsExactly(kept);
        assertThat(report.warnings()).anyMatch(text -> text.contains("ann has lost a kit"));
        assertThat(admin().buckets().list("", 9))
                .extracting(BucketSettings.Details::name, BucketSettings.Details::keyVersion)
                .containsExactly(tuple("promoted", 1), tuple("shared", 1), tuple("untouched", 0));
    }

    @Test
    void lifecycleRulesCountTheDaysOfWhatCameBackAfresh() {
        open();
        test.store.buckets().create(BUCKET, "owner", "tenant", VERSIONED, Map.of());
        LifecycleRule rule = rule(2);
        ObjectInfo deleted = test.put("deleted", OLD);
        test.put("covered", OLD);
        Instant before = moment();
        objects().delete(BUCKET, new Deletion("deleted", deleted.version(), false, Precondition.NONE));
        test.delete("covered");
        clock.pass(Duration.ofDays(5));

        recover(before);

        assertThat(objects().list(BUCKET, ALL).entries())
                .hasSize(2)
                .allMatch(object -> rule.expiry(object).isAfter(clock.now().plus(Duration.ofDays(2))));
    }

    @Test
    void aNewUserOfANameThatARecoveryFreedDoesNotGetTheEarlierOnesBucket() {
        open();
        Instant early = moment();
        test.addUser("ann");
        test.store.buckets().create("anns", "ann", "ann");
        test.put("anns", "k", OLD);
        Instant filled = moment();
        recover(early);
        moment();
        test.addUser("ann");

        test.store.history().rewind(new History.Rewind("anns", filled, "", null, false), _ -> {}, Progress.NONE);
        assertThat(test.store.buckets().get("anns").owner()).isEqualTo("root");
    }

    @Test
    void aRecoveryThatWasCutShortIsNamedAndFinishedByRunningItAgain() {
        open();
        // So large that each bucket's restoration is shipped before the next begins.
        Description large = PLAIN.withAttributes(new TreeMap<>(Map.of("filler", "x".repeat(300_000))));
        test.addUser("ann");
        for (String bucket : List.of("first", "second")) {
            test.store.buckets().create(bucket, "owner", "tenant", VERSIONED, Map.of());
            put(bucket, "k", large);
        }
        Map<String, Object> then = picture();
        Instant before = moment();
        admin().users().remove("ann", null);
        List.of("first", "second").forEach(this::removeBucket);
        moment();
        test.close();
        AtomicInteger rows = new AtomicInteger();
        assertThatThrownBy(() -> clock.recover(test.config(), false, before, (step, _, _) -> {
                    if (step.equals("restoring versions") && rows.incrementAndGet() == 2) {
                        throw new CancellationException();
                    }
                }))
                .isInstanceOf(CancellationException.class);

        assertThat(recover(null).warnings()).anyMatch(text -> text.contains("Finish it with --at " + before));
        assertThat(objects().list("first", ALL).entries()).hasSize(1);
        assertThat(picture()).isNotEqualTo(then);
        moment();
        RecoveryReport.Past past = recover(before).past();

        assertThat(picture()).isEqualTo(then);
        assertThat(past.restoredVersions()).isOne();
        assertThat(past.accessKeys()).extracting(RecoveryReport.AccessKey::id).containsExactly("key-ann");
    }

    @Test
    void onlyChangesOfSettingsAreRecordedAndTheyExpireWithHistory() {
        open();
        fill();
        test.store.maintenance().rekey(BUCKET, false, Progress.NONE);
        int entries = undoEntries();
        admin().users().changeAttributes("ann", Set.of(), Set.of("staff"));
        test.put("under a new key", NEW);
        test.delete("same");
        assertThat(undoEntries()).isEqualTo(entries + 1);

        removeBucket("gone");
        clock.pass(Duration.ofDays(6));
        test.addUser("late");
        clock.pass(Duration.ofDays(2));
        test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ofDays(7), false), Progress.NONE);

        assertThat(undoEntries()).as("a user, a key and a tenant").isEqualTo(3);
    }

    @Test
    void fullCloudsTakeAChangeOfRulesAndRefuseAFloodOfChanges() {
        AtomicBoolean full = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((_, call) ->
                HookedCloud.failIf(full.get() && call.matches("put (packs|reserve)/.*"), CloudException.Kind.FULL));
        open();
        test.withBucket();
        test.put("k", OLD);
        full.set(true);

        assertFails(
                FULL,
                "",
                () -> IntStream.range(0, 200)
                        .forEach(i -> test.store.buckets().changeSetting(BUCKET, "tags", _ -> i + "x".repeat(20_000))));

        test.store.buckets().setLifecycle(BUCKET, List.of(rule(9)));
        test.store.buckets().changeSetting(BUCKET, "tags", _ -> null);
        test.delete("k");
        test.collect();
        assertThat(test.packBytes()).isZero();
    }

    /// Gives a token's secret.
    private String fill() {
        test.addUser("ann", "staff");
        test.addUser("bob");
        admin().tenants().setQuota("ann", 1L << 30);
        admin().tenants().setQuota("empty", 5L);
        admin().buckets().create(BUCKET, "ann", null);
        admin().buckets().setWatch(BUCKET, Duration.ofDays(1), WatchFilter.ANY);
        test.allow(BUCKET, "staff");
        test.store.buckets().setLifecycle(BUCKET, List.of(rule(400)));
        test.store.buckets().changeSetting(BUCKET, "cors", _ -> "old");
        List.of("same", "deleted", "replaced", "amended").forEach(key -> test.put(key, OLD));
        complete("joined");
        test.store.buckets().create("versions", "bob", "bob", VERSIONED, Map.of("tags", "old"));
        for (String key : List.of("stacked", "stacked", "marked", "amended")) {
            put("versions", key, PLAIN.withAttributes(new TreeMap<>(Map.of("acl", "public"))));
        }
        objects().delete("versions", Deletion.of("marked"));
        for (String bucket : List.of("gone", "retaken")) {
            test.store.buckets().create(bucket, "bob", "bob", VersioningSettings.UNVERSIONED, Map.of("tags", bucket));
            test.put(bucket, "k", OLD);
        }
        return admin().tokens().create("monitor", true);
    }

    private void wreck() {
        test.addUser("eve", "staff");
        admin().users().removeKey("ann", "key-ann");
        admin().users().addKey("eve", new Users.KeyPair("key-ann", "another-secret"));
        admin().users().setEmail("ann", "eve@example.com");
        admin().tokens().revoke("monitor");
        admin().tokens().create("eves", false);
        admin().tenants().setQuota("ann", 1L << 29);
        admin().tenants().remove("empty");
        admin().buckets().setOwner(BUCKET, "eve");
        admin().buckets().setWatch(BUCKET, null, WatchFilter.ANY);
        test.allow(BUCKET, "anyone");
        test.store.buckets().setLifecycle(BUCKET, List.of());
        test.store.buckets().changeSetting(BUCKET, "cors", _ -> "new");
        test.store.buckets().changeSetting(BUCKET, "tags", _ -> "new");
        List.of("deleted", "joined").forEach(test::delete);
        test.put("replaced", NEW);
        test.store.buckets().changeVersioning(BUCKET, _ -> VERSIONED);
        List.of("replaced", "added").forEach(key -> test.put(key, NEW));
        for (String bucket : List.of(BUCKET, "versions")) {
            objects().amend(bucket, "amended", null, false, _ -> PLAIN.withTags(new TreeMap<>(Map.of("a", "b"))));
        }
        for (StoredObjects.Listed each :
                objects().listVersions("versions", ALL, null).entries()) {
            ObjectInfo version = each.object();
            if (version.marker() || (!each.latest() && version.key().equals("stacked"))) {
                objects().delete("versions", new Deletion(version.key(), version.version(), false, Precondition.NONE));
            }
        }
        test.put("versions", "stacked", NEW);
        objects().delete("versions", Deletion.of("stacked"));
        List.of("gone", "retaken").forEach(this::removeBucket);
        for (String bucket : List.of("retaken", "later")) {
            admin().buckets().create(bucket, "eve", null);
            test.put(bucket, "k", NEW);
        }
        admin().users().remove("bob", "eve");
    }

    /// All that a user or an administrator can see of what a recovery brings back.
    private Map<String, Object> picture() {
        Map<String, Object> all = new TreeMap<>();
        all.put("tokens", List.copyOf(admin().tokens().list("", 99)));
        all.put("tenants", admin().tenants().list("", 99));
        for (User user : admin().users().list("", 99)) {
            all.put("user " + user.name(), user.toString());
            user.accessKeys()
                    .forEach(key -> all.put(
                            "key " + key.id(),
                            admin().users().findSigner(key.id()).keys()));
        }
        for (BucketSettings.Details bucket : admin().buckets().list("", 99)) {
            String name = bucket.name();
            all.put(
                    name,
                    Arrays.asList(
                            test.store.buckets().get(name),
                            bucket.objects(),
                            bucket.bytes(),
                            bucket.watch(),
                            admin().buckets().policy(name),
                            test.store.buckets().lifecycle(name),
                            test.store.buckets().setting(name, "cors"),
                            test.store.buckets().setting(name, "tags"),
                            test.store.uploads().list(name, ALL, "").entries()));
            for (StoredObjects.Listed each :
                    objects().listVersions(name, ALL, null).entries()) {
                ObjectInfo version = each.object();
                all.put(
                        name + "/" + version.key() + "?" + version.version(),
                        List.of(
                                each.latest(),
                                version.modified(),
                                version.description(),
                                version.marker()
                                        ? ""
                                        : objects()
                                                .head(name, version.key(), version.version())
                                                .parts()
                                                .toString(),
                                version.marker() ? 0 : Arrays.hashCode(read(name, version))));
            }
        }
        return all;
    }

    private void open() {
        test.store = clock.open(test.config());
    }

    /// Recovers into a new directory, and opens that.
    private RecoveryReport recover(Instant at) {
        test.close();
        test.state = "state" + ++states;
        RecoveryReport report = clock.recover(test.config(), false, at, Progress.NONE);
        open();
        return report;
    }

    /// A time after all that has happened, and before all that follows.
    private Instant moment() {
        clock.pass(Duration.ofSeconds(1));
        Instant now = test.store.history().now();
        clock.pass(Duration.ofSeconds(1));
        return now;
    }

    private int undoEntries() {
        return Iterables.size(LocalCatalog.of(test.store).rows(Table.UNDO.key()));
    }

    private static LifecycleRule rule(int days) {
        return new LifecycleRule(
                "rule",
                true,
                new LifecycleRule.Filter("", new TreeMap<>(), null, null, false),
                days,
                null,
                false,
                0,
                0,
                0);
    }

    private void lock(String bucket) {
        test.store.buckets().changeVersioning(bucket, _ -> VersioningSettings.LOCKING);
    }

    private ObjectInfo hold(String bucket, ObjectInfo version) {
        return objects()
                .amend(
                        bucket,
                        version.key(),
                        version.version(),
                        false,
                        now -> now.description().withLegalHold(true));
    }

    private void removeBucket(String bucket) {
        objects()
                .listVersions(bucket, ALL, null)
                .entries()
                .forEach(each -> objects()
                        .delete(
                                bucket,
                                new Deletion(each.object().key(), each.object().version(), false, Precondition.NONE)));
        test.store.buckets().delete(bucket);
    }

    private void put(String bucket, String key, Description description) {
        try (Draft draft = test.draft(bucket, OLD)) {
            objects().put(draft, key, description, Precondition.NONE);
        }
    }

    private void complete(String key) {
        Uploads uploads = test.store.uploads();
        String id = uploads.create(BUCKET, key, new TreeMap<>()).id();
        try (Draft draft = test.draft(BUCKET, OLD)) {
            uploads.putPart(draft, key, id, 1, PLAIN);
        }
        uploads.complete(BUCKET, key, id, "ann", (_, _) -> new Uploads.Assembly(List.of(1), PLAIN), Precondition.NONE);
    }

    private byte[] read(String bucket, ObjectInfo version) {
        try (OpenObject object = objects().open(bucket, version.key(), version.version())) {
            return TestStore.read(object, 0, version.size());
        }
    }

    private StoredObjects objects() {
        return test.store.objects();
    }

    private Admin admin() {
        return test.store.admin();
    }
}
