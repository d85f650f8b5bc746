package strew.store.simulation;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/// How the clouds and the database behave in one round.
///
/// In a storm any call to any cloud may go wrong, but nothing stored is harmed. Otherwise at most n - k traitors
/// misbehave and lose blobs for good. Either way a right store can lose nothing, so any loss is a bug.
final class Weather {
    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Requests requests;
    final List<Provider> traitors = new ArrayList<>();
    boolean storm;

    Weather(World world, World.Machine narrator, Site site, Requests requests) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.requests = requests;
    }

    void choose() {
        storm = world.chance(0.4);
        traitors.clear();
        double crashRate = world.pick(List.of(0.0, 0.0005, 0.002));
        double stormRate = world.pick(List.of(0.005, 0.02, 0.06));
        for (Provider provider : site.providers) {
            provider.crashRate = crashRate;
            provider.faultRate = storm ? stormRate : 0;
        }
        site.upsetDatabase(storm ? stormRate / 20 : 0);
        if (world.chance(0.2)) {
            new Throttling(world, narrator, site).begin();
        }
        if (world.chance(0.15)) {
            requests.count("rounds on slow links", 1);
            new SlowLinks(world, narrator, site).begin();
        }
        if (storm && world.chance(0.3)) {
            new FullClouds(world, narrator, site, requests::count).begin(world.pick(List.of(20_000, 100_000, 400_000)));
        }
        if (!storm && world.chance(0.75)) {
            traitors.addAll(someClouds(site.spare));
            traitors.getFirst().hidesBlobs = true;
            for (Provider traitor : traitors) {
                traitor.faultRate = world.pick(List.of(0.0, 0.05, 0.4));
                traitor.down = world.chance(0.15);
                traitor.frozen = world.chance(0.1);
            }
        }
        world.note(storm ? "a storm" : "traitors: " + Lists.transform(traitors, traitor -> traitor.name));
    }

    List<Provider> someClouds(int count) {
        List<Provider> shuffled = new ArrayList<>(site.providers);
        Collections.shuffle(shuffled, world.random);
        return shuffled.subList(0, count);
    }
}
