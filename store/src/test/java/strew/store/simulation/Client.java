package strew.store.simulation;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.Draft;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.StoreException;
import strew.store.TestStore;
import strew.store.Uploads;
import strew.store.config.Quorums;

/// Writes its own keys, one request at a time, and reads and copies everyone's.
final class Client {
    private record Read(String version, ByteBuffer bytes) {}

    private record OpenUpload(Model.Name name, String id, List<byte[]> parts) {}

    private record Kept(Model.Name name, ObjectInfo object) {}

    final List<Model.Name> own;

    private final World world;
    private final Site site;
    private final Model model;
    private final List<Model.Name> everyone;
    /// The versions that a bucket has acknowledged, and that nobody has asked to delete.
    private final List<Kept> kept = new ArrayList<>();

    private OpenUpload upload;
    private long acknowledged;

    Client(World world, Site site, Model model, List<Model.Name> own, List<Model.Name> everyone) {
        this.world = world;
        this.site = site;
        this.model = model;
        this.own = own;
        this.everyone = everyone;
    }

    long acknowledged() {
        return acknowledged;
    }

    /// Makes one request, of any gateway.
    ///
    /// @param readsMustWork whether so few clouds misbehave that a read may fail only with its gateway
    void act(BooleanSupplier readsMustWork) {
        Site.Gateway gateway = world.pick(site.gateways);
        boolean troubledAtFirst = site.databaseTroubled();
        boolean quotaAtFirst = site.anyQuota();
        long restartsAtFirst = site.databaseRestarts;
        Model.Name name = world.pick(own);
        int choice = world.random.nextInt(12);
        try {
            switch (choice) {
                case 0, 1, 2 -> put(gateway, name);
                case 3 -> delete(gateway, name);
                case 4 -> deleteOlderOr(gateway, name);
                case 5 -> copy(gateway, world.pick(everyone), name);
                case 6, 7, 8 -> continueUpload(gateway, name);
                case 9 -> read(gateway, world.pick(everyone), world.upTo(3000));
                default -> read(gateway, name, Duration.ZERO);
            }
        } catch (StoreException e) {
            world.note("request " + choice + " on " + name + " failed: " + e.getMessage());
            if (choice < 9 && e.reason() == StoreException.Reason.FULL && quotaAtFirst) {
                return;
            }
            boolean excused = choice < 9
                    || e.reason() == StoreException.Reason.BUSY
                    || !readsMustWork.getAsBoolean()
                    || isUnsettled(e)
                    || troubledAtFirst
                    || site.databaseRestarts != restartsAtFirst
                    || hasEnded(gateway);
            if (!excused
                    || !Set.of(
                                    StoreException.Reason.UNAVAILABLE,
                                    StoreException.Reason.BUSY,
                                    StoreException.Reason.DAMAGED)
                            .contains(e.reason())) {
                throw e;
            }
        }
    }

    /// A pool may be readable while the journal takes no write. A crash's last segment cannot be settled then, and the
    /// reads that it could change are refused rather than answered stale.
    private boolean isUnsettled(StoreException refusal) {
        int clouds = site.providers.size();
        long sound = site.providers.stream()
                .filter(provider ->
                        provider.faultRate == 0 && !provider.down && !provider.frozen && !provider.hidesBlobs)
                .count();
        return sound < Quorums.forJournal(clouds, site.spare)
                && String.valueOf(refusal.getMessage()).contains("depends on the last write");
    }

    /// One that has been expelled takes a moment to learn of it.
    private boolean hasEnded(Site.Gateway gateway) {
        CompletableFuture<Void> waited = new CompletableFuture<>();
        gateway.machine().start("doubt", () -> {
            gateway.machine().await(gateway.store().expelled(), Duration.ofSeconds(3));
            waited.complete(null);
        });
        CompletableFuture.anyOf(waited, gateway.machine().died).join();
        return !site.runs(gateway);
    }

    void put(Site.Gateway gateway, Model.Name name) {
        byte[] bytes = model.someBytes();
        String version = model.register(bytes);
        Duration dawdle = world.upTo(world.chance(0.4) ? 3000 : 1);
        ObjectInfo made = change(gateway, name, version, () -> {
            try (Draft draft = draft(gateway, name, bytes)) {
                gateway.machine().sleep(dawdle);
                return gateway.store().objects().put(draft, name.key(), describe(version), Precondition.NONE);
            }
        });
        if (!made.version().equals(ObjectInfo.NULL_VERSION)) {
            kept.add(new Kept(name, made));
        }
    }

    private void deleteOlderOr(Site.Gateway gateway, Model.Name name) {
        List<Kept> older = kept.stream()
                .filter(each ->
                        !model.mayBe(each.name(), each.object().description().etag()))
                .toList();
        if (older.isEmpty()) {
            delete(gateway, name);
            return;
        }
        Kept doomed = world.pick(older);
        kept.remove(doomed);
        var deletion = new Deletion(doomed.name().key(), doomed.object().version(), false, Precondition.NONE);
        site.on(
                gateway.machine(),
                () -> gateway.store().objects().delete(doomed.name().bucket(), deletion));
    }

