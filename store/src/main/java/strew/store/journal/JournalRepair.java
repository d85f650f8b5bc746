package strew.store.journal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import strew.cloud.BlobContent;
import strew.store.clouds.Fanout;
import strew.store.clouds.Member;
import strew.store.runtime.Ahead;
import strew.store.runtime.Host;

/// Brings every reachable journal cloud up to one chain.
final class JournalRepair {
    private static final int WIDTH = 4;

    /// How one blob stands: how many listed clouds lacked a good copy, how many still do, and who holds one now.
    record Outcome(int damaged, int left, Set<String> holders) {}

    private final Host host;
    private final JournalClouds clouds;
    private final Survey survey;

    JournalRepair(Host host, JournalClouds clouds, Survey survey) {
        this.host = host;
        this.clouds = clouds;
        this.survey = survey;
    }

    /// Checks each blob of the chain.
    ///
    /// @param deep reads every copy, where otherwise copies of equal length are trusted
    List<Outcome> run(Chain chain, boolean deep, boolean mend) {
        List<Outcome> outcomes = new ArrayList<>();
        Ahead.forEach(
                host,
                chain.names(),
                WIDTH,
                name -> survey.weight(name) * survey.listings().size(),
                Survey.MOST_WEIGHT,
                name -> check(name, deep, mend),
                outcomes::add);
        return outcomes;
    }

    private Outcome check(String name, boolean deep, boolean mend) {
        List<Member> all = List.copyOf(survey.listings().keySet());
        List<Member> listed =
                all.stream().filter(member -> length(member, name) >= 0).toList();
        if (!deep && all.stream().map(member -> length(member, name)).distinct().count() == 1) {
            return new Outcome(0, 0, all.stream().map(Member::name).collect(Collectors.toSet()));
        }
        Fanout<byte[]> copies = clouds.ask(listed, (_, cloud) -> clouds.fetch(cloud, name));
        Set<String> holders = new HashSet<>(copies.answered());
        List<Member> lacking =
                all.stream().filter(member -> !holders.contains(member.name())).toList();
        if (mend && !holders.isEmpty()) {
            BlobContent good =
                    BlobContent.of(copies.answers().values().iterator().next());
            holders.addAll(clouds.ask(lacking, (member, cloud) -> member.put(cloud, name, good))
                    .answered());
        }
        return new Outcome(lacking.size(), all.size() - holders.size(), holders);
    }

    private long length(Member member, String name) {
        return requireNonNull(survey.listings().get(member)).getOrDefault(name, -1L);
    }
}
