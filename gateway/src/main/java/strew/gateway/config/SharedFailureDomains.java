package strew.gateway.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.cloud.setup.Clouds;

/// Finds the clouds that are less independent than their number suggests.
final class SharedFailureDomains {
    private record Domain(String firstCloud, String shared) {}

    private SharedFailureDomains() {}

    /// Groups each cloud with the first that shares a failure domain with it, so four on one disk give one warning.
    static List<String> among(List<CloudSettings> clouds) {
        Map<Domain, List<String>> groups = new LinkedHashMap<>();
        for (int i = 0; i < clouds.size(); i++) {
            CloudSettings cloud = clouds.get(i);
            Map<String, Domain> domains = new LinkedHashMap<>();
            for (CloudSettings earlier : clouds.subList(0, i)) {
                Clouds.shared(earlier.spec(), cloud.spec())
                        .ifPresent(shared -> domains.putIfAbsent(shared, new Domain(earlier.name(), shared)));
            }
            for (Domain domain : domains.values()) {
                groups.computeIfAbsent(domain, _ -> new ArrayList<>(List.of(domain.firstCloud())))
                        .add(cloud.name());
            }
        }
        return groups.entrySet().stream()
                .map(group -> "The clouds %s share %s, so they can be lost or read together."
                        .formatted(
                                String.join(", ", group.getValue()),
                                group.getKey().shared()))
                .toList();
    }
}
