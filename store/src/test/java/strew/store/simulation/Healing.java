package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.store.Bucket;
import strew.store.Description;
import strew.store.Maintenance;
import strew.store.Progress;
import strew.store.engine.Engine;

/// Does what an operator would once the weather is calm: starts gateways, replaces dead clouds, and scrubs.
final class Healing {
    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Requests requests;

    Healing(World world, World.Machine narrator, Site site, Requests requests) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.requests = requests;
    }

    void heal(List<Provider> traitors) {
        regroup();
        for (Provider traitor : traitors) {
            Site.Gateway gateway = world.pick(site.gateways);
            if (requests.ask(gateway, Engine::status).clouds().stream()
                    .anyMatch(cloud -> cloud.name().equals(traitor.name) && !cloud.up())) {
                requests.count("clouds replaced", 1);
                requests.ask(
                        gateway,
                        store -> store.maintenance()
                                .replaceCloud(site.cloud(traitor, gateway.machine()), Progress.NONE));
                regroup();
            }
        }
        Maintenance.ScrubReport report = requests.ask(
                store -> store.maintenance().scrub(new Maintenance.ScrubOptions(1, true), _ -> {}, Progress.NONE));
        assertThat(report.clean()).as("%s is clean", report).isTrue();
        requests.ask(Healing::checkAclIndex);
    }

    private static boolean checkAclIndex(Engine store) {
        for (Bucket bucket : store.buckets().list("", "", 1000)) {
            List<String> indexed = store.buckets().objectAcls(bucket.name(), 1000);
            Set<String> held = Streams.stream(Iterables.concat(store.objects().pagesOfVersions(bucket.name())))
                    .flatMap(version ->
                            Stream.ofNullable(version.description().attributes().get(Description.ACL)))
                    .collect(Collectors.toSet());
            // Unless a lifecycle rule has come between.
            if (indexed.equals(store.buckets().objectAcls(bucket.name(), 1000))) {
                assertThat(indexed).as("the ACLs of %s", bucket.name()).containsExactlyInAnyOrderElementsOf(held);
            }
        }
        return true;
    }

    /// Starts the gateways that have been expelled, and has each look at the clouds.
    void regroup() {
        if (site.shared()) {
            narrator.sleep(Duration.ofSeconds(15));
            site.restart();
        }
        site.gateways.forEach(gateway -> requests.ask(gateway, Engine::status));
    }
}