    /// Checks every version that should still be there.
    void readKept(Site.Gateway gateway) {
        for (Kept each : kept) {
            byte[] bytes = site.on(gateway.machine(), () -> {
                try (OpenObject object = gateway.store()
                        .objects()
                        .open(
                                each.name().bucket(),
                                each.name().key(),
                                each.object().version())) {
                    return TestStore.read(object, 0, object.info().size());
                }
            });
            checkState(
                    Arrays.equals(
                            bytes, model.bytesOf(each.object().description().etag())),
                    "%s has wrong bytes",
                    each);
        }
    }

    void delete(Site.Gateway gateway, Model.Name name) {
        change(gateway, name, Model.ABSENT, () -> {
            gateway.store().objects().delete(name.bucket(), name.key(), Precondition.NONE);
            return true;
        });
    }

    private void copy(Site.Gateway gateway, Model.Name from, Model.Name to) {
        Duration dawdle = world.upTo(world.chance(0.5) ? 3000 : 1);
        Optional<String> copied = site.on(
                gateway.machine(),
                () -> open(gateway, from, source -> {
                    String version = model.register(
                            model.bytesOf(source.info().description().etag()));
                    gateway.machine().sleep(dawdle);
                    model.attempted(to, version);
                    gateway.store()
                            .objects()
                            .copy(source, to.bucket(), to.key(), to.bucket(), describe(version), Precondition.NONE);
                    return version;
                }));
        copied.ifPresent(version -> acknowledge(to, version));
    }

    private void continueUpload(Site.Gateway gateway, Model.Name name) {
        Uploads uploads = gateway.store().uploads();
        OpenUpload open = upload;
        if (open == null) {
            String id = site.on(gateway.machine(), () -> uploads.create(name.bucket(), name.key(), new TreeMap<>()))
                    .id();
            upload = new OpenUpload(name, id, new ArrayList<>());
        } else if (open.parts().isEmpty() || world.chance(0.4)) {
            byte[] bytes = model.someBytes();
            site.on(gateway.machine(), () -> {
                try (Draft draft = draft(gateway, open.name(), bytes)) {
                    return uploads.putPart(
                            draft, open.name().key(), open.id(), open.parts().size() + 1, TestStore.PLAIN);
                }
            });
            open.parts().add(bytes);
        } else {
            upload = null;
            String version = model.register(Bytes.concat(open.parts().toArray(byte[][]::new)));
            Uploads.Assembly assembly = new Uploads.Assembly(
                    IntStream.rangeClosed(1, open.parts().size()).boxed().toList(), describe(version));
            change(
                    gateway,
                    open.name(),
                    version,
                    () -> uploads.complete(
                            open.name().bucket(),
                            open.name().key(),
                            open.id(),
                            open.name().bucket(),
                            (_, _) -> assembly,
                            Precondition.NONE));
        }
    }

    /// Reads an object, after holding it open for a while, and checks it.
    void read(Site.Gateway gateway, Model.Name name, Duration dawdle) {
        Optional<Read> read = site.on(
                gateway.machine(),
                () -> open(gateway, name, object -> {
                    gateway.machine().sleep(dawdle);
                    return new Read(
                            object.info().description().etag(),
                            ByteBuffer.wrap(
                                    TestStore.read(object, 0, object.info().size())));
                }));
        String version = read.map(Read::version).orElse(Model.ABSENT);
        world.note("read " + name + " as " + version);
        read.ifPresent(found ->
                checkState(found.bytes().equals(ByteBuffer.wrap(model.bytesOf(version))), "%s has wrong bytes", name));
        if (own.contains(name) && site.shared() && !site.gateways.contains(gateway)) {
            model.seenInLostDatabase(name, version);
        } else if (own.contains(name)) {
            model.seen(name, version);
        }
    }

    private static <T> Optional<T> open(Site.Gateway gateway, Model.Name name, Function<OpenObject, T> use) {
        try (OpenObject object = gateway.store().objects().open(name.bucket(), name.key())) {
            return Optional.of(use.apply(object));
        } catch (StoreException e) {
            if (e.reason() == StoreException.Reason.NO_SUCH_KEY) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private <T> T change(Site.Gateway gateway, Model.Name name, String version, Callable<T> request) {
        world.note("setting " + name + " to " + version);
        model.attempted(name, version);
        T result = site.on(gateway.machine(), request);
        acknowledge(name, version);
        return result;
    }

    private void acknowledge(Model.Name name, String version) {
        world.note("acknowledged " + name + " as " + version);
        model.acknowledged(name, version);
        acknowledged++;
    }

    private static Draft draft(Site.Gateway gateway, Model.Name name, byte[] bytes) throws IOException {
        return gateway.store()
                .objects()
                .write(name.bucket(), name.bucket(), new ByteArrayInputStream(bytes), bytes.length);
    }

    private static Description describe(String version) {
        return new Description(version, new TreeMap<>());
    }
}
